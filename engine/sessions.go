package engine

import (
	"context"
	"slices"

	"multichat/engine/session"
)

// Status is the slot table.
type Status struct {
	Capacity int            `json:"capacity"`
	Sessions []session.View `json:"sessions"`
	// Landings are those under way, in their order, and then those that have ended lately.
	Landings []session.Landing `json:"landings,omitempty"`
}

// Status reads the slot index. It is cheap enough to call every second.
func (e *Engine) Status(ctx context.Context) (Status, error) {
	_ = e.MendMerges(ctx) // each command reports what could not be mended
	views, err := e.Sessions.Views(ctx)
	views = append(views, e.Sessions.Guests()...)
	slices.SortStableFunc(views, func(a, b session.View) int { return int(a.Slot - b.Slot) })
	e.Broker.Annotate(views)
	e.Sessions.NoteListeners(views)
	e.noteRaces(views)
	return Status{Capacity: e.Settings.Current().MaxSlots, Sessions: views, Landings: e.Landings.Annotate(ctx, views)}, err
}

// History lists the latest finished sessions, newest first.
func (e *Engine) History(ctx context.Context, limit int) ([]session.Entry, error) {
	_ = e.Sessions.Recover(ctx) // Status reports what could not be recovered
	return e.Sessions.History(limit, e.Cleanup.InTrash)
}
