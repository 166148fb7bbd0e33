package session

import (
	"context"
	"slices"

	"multichat/engine/fault"
	"multichat/engine/state"
	"multichat/engine/workspace"
)

// Sharing joins two homes that belong to different accounts, so that they have
// one table of slots and ports. The lender keeps the table, and its guest borrows
// from it. A home that is neither leaves every field nil.
type Sharing struct {
	// Guests lists the guest's live sessions, each with its Account set.
	Guests func() []View
	// Caller is the program and the home that a chat must start its session
	// with, if those are the guest's.
	Caller func() (executable, home string, ok bool)

	// Borrow gets a slot and a port from the lender. Call claimed once Views
	// lists them here, or never will.
	Borrow func(context.Context, ID) (slot Slot, port int, claimed func(), err error)
	// BorrowPort gets one more port in the same way.
	BorrowPort func(context.Context, ID) (port int, claimed func(), err error)
	// Redirect points a request at the guest's own copy of the project.
	Redirect func(context.Context, *workspace.Request) error
}

// Guests is the other account's rows of the slot table. They are only for show:
// no record, process or folder of this home's stands behind them.
func (s *Store) Guests() []View {
	if s.Sharing.Guests == nil {
		return nil
	}
	return s.Sharing.Guests()
}

// Knows reports whether a session is or was this home's own.
func (s *Store) Knows(id ID) bool { return state.Exists(s.Folder(id)) }

// Lend finds a slot and a port for a guest. Nobody else is given them before
// note returns, by when Guests must list them.
func (s *Store) Lend(ctx context.Context, note func(Slot, int) error) error {
	release, err := s.lockAllocation(ctx)
	if err != nil {
		return err
	}
	defer release()
	c, err := s.vacancy(claim{})
	if err != nil {
		return err
	}
	return note(c.slot, c.port)
}

// LendPort is Lend for one more port, which note must claim with ClaimGuestPort.
func (s *Store) LendPort(ctx context.Context, note func(int) error) error {
	ports, claimed, err := s.choosePorts(ctx, []NamedPort{{}})
	if err != nil {
		return err
	}
	defer claimed()
	return note(ports[0].Port)
}

// occupied is the claims, with those of guests, lowest slot first.
func (s *Store) occupied() ([]claim, error) {
	taken, err := s.claims()
	for _, guest := range s.Guests() {
		taken = append(taken, claim{guest.Slot, guest.Port, guest.ID})
	}
	slices.SortFunc(taken, func(a, b claim) int { return int(a.slot - b.slot) })
	return taken, err
}

func (s *Store) guestIn(slot Slot) (View, bool) {
	guests := s.Guests()
	if i := slices.IndexFunc(guests, func(v View) bool { return v.Slot == slot }); i >= 0 {
		return guests[i], true
	}
	return View{}, false
}

// notOurs refuses to act on a guest's session.
func (f Facts) notOurs() error {
	return fault.Invalid("SESSION_RESTRICTED", "%s (%s) belongs to the restricted account %s", f.Slot, f.ID, f.Account).
		Next("multichat remote off ends it. Once it has finished: multichat restricted import %s", f.ID)
}

// Label is the session's slot, marked if it is the restricted account's.
func (f Facts) Label() string {
	if f.Account != "" {
		return f.Slot.String() + " [R]"
	}
	return f.Slot.String()
}
