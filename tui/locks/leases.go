package locks

import (
	"cmp"
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/lease"
	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

type LeasesPane struct {
	*pane.Context
	leases kit.Feed[[]lease.Lease]
	table  kit.Table[lease.Lease]
}

func NewLeases(c *pane.Context) *LeasesPane {
	type row = lease.Lease
	return &LeasesPane{Context: c, table: kit.Table[row]{Key: func(l row) string { return string(l.ID) }, Columns: []kit.Column[row]{
		{Title: "Owner", Least: 10, Share: 3, Cell: func(l row) kit.Line { return kit.Strong.Of(cmp.Or(l.Owner, "unknown")) }},
		{Title: "Session", Least: 7, Share: 4, Cell: func(l row) kit.Line { return c.SlotTitle(l.Session, l.Slot) }},
		{Title: "State", Cell: func(l row) kit.Line { return pane.LeaseState(l.State) }},
		{Title: "Time left", Cell: timeLeft},
		{Title: "Resources", Share: 5, Cell: func(l row) kit.Line { return kit.Text.Of(plain.Join(l.Resources)) }},
		{Title: "Command", Share: 2, Cell: func(l row) kit.Line { return kit.Muted.Of(l.Command) }},
	}}}
}

func timeLeft(l lease.Lease) kit.Line {
	switch left := time.Until(l.Expires); {
	case l.Expires.IsZero():
		return kit.Muted.Of("unknown")
	case left < 0:
		return kit.Warn.Of(plain.Duration(-left) + " over")
	default:
		return kit.Text.Of(plain.Duration(left))
	}
}

func (p *LeasesPane) Poll() tea.Cmd {
	pane.OnChange(p.Context, &p.leases)
	return p.leases.Poll(p.Window, p.Pace(), func(ctx context.Context) ([]lease.Lease, error) {
		return ops.ListLeases.Run(ctx, p.Home, ops.Nothing{})
	})
}

func (p *LeasesPane) Actions() []kit.Action {
	l, found := p.table.Selected()
	return append([]kit.Action{
		kit.Bind("x delete", "close lease", "Close the lease, after asking", func() tea.Cmd { return p.close(l) }).When(found),
	}, p.table.Actions()...)
}

func (p *LeasesPane) close(l lease.Lease) tea.Cmd {
	closeIt := func() tea.Cmd {
		return p.Work("Closing "+string(l.ID), func(ctx context.Context) (string, error) {
			_, err := ops.CloseLease.Run(ctx, p.Home, ops.InLease{ID: string(l.ID)})
			return "Closed " + string(l.ID) + ".", err
		})
	}
	return p.Confirm("Close "+string(l.ID)+"?", "Close", closeIt,
		kit.Join(kit.Strong.Of(cmp.Or(l.Owner, "unknown")), kit.Text.Of(" on "), p.SlotTitle(l.Session, l.Slot), kit.Text.Of(", "), pane.LeaseState(l.State)), nil,
		kit.Text.Of("Its executor may still be at work. Once the lease is closed, its slot, port, worktree and resources are no longer protected for it."))
}

func (p *LeasesPane) Draw(width, height int) []kit.Line {
	p.table.Set(p.leases.Value)
	l, found := p.table.Selected()
	if !found {
		return p.leases.Instead(width, height, "No leases",
			"A lease protects a session for a program that outlives its shell.", "Inside a session: multichat lease run --owner NAME -- PROGRAM")
	}
	state := kit.Muted.Of("It keeps the session's slot, port and worktree until it is closed.")
	if l.State != session.LeaseActive {
		state = kit.Warn.Of(l.Trouble())
	}
	note := kit.Footnote(width, 3, kit.Join(kit.Strong.Of(string(l.ID)), kit.Gap(2), p.SlotTitle(l.Session, l.Slot)), state, kit.Text.Of(kit.Dotted(plain.Join(l.Resources), l.Command)))
	return p.table.Above(width, height, append(p.leases.Trouble(width), note...))
}
