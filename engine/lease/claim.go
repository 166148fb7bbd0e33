package lease

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/locks"
)

// A claim shows the user's other homes a lease that has resources. How the lease
// stands is read from its home. The claim's own content counts only once that is gone.
type claim struct {
	Owner     string           `json:"owner"`
	Session   session.ID       `json:"session"`
	Resources []locks.Resource `json:"resources"`
}

func (s *Store) claimPath(id ID, key state.HomeKey) string {
	return s.sessions.Home.ClaimPath("leases", fmt.Sprintf("%s_%s.json", id, key))
}

func (s *Store) saveClaim(record Record) error {
	if len(record.Resources) == 0 {
		return nil
	}
	if err := os.MkdirAll(s.sessions.Home.ClaimPath("leases"), 0o700); err != nil {
		return err
	}
	return state.Write(s.claimPath(record.ID, s.sessions.Home.Key()), claim{record.Owner, record.Session, record.Resources})
}

// ClaimResources enters the resources that this home's leases hold already.
func (s *Store) ClaimResources() error {
	leases, err := s.own()
	for _, l := range leases {
		err = errors.Join(err, s.saveClaim(l.Record))
	}
	return err
}

// eachClaim visits the claims of all homes.
func (s *Store) eachClaim(visit func(ID, state.HomeKey)) error {
	names, err := state.List(s.sessions.Home.ClaimPath("leases"))
	for _, name := range names {
		text, key, _ := strings.Cut(strings.TrimSuffix(name, ".json"), "_")
		if id, ok := parseID(text); ok {
			visit(id, state.HomeKey(key))
		}
	}
	return err
}

// sweepClaims drops those of this home's leases that are closed.
func (s *Store) sweepClaims() {
	own := s.sessions.Home.Key()
	_ = s.eachClaim(func(id ID, key state.HomeKey) {
		if key == own && !state.Exists(s.path(string(id))) {
			_ = state.Remove(s.claimPath(id, key)) // one that stays is passed over
		}
	})
}

// elsewhere lists the other homes' leases on resources.
func (s *Store) elsewhere() (leases []Lease, err error) {
	err = s.eachClaim(func(id ID, key state.HomeKey) {
		if key == s.sessions.Home.Key() || state.Exists(s.path(string(id))) { // the latter if this home was moved
			return
		}
		home, present := s.sessions.Home.Neighbour(key)
		if present {
			other := NewStore(session.NewStore(home, s.sessions.Settings))
			if l, open := other.load(id, other.markers(id)); open {
				l.Home = home.Dir
				leases = append(leases, l)
			}
			return
		}
		var c claim
		_ = state.Read(s.claimPath(id, key), &c) // it can still be listed and closed
		leases = append(leases, Lease{
			Record: Record{ID: id, Owner: c.Owner, Session: c.Session, Resources: append([]locks.Resource{}, c.Resources...)},
			State:  session.LeaseUnknown, Reason: "its home is no longer at " + cmp.Or(home.Dir, "its place"), stranded: true,
		})
	})
	return leases, err
}

// dropStranded ends a lease's claims in the name of any home that is gone.
func (s *Store) dropStranded(lease ID) (err error) {
	unlisted := s.eachClaim(func(id ID, key state.HomeKey) {
		if _, present := s.sessions.Home.Neighbour(key); id == lease && !present {
			err = errors.Join(err, state.Remove(s.claimPath(id, key)))
		}
	})
	return errors.Join(unlisted, err)
}
