package ops

import (
	"context"
	"slices"

	"multichat/engine"
	"multichat/engine/fault"
	"multichat/engine/session"
)

// Interrupted is a session that was cut off and not ended, with its changes.
type Interrupted = engine.Interrupted

// ListInterrupted reads an index of its own, and runs Git only where something has changed.
var ListInterrupted = Define(Spec{
	Name: "list_interrupted", Route: "GET /api/interrupted", List: "sessions",
	Summary: "List the sessions that a restart, a crash or a signal cut off, with their changes.",
}, func(ctx context.Context, e *engine.Engine, _ Nothing) ([]Interrupted, error) {
	_ = e.Sessions.Recover(ctx) // Status reports what could not be recovered
	return e.Interrupted(ctx)
})

// Dismiss leaves the worktree as it is, and the session can still be resumed by name.
var Dismiss = Define(Spec{Effect: Adds}, onSession(func(ctx context.Context, e *engine.Engine, id session.ID, _ InSession) (Nothing, error) {
	_ = e.Sessions.Recover(ctx) // Status reports what could not be recovered
	presence, err := e.Sessions.Presence(id)
	switch {
	case err != nil:
		return Nothing{}, err
	case presence.Owned:
		return Nothing{}, fault.Busy("SESSION_LIVE", "%s is live in %s", id, presence.Slot).Next("To end it: multichat close %s", presence.Slot)
	}
	return Nothing{}, e.Sessions.Dismiss(id)
}))

func isAmong(list []Interrupted, id session.ID) bool {
	return slices.ContainsFunc(list, func(one Interrupted) bool { return one.ID == id })
}
