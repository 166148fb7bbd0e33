// Package locks is the panes of locks and leases.
package locks

import (
	"context"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/resource"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

// devicePause is long since each look runs adb.
const devicePause = 5 * time.Second

type Pane struct {
	*pane.Context
	locks   kit.Feed[[]resource.Lock]
	devices kit.Feed[[]resource.Device]
	table   kit.Table[holding]
}

// A holding is a resource and one of its holders. A resource that is only
// waited for has a holder with no name.
type holding struct {
	resource.Lock
	holder resource.Party
}

func New(d *pane.Context) *Pane {
	key := func(h holding) string {
		return string(h.Resource) + " " + h.holder.Name + " " + h.holder.Since.String()
	}
	p := &Pane{Context: d}
	p.table = kit.Table[holding]{Key: key, Open: p.inspect, Columns: []kit.Column[holding]{
		{Title: "Resource", Least: 16, Share: 8, Cell: func(h holding) kit.Line { return kit.Strong.Of(string(h.Resource)) }},
		{Title: "Holder", Least: 10, Share: 6, Cell: p.holderCell},
		{Title: "Command", Share: 5, Most: 80, Cell: func(h holding) kit.Line { return kit.Text.Of(h.holder.Command) }},
		{Title: "Since", Right: true, Cell: func(h holding) kit.Line { return kit.Age(h.holder.Since) }},
		{Title: "Queue", Least: 9, Share: 3, Cell: p.queueCell, Brief: func(h holding, _ int) kit.Line { return kit.Warn.F("%d waiting", len(h.Queue)) }},
	}}
	return p
}

func (p *Pane) partyName(party resource.Party) kit.Line {
	if party.Slot != 0 && party.Name == party.Slot.String() {
		return p.SlotTitle(party.Session, party.Slot)
	}
	return kit.Text.Of(party.Name)
}

func (p *Pane) holderCell(h holding) kit.Line {
	switch {
	case h.holder.Name == "":
		return kit.Muted.Of("nobody")
	case h.holder.State == resource.Holding || h.holder.State == resource.Leased:
		return p.partyName(h.holder)
	}
	return kit.Join(kit.Warn.Of(string(h.holder.State)+" "), p.partyName(h.holder))
}

func (p *Pane) queueCell(h holding) kit.Line {
	var l kit.Line
	for i, waiter := range h.Queue {
		l = kit.Join(l, kit.Muted.Of(strings.Repeat(", ", min(i, 1))), p.partyName(waiter))
	}
	return l
}

func (p *Pane) Poll() tea.Cmd {
	pane.OnChange(p.Context, &p.locks)
	return tea.Batch(
		p.locks.Poll(p.Window, p.Pace(), func(ctx context.Context) ([]resource.Lock, error) {
			return ops.ListLocks.Run(ctx, p.Home, ops.Nothing{})
		}),
		p.devices.Poll(p.Window, devicePause, func(ctx context.Context) ([]resource.Device, error) {
			return ops.ListDevices.Run(ctx, p.Home, ops.Nothing{})
		}))
}

func (p *Pane) Actions() []kit.Action {
	_, found := p.table.Selected()
	return append([]kit.Action{kit.Bind("enter i", "details", "Show the whole command and queue", p.inspect).When(found)}, p.table.Actions()...)
}

func (p *Pane) inspect() tea.Cmd {
	h, _ := p.table.Selected()
	var lines []kit.Line
	for _, party := range slices.Concat(h.Holders, h.Queue) {
		lines = append(lines, kit.Join(p.partyName(party), kit.Muted.F("  %s for %s  ", party.State, plain.Duration(kit.Since(party.Since))), kit.Text.Of(party.Command)))
	}
	return p.Tell(kit.Accent, string(h.Resource), lines...)
}

func (p *Pane) Draw(width, height int) []kit.Line {
	var rows []holding
	for _, lock := range p.locks.Value {
		if len(lock.Holders) == 0 {
			rows = append(rows, holding{Lock: lock})
		}
		for _, holder := range lock.Holders {
			rows = append(rows, holding{lock, holder})
		}
	}
	p.table.Set(rows)
	devices := p.drawDevices(width, height/2)
	if len(rows) > 0 {
		return p.table.Above(width, height, append(p.locks.Trouble(width), devices...))
	}
	room := height - len(devices)
	return append(kit.Exactly(room, p.locks.Instead(width, room, "No resource is held",
		"A session locks a device while a command uses it.", "For anything else: multichat lock NAME -- PROGRAM")), devices...)
}

func (p *Pane) drawDevices(width, height int) []kit.Line {
	var lines []kit.Line
	for _, device := range p.devices.Value {
		state, holder := kit.Good.Of("attached"), kit.Muted.Of("free")
		if device.State != "device" {
			state = kit.Warn.Of(device.State)
		}
		if device.Holder != "" {
			holder = kit.Text.Of("held by " + device.Holder)
		}
		lines = append(lines, kit.Join(kit.Strong.Of(device.Serial).Fit(22), kit.Gap(1), kit.Text.Of(device.Model).Fit(18), kit.Gap(1), state.Fit(14), holder).Clip(width-2))
	}
	switch room := max(height-2, 1); {
	case p.devices.Err != nil:
		lines = []kit.Line{kit.Bad.Of(p.devices.Err.Error()).Clip(width - 2)}
	case !p.devices.Loaded:
		lines = []kit.Line{kit.Muted.Of("Looking…")}
	case lines == nil:
		lines = []kit.Line{kit.Muted.Of("None is attached, or adb is not on the PATH.")}
	case len(lines) > room:
		lines = append(lines[:room-1], kit.Muted.F("and %d more: multichat locks --devices", len(lines)-room+1))
	}
	return kit.Footnote(width, len(lines)+1, kit.Muted.Of("Android devices"), lines...)
}
