package session

import (
	"context"
	"errors"
	"strings"

	"multichat/engine/state"
	"multichat/locks"
)

// A portClaim claims a port for all of the user's homes. It is an empty file that is
// named after a home, a slot, the port and the session. It counts while it is locked,
// and beyond that for as long as the slot is kept: by a lease, or for a recovery.
type portClaim struct {
	claim
	home state.HomeKey
}

func (c portClaim) name() string { return string(c.home) + "_" + c.claim.name() }

func (s *Store) portClaimPath(c claim) string {
	return s.Home.ClaimPath("ports", portClaim{c, s.Home.Key()}.name())
}

// claims has one for each of the session's ports.
func (r Record) claims() (claims []claim) {
	for _, port := range r.PortNumbers() {
		claims = append(claims, claim{r.Slot, port, r.ID})
	}
	return claims
}

// ClaimGuestPort keeps the user's other homes off a port that was lent.
func (s *Store) ClaimGuestPort(ctx context.Context, guest Facts, port int) (locks.Release, error) {
	return locks.Take(ctx, s.portClaimPath(claim{guest.Slot, port, guest.ID}))
}

// ClaimPorts enters the ports that this home's sessions hold already.
func (s *Store) ClaimPorts() error {
	claims, err := s.claims()
	for _, c := range claims {
		err = errors.Join(err, mark(s.portClaimPath(c)))
		record, _ := s.Read(c.id) // a damaged one still has its main port
		for _, p := range record.Ports {
			err = errors.Join(err, mark(s.portClaimPath(claim{c.slot, p.Port, c.id})))
		}
	}
	return err
}

// readPortClaims lists those of all homes, whether they count or not.
func (s *Store) readPortClaims() (claims []portClaim, err error) {
	names, err := state.List(s.Home.ClaimPath("ports"))
	for _, name := range names {
		key, rest, _ := strings.Cut(name, "_")
		if c, ok := parseClaim(rest); ok {
			claims = append(claims, portClaim{c, state.HomeKey(key)})
		}
	}
	return claims, err
}

// portClaims is readPortClaims for one who only looks.
func (s *Store) portClaims() []portClaim {
	claims, _ := s.readPortClaims()
	return claims
}

// counts is true in doubt.
func (s *Store) counts(c portClaim) bool {
	if held, err := locks.Held(s.Home.ClaimPath("ports", c.name())); held || err != nil {
		return true
	}
	home, present := s.Home.Neighbour(c.home)
	if !present {
		return false
	}
	if c.slot >= temporarySlot {
		return NewStore(home, s.Settings).keepsTemporary(c.id)
	}
	kept, claimed, err := NewStore(home, s.Settings).claimOf(c.id)
	return claimed && kept.slot == c.slot || err != nil
}

// takenPorts lists the claims that count, and clears away the others. The caller has called lockAllocation.
func (s *Store) takenPorts() ([]claim, error) {
	taken, err := s.occupied()
	claims, listErr := s.readPortClaims()
	for _, c := range claims {
		if s.counts(c) {
			taken = append(taken, c.claim)
		} else {
			_ = state.Remove(s.Home.ClaimPath("ports", c.name())) // the next taker tries again
		}
	}
	return taken, errors.Join(err, listErr)
}

// claimedBeside is the further ports of a session whose record is lost, and their names with it.
func (s *Store) claimedBeside(main claim) (ports []NamedPort) {
	for _, c := range s.portClaims() {
		if c.id == main.id && c.port != main.port {
			ports = append(ports, NamedPort{Port: c.port})
		}
	}
	return ports
}

// Neighbours is the sessions of the user's other homes. They are only to be
// looked at: each home records its own.
func (s *Store) Neighbours() (stores []*Store) {
	for _, home := range s.Home.Neighbours() {
		stores = append(stores, NewStore(home, s.Settings))
	}
	return stores
}

// Of is the store that has a session: this one, unless another home of the user's does.
func (s *Store) Of(id ID) *Store {
	if !s.Knows(id) {
		for _, other := range s.Neighbours() {
			if other.Knows(id) {
				return other
			}
		}
	}
	return s
}
