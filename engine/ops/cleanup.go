package ops

import (
	"cmp"
	"context"
	"slices"

	"multichat/engine"
	"multichat/engine/cleanup"
	"multichat/engine/config"
	"multichat/engine/session"
	"multichat/engine/workspace"
)

// SomeSessions names sessions. None means all.
type SomeSessions struct {
	Sessions []string `json:"-" flag:"session"`
}

func (in SomeSessions) identify(e *engine.Engine) ([]session.ID, error) {
	return in.identifyAmong(e, nil)
}

func (in SomeSessions) identifyAmong(e *engine.Engine, suits func(session.Record) bool) ([]session.ID, error) {
	return identifyEach(in.Sessions, func(name string) (session.ID, error) { return e.Sessions.IdentifyAmong(name, suits) })
}

// identifyEach gives each session once, however often it is named.
func identifyEach(names []string, identify func(string) (session.ID, error)) (ids []session.ID, _ error) {
	for _, name := range names {
		id, err := identify(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// ListVerdicts judges finished worktrees.
var ListVerdicts = Define(Spec{
	Name: "list_cleanup_verdicts", Route: "GET /api/cleanup", List: "verdicts",
	Summary: "Say of each finished worktree whether it is SAFE to remove, or why to KEEP it. Removes nothing.",
}, func(ctx context.Context, e *engine.Engine, in SomeSessions) ([]cleanup.Item, error) {
	ids, err := in.identify(e)
	if err != nil {
		return nil, err
	}
	return e.Cleanup.Verdicts(ctx, ids...)
})

// CleanUpRequest names the worktrees to remove if they are SAFE.
type CleanUpRequest struct {
	SomeSessions
	Progress func(done, total int) `json:"-"`
}

// CleanUp checks each verdict again.
var CleanUp = Define(Spec{Effect: Destroys}, func(ctx context.Context, e *engine.Engine, in CleanUpRequest) ([]cleanup.Item, error) {
	ids, err := in.identify(e)
	if err != nil {
		return nil, err
	}
	return e.Cleanup.Apply(ctx, in.Progress, ids...)
})

// DiscardRequest names a worktree to remove, whatever it holds.
type DiscardRequest struct {
	InSession
	// Days is what the user was told that the trash keeps it for, if that was asked.
	Days *config.Days `json:"-"`
}

// CheckDiscard is the verdict on a worktree that Discard would take, and otherwise why it would not.
var CheckDiscard = Define(Spec{}, onSession(func(ctx context.Context, e *engine.Engine, id session.ID, _ InSession) (cleanup.Item, error) {
	return e.Cleanup.Discardable(ctx, id)
}))

// Discard takes nothing that is in use.
var Discard = Define(Spec{
	Name: "discard_session", Route: "POST /api/sessions/{session}/discard", Effect: Destroys,
	Summary: "Move a finished session's worktree and branch to the trash, unmerged work and all. restore_session undoes that for trashDays; if that is 0, nothing does.",
}, onSession(func(ctx context.Context, e *engine.Engine, id session.ID, in DiscardRequest) (cleanup.Item, error) {
	return e.Cleanup.Discard(ctx, id, *cmp.Or(in.Days, new(e.Settings.Current().Trash)))
}))

// DiscardWarning is what a user must be told before a Discard.
func DiscardWarning(days config.Days) string {
	const what = "Its branch and files, uncommitted and ignored ones too, "
	if days == 0 {
		return what + "are deleted for good at once, as trashDays is 0."
	}
	return what + "can be restored for " + days.InWords() + " (trashDays), and are then deleted."
}

// Restore is the undoing of a removal.
var Restore = Define(Spec{
	Name: "restore_session", Route: "POST /api/sessions/{session}/restore", Command: "restore SESSION", Effect: Adds,
	Summary: "Bring a worktree back from the trash, with its branch and files.",
}, onSuited(isRemoved, func(ctx context.Context, e *engine.Engine, id session.ID, _ InSession) (cleanup.Restored, error) {
	return e.Cleanup.Restore(ctx, id)
}))

// ListTrash is what can be restored.
var ListTrash = Define(Spec{
	Name: "list_trash", Route: "GET /api/trash", List: "trash", Summary: "List the removed worktrees that can still be restored.",
}, func(ctx context.Context, e *engine.Engine, in SomeSessions) (cleanup.Entries, error) {
	ids, err := in.identifyAmong(e, isRemoved)
	if err != nil {
		return nil, err
	}
	return e.Cleanup.Trash(ctx, ids...)
})

// EmptyTrash takes the entries that the user was shown: what is added meanwhile is not theirs to lose.
var EmptyTrash = Define(Spec{Effect: Destroys}, func(ctx context.Context, e *engine.Engine, shown cleanup.Entries) (cleanup.Entries, error) {
	return e.Cleanup.EmptyTrash(ctx, shown...)
})

// Spare is a checkout that is kept ready for a new session.
type Spare struct {
	workspace.Spare
	Folder string
}

// ListSpares lists them.
var ListSpares = Define(Spec{}, func(_ context.Context, e *engine.Engine, _ Nothing) (list []Spare, _ error) {
	for _, spare := range e.Spares().List() {
		list = append(list, Spare{spare, e.Spares().Files(spare)})
	}
	return list, nil
})

// MeasureFolder adds up its files, which means walking all of it.
var MeasureFolder = Define(Spec{}, func(ctx context.Context, _ *engine.Engine, in Path) (int64, error) {
	return cleanup.Size(ctx, in.Path), nil
})
