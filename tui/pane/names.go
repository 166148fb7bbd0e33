package pane

import (
	"multichat/engine/plain"
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/theme"
)

// longestTitle is how much of a title a sentence quotes.
const longestTitle = 48

func slotPen(slot session.Slot) kit.Style { return kit.Style{Slot: theme.Slot(slot), Bold: true} }

func SlotName(slot session.Slot) kit.Line { return slotPen(slot).Of(slot.String()) }

func SessionName(f session.Facts) kit.Line { return slotPen(f.Slot).Of(f.Label()) }

// About is a session's task and agent, and then its project.
func About(f session.Facts) kit.Line {
	if f.Task == "" {
		return kit.Strong.Of(f.Title())
	}
	return kit.Join(kit.Strong.Of(f.Title()), kit.Muted.Of("  "+f.ProjectName))
}

// SessionTitle is About after the slot, where that is known.
func SessionTitle(f session.Facts) kit.Line {
	if f.Slot == 0 {
		return About(f)
	}
	return kit.Join(SessionName(f), kit.Gap(2), About(f))
}

// Mention names a session in a sentence. Its slot, or else its key, tells it from another of the same task.
func Mention(f session.Facts) string {
	title := plain.Clip(f.Title(), longestTitle)
	if f.Slot == 0 {
		return title + " (" + f.ID.Key() + ")"
	}
	return f.Slot.String() + " (" + title + ")"
}

// Finished is the facts without the slot, which may be another session's by now.
func Finished(f session.Facts) session.Facts {
	f.Slot = 0
	return f
}

// SlotTitle names a session that is known by its ID: in full while it is live.
func (c *Context) SlotTitle(id session.ID, slot session.Slot) kit.Line {
	v, live := c.Session(id)
	switch {
	case live:
		return kit.Join(SessionName(v.Facts), kit.Text.Of(" "+v.Title()))
	case slot != 0:
		return SlotName(slot)
	}
	return kit.Text.Of(string(id))
}

func LeaseState(state session.LeaseState) kit.Line {
	if state == session.LeaseActive {
		return kit.Good.Of(string(state))
	}
	return kit.Warn.Bolder().Of(string(state))
}
