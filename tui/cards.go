package tui

import (
	"multichat/engine/session"
	"multichat/tui/kit"
)

// A card counts the sessions of one kind.
type card struct {
	title   string
	caption string // shown where there is room
	style   kit.Style
	counts  func(session.View) bool
}

func cards() []card {
	in := func(state session.State) func(session.View) bool {
		return func(v session.View) bool { return v.State == state }
	}
	return []card{
		{"Working", "busy now", kit.Accent, in(session.Working)},
		{"Free", "ready", kit.Good, in(session.Free)},
		{"Idle", "silent a while", kit.Text, in(session.Idle)},
		{"Changes", "not merged", kit.Text, func(v session.View) bool {
			return v.Git.New+v.Git.Changed+v.Git.Conflicts+v.Git.Ahead > 0
		}},
		{"Attention", "to look at", kit.Warn, func(v session.View) bool {
			return v.NeedsUser || len(v.Warnings) > 0 || v.Waiting != ""
		}},
	}
}

func drawCards(width int, views []session.View) []kit.Line {
	all := cards()
	row, used := []kit.Line(nil), 0
	for i, c := range all {
		count := 0
		for _, v := range views {
			if c.counts(v) {
				count++
			}
		}
		if count == 0 {
			c.style = kit.Muted
		}
		end := (width - 1) * (i + 1) / len(all)
		value := c.style.Bolder().F("%d", count)
		if width >= 110 {
			value = kit.Join(value, kit.Muted.Of("  "+c.caption))
		}
		row = kit.Beside(used+1, row, kit.Box(end-used-1, kit.Rule, kit.Muted.Of(c.title), []kit.Line{value}))
		used = end
	}
	return row
}
