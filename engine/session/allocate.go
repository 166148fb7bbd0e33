package session

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/locks"
)

const allocatorLock = "allocator"

// allocate claims a slot and a port for the session of wish, as vacancy chooses them. The caller
// holds the session's Lock, so that nobody takes the new claim for a dead one before it is locked.
// It calls listed, also after an error, once Views has the session or never will.
func (s *Store) allocate(ctx context.Context, wish claim) (c claim, own locks.Release, listed func(), err error) {
	listed = func() {}
	release, err := s.lockAllocation(ctx)
	if err != nil {
		return c, nil, listed, err
	}
	defer release()
	if s.Sharing.Borrow == nil {
		c, err = s.vacancy(wish)
	} else {
		var claimed func()
		if c.slot, c.port, claimed, err = s.Sharing.Borrow(ctx, wish.id); err == nil {
			listed = sync.OnceFunc(claimed)
		}
	}
	if err != nil {
		return c, nil, listed, err
	}
	c.id = wish.id
	if err := os.MkdirAll(s.Home.Path("slots"), 0o700); err != nil {
		return c, nil, listed, err
	}
	port, err := locks.Take(ctx, s.portClaimPath(c))
	if err != nil {
		return c, nil, listed, err
	}
	slot, err := locks.Take(ctx, s.claimPath(c))
	if err != nil {
		port()
		return c, nil, listed, err
	}
	return c, func() { port(); slot() }, listed, nil
}

// lockAllocation takes the turn for this home's slots, and then for the user's ports.
func (s *Store) lockAllocation(ctx context.Context) (locks.Release, error) {
	slots, err := s.Home.Lock(ctx, allocatorLock)
	if err != nil {
		return nil, err
	}
	ports, err := s.Home.LockClaims(ctx)
	if err != nil {
		slots()
		return nil, err
	}
	return func() { ports(); slots() }, nil
}

// vacancy is the slot and the port of wish, each if it is free, and otherwise the lowest that is. One who
// wishes leaves the interrupted sessions theirs, if there are others. The caller has called lockAllocation.
func (s *Store) vacancy(wish claim) (claim, error) {
	settings, err := s.Settings.Load() // under the lock, as a shrink is
	if err != nil {
		return claim{}, err
	}
	taken, err := s.occupied()
	if err != nil {
		return claim{}, err
	}
	var awaited []claim
	if wish.slot != 0 {
		own, _ := s.Read(wish.id) // so that a main port which must move leaves the further ones alone
		awaited = append(s.awaited(), own.claims()...)
	}
	c := wish
	if c.slot < 1 || int(c.slot) > settings.MaxSlots || lowestSlot(c.slot, taken) != c.slot {
		if c.slot = lowestSlot(1, slices.Concat(taken, awaited)); int(c.slot) > settings.MaxSlots {
			c.slot = lowestSlot(1, taken)
		}
	}
	if int(c.slot) > settings.MaxSlots {
		hint := "Close one with multichat close CHAT-n"
		if settings.MaxSlots < config.MaxSlots {
			hint += ", or make room with multichat capacity " + strconv.Itoa(settings.MaxSlots+1)
		}
		return claim{}, fault.Busy("NO_FREE_SLOT", "all %d slots are taken:%s", settings.MaxSlots, s.describe(taken)).Next("%s.", hint)
	}
	if taken, err = s.takenPorts(); err != nil || isOnOffer(settings, c.port, taken) {
		return c, err
	}
	c.port, err = sparingPort(settings, taken, awaited)
	return c, err
}

// awaited is what the interrupted sessions had.
func (s *Store) awaited() (claims []claim) {
	records, _ := s.CutOff() // sparing them is only a courtesy
	for _, record := range records {
		claims = append(claims, record.claims()...)
	}
	return claims
}

func lowestSlot(from Slot, taken []claim) Slot {
	for slices.ContainsFunc(taken, func(other claim) bool { return other.slot == from }) {
		from++
	}
	return from
}

// describe lists the holders of claims, a line each.
func (s *Store) describe(claims []claim) string {
	var lines strings.Builder
	settings := s.Settings.Current()
	for _, c := range claims {
		view, isGuest := s.guestIn(c.slot)
		if !isGuest || view.ID != c.id {
			view = s.view(c, s.isOwned(c), settings)
		}
		line := fmt.Sprintf("%-7s  %s  %-7s  %s  %s", view.Label(), view.ID, view.State, plain.Clip(view.ProjectName, 24), plain.Clip(view.Task, 60))
		lines.WriteString("\n  " + strings.TrimSpace(line))
	}
	return lines.String()
}

// SetCapacity saves the number of slots. It never shrinks past an occupied one.
func (s *Store) SetCapacity(ctx context.Context, capacity int) error {
	if capacity < config.MinSlots || capacity > config.MaxSlots {
		return fault.Invalid("CAPACITY_INVALID", "the capacity cannot be %d", capacity).
			Next("Give a number from %d to %d.", config.MinSlots, config.MaxSlots)
	}
	_ = s.Recover(ctx) // a slot that cannot be recovered counts as occupied
	release, err := s.Home.Lock(ctx, allocatorLock)
	if err != nil {
		return err
	}
	defer release()
	taken, err := s.occupied()
	if err != nil {
		return err
	}
	if beyond := slices.DeleteFunc(taken, func(c claim) bool { return int(c.slot) <= capacity }); len(beyond) > 0 {
		highest := beyond[len(beyond)-1].slot
		return fault.Busy("SLOT_OCCUPIED", "cannot shrink to %d while %s is occupied:%s", capacity, highest, s.describe(beyond)).
			Next("Close it first with multichat close %s, or wait for it to finish.", highest)
	}
	return s.Settings.Set(ctx, "maxSlots", strconv.Itoa(capacity))
}

// Vacancies is the lowest slots that are free now. Some may lie past the capacity.
func (s *Store) Vacancies(count int) (slots []Slot) {
	taken, _ := s.occupied() // they are only wishes
	for slot := Slot(0); len(slots) < count; slots = append(slots, slot) {
		slot = lowestSlot(slot+1, taken)
	}
	return slots
}

func (s *Store) checkVacancies(wanted int) error {
	capacity := s.Settings.Current().MaxSlots
	taken, err := s.occupied()
	if free := max(capacity-len(taken), 0); err == nil && free < wanted {
		hint := "Close some with multichat close CHAT-n"
		if enough := len(taken) + wanted; enough <= config.MaxSlots {
			hint += ", or make room with multichat capacity " + strconv.Itoa(enough)
		}
		return fault.Busy("NO_FREE_SLOT", "%d sessions are needed, and %d of the %d slots are free", wanted, free, capacity).Next("%s.", hint)
	}
	return err
}
