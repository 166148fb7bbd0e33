package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"multichat/engine/state"
	"multichat/locks"
)

// A claim is a session's hold on a slot and a port. It is an empty file whose
// name says all of that, so it cannot be half written, and its owner is alive
// for exactly as long as it holds that file's lock.
type claim struct {
	slot Slot
	port int
	id   ID
}

func (s *Store) claimPath(c claim) string {
	return s.Home.Path("slots", c.name())
}

func (c claim) name() string { return fmt.Sprintf("%d_%d_%s.lock", c.slot, c.port, c.id) }

func parseClaim(name string) (claim, bool) {
	parts := strings.Split(strings.TrimSuffix(name, ".lock"), "_")
	if len(parts) != 3 {
		return claim{}, false
	}
	slot, _ := strconv.Atoi(parts[0])
	port, _ := strconv.Atoi(parts[1])
	id, ok := ParseID(parts[2])
	c := claim{Slot(slot), port, id}
	// Under another spelling it would keep its slot for good, since it is removed by this one.
	return c, ok && slot > 0 && c.name() == name
}

// claims reads the slot index, lowest slot first.
func (s *Store) claims() ([]claim, error) {
	names, err := state.List(s.Home.Path("slots"))
	if err != nil {
		return nil, fmt.Errorf("reading the slots: %w", err)
	}
	var claims []claim
	for _, name := range names {
		if c, ok := parseClaim(name); ok {
			claims = append(claims, c)
		}
	}
	slices.SortFunc(claims, func(a, b claim) int { return cmp.Compare(a.slot, b.slot) })
	return claims, nil
}

func (s *Store) claimOf(id ID) (claim, bool, error) {
	claims, err := s.claims()
	if i := slices.IndexFunc(claims, func(c claim) bool { return c.id == id }); i >= 0 {
		return claims[i], true, nil
	}
	return claim{}, false, err
}

// isOwned is true in doubt.
func (s *Store) isOwned(c claim) bool {
	held, err := locks.Held(s.claimPath(c))
	return held || err != nil
}

// Presence is what a session still holds.
type Presence struct {
	Slot  Slot // 0 once the slot has been given back
	Owned bool // its owner is alive
}

// Presence stays true only while the caller holds Lock, but for an owner's death.
func (s *Store) Presence(id ID) (Presence, error) {
	c, ok, err := s.claimOf(id)
	return Presence{Slot: c.slot, Owned: ok && s.isOwned(c)}, err
}

// Await returns once the session has no live owner.
func (s *Store) Await(ctx context.Context, id ID) error {
	c, ok, err := s.claimOf(id)
	if !ok {
		return err
	}
	return locks.Await(ctx, s.claimPath(c))
}

// Claimed lists the sessions that hold a slot.
func (s *Store) Claimed() (ids []ID, err error) {
	claims, err := s.claims()
	for _, c := range claims {
		ids = append(ids, c.id)
	}
	return ids, err
}
