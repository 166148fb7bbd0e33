package restricted

import (
	"context"
	"slices"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/session"
)

// guestPort is a port of one of the account's sessions.
type guestPort struct {
	id   session.ID
	port int
}

func (l *lender) lendPort(present, open context.Context, id session.ID) (granted reply, takeBack func(), err error) {
	_, _ = l.look(open), l.e.Sessions.Recover(open) // as for a slot
	err = l.e.Sessions.LendPort(present, func(port int) error {
		var refusal error
		lent := guestPort{id, port}
		granted, takeBack = reply{Port: port}, func() { _ = l.change(func() { delete(l.promised, lent) }) }
		if err := l.change(func() { refusal = l.promise(lent) }); err != nil {
			return err
		}
		return refusal
	})
	return granted, takeBack, err
}

func (l *lender) promise(lent guestPort) error {
	i := slices.IndexFunc(l.shown.Views, func(v session.View) bool { return v.ID == lent.id })
	if i < 0 {
		return fault.Invalid("SESSION_NOT_FOUND", "%q is not a live session of the restricted account", lent.id)
	}
	if v := l.shown.Views[i]; len(l.portsOf(v)) > config.MaxPorts {
		return session.TooManyPorts(v.Slot)
	}
	l.promised[lent] = true
	return nil
}

// portsOf is all that a session has, or has been promised.
func (l *lender) portsOf(v session.View) map[guestPort]bool {
	ports := map[guestPort]bool{{v.ID, v.Port}: true}
	for _, p := range v.Ports {
		ports[guestPort{v.ID, p.Port}] = true
	}
	for p := range l.promised {
		if p.id == v.ID {
			ports[p] = true
		}
	}
	return ports
}

// claimPorts holds a claim for each port of each session that is shown.
func (l *lender) claimPorts() error {
	wanted := map[guestPort]bool{}
	for _, v := range l.shown.Views {
		for p := range l.portsOf(v) {
			if wanted[p] = true; l.ports[p] != nil {
				continue
			}
			release, err := l.e.Sessions.ClaimGuestPort(context.Background(), v.Facts, p.port)
			if err != nil {
				return err
			}
			l.ports[p] = release
		}
	}
	for p, release := range l.ports {
		if !wanted[p] {
			release()
			delete(l.ports, p)
		}
	}
	return nil
}
