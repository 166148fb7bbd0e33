package pane

import (
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/theme"
)

func slotPen(slot session.Slot) kit.Style { return kit.Style{Slot: theme.Slot(slot), Bold: true} }

func SlotName(slot session.Slot) kit.Line { return slotPen(slot).Of(slot.String()) }

func SessionName(f session.Facts) kit.Line { return slotPen(f.Slot).Of(f.Label()) }

// About is a session's project and task.
func About(f session.Facts) string { return kit.Dotted(f.ProjectName, f.Task) }

func SessionTitle(f session.Facts) kit.Line {
	return kit.Join(SessionName(f), kit.Text.Of("  "+About(f)))
}

func LeaseState(state session.LeaseState) kit.Line {
	if state == session.LeaseActive {
		return kit.Good.Of(string(state))
	}
	return kit.Warn.Bolder().Of(string(state))
}
