package engine

import (
	"context"

	"multichat/engine/cleanup"
	"multichat/engine/session"
)

// Restore brings a session's worktree back from the trash.
func (e *Engine) Restore(ctx context.Context, id session.ID) (cleanup.Restored, error) {
	return e.Cleanup.Restore(ctx, id)
}

func (e *Engine) inTrash(id session.ID) bool { return e.Cleanup.InTrash(id) }

// readyToResume puts the worktree of the session to be resumed in place, if
// there is one, unless the request asks for what that session cannot give.
func (e *Engine) readyToResume(ctx context.Context, request session.Request) error {
	if request.Resume == "" {
		return nil
	}
	record, err := e.Cleanup.Follow(ctx, request.Resume, request.Workspace.Project)
	if err == nil {
		err = request.CheckResume(record)
	}
	if err == nil && e.inTrash(record.ID) {
		_, err = e.Restore(ctx, record.ID)
	}
	return err
}
