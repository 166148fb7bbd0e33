package tui

import (
	"slices"
	"strings"

	"multichat/engine/agent"
	"multichat/engine/ops"
	"multichat/engine/session"
	"multichat/tui/kit"
)

// A card counts the sessions of one kind.
type card struct {
	title   string
	caption string // shown where there is room
	style   kit.Style
	counts  func(session.View) bool
	inbox   bool // a click opens that
}

func cards() []card {
	is := func(v session.View, state agent.State) bool { return v.Agent != nil && v.Agent.State == state }
	working := func(v session.View) bool {
		if v.Agent != nil {
			return v.Agent.State.Busy()
		}
		return v.State == session.Working && !v.NeedsUser
	}
	return []card{
		{"Need you", "to answer", kit.Warn, func(v session.View) bool { return v.NeedsUser }, true},
		{"Done", "not yet seen", kit.Good, func(v session.View) bool { return is(v, agent.Done) }, true},
		{"Working", "busy now", kit.Accent, working, false},
		{"Ready", "for more work", kit.Text, func(v session.View) bool {
			return is(v, agent.Idle) || v.Agent == nil && !v.NeedsUser && (v.State == session.Free || v.State == session.Idle)
		}, false},
		{"Changed", "not merged", kit.Text, func(v session.View) bool {
			return v.Git.New+v.Git.Changed+v.Git.Conflicts+v.Git.Ahead > 0 && !v.Merged
		}, false},
		{"In trouble", "to look at", kit.Warn, func(v session.View) bool {
			return len(v.Warnings) > 0 || v.Waiting != "" || is(v, agent.Exited) ||
				slices.ContainsFunc(ops.StandingsOf(v, nil).Brief(), func(s ops.Standing) bool { return s.Tone == ops.Bad })
		}, false},
	}
}

// drawCards gives each a box, or else puts them all on one line.
func (m *model) drawCards(boxed bool) []kit.Line {
	all := cards()
	row, used := []kit.Line{nil}, 0
	for i, c := range all {
		count := 0
		for _, v := range m.Sessions() {
			if c.counts(v) {
				count++
			}
		}
		if count == 0 {
			c.style = kit.Muted
		}
		value, end := c.style.Bolder().F("%d", count), (m.Width-1)*(i+1)/len(all)
		drawn := []kit.Line{kit.Join(kit.Gap(1), value, c.style.Of(" "+strings.ToLower(c.title)))}
		if boxed && m.Width >= 120 {
			value = kit.Join(value, kit.Muted.Of(" "+c.caption))
		}
		if boxed {
			drawn = kit.Box(end-used-1, kit.Rule, kit.Muted.Of(c.title), []kit.Line{value})
		} else {
			end = used + drawn[0].Width() + 2
		}
		for j := range drawn {
			if c.inbox {
				drawn[j] = drawn[j].Clickable(m.live.NextInInbox)
			}
		}
		row, used = kit.Beside(used+1, row, drawn), end
	}
	return row
}
