package session

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"multichat/engine/state"
	"multichat/locks"
)

// A port is claimed, for all of the user's homes, by an empty file that is named
// after a home and one of its slot claims. It counts while it is locked, and
// beyond that for as long as the slot is kept: by a lease, or for a recovery.
func (s *Store) portClaimPath(c claim) string {
	return s.Home.ClaimPath("ports", fmt.Sprintf("%s_%s", s.Home.Key(), c.name()))
}

// ClaimGuestPort keeps the user's other homes off a port that was lent.
func (s *Store) ClaimGuestPort(ctx context.Context, guest Facts) (locks.Release, error) {
	return locks.Take(ctx, s.portClaimPath(claim{guest.Slot, guest.Port, guest.ID}))
}

// ClaimPorts enters the ports that this home's sessions hold already.
func (s *Store) ClaimPorts() error {
	claims, err := s.claims()
	for _, c := range claims {
		err = errors.Join(err, mark(s.portClaimPath(c)))
	}
	return err
}

// claimedPorts lists the claims of all homes, and clears away those that are
// over. The caller holds the claims' lock.
func (s *Store) claimedPorts() (claims []claim, err error) {
	names, err := state.List(s.Home.ClaimPath("ports"))
	for _, name := range names {
		key, rest, _ := strings.Cut(name, "_")
		c, ok := parseClaim(rest)
		if !ok {
			continue
		}
		path := s.Home.ClaimPath("ports", name)
		if held, err := locks.Held(path); held || err != nil {
			claims = append(claims, c)
		} else if home, present := s.Home.Neighbour(state.HomeKey(key)); present && state.Exists(home.Path("slots", rest)) {
			claims = append(claims, c)
		} else {
			_ = state.Remove(path) // the next taker tries again
		}
	}
	return claims, err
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
