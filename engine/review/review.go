// Package review shows a session's work, and merges it. Its subpackages tell what
// a branch has taken in already, and move a branch with its checkout.
package review

import (
	"context"
	"io"

	"multichat/engine/cleanup"
	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/gitops"
)

// Reviewer works on the sessions of one home.
type Reviewer struct {
	home      state.Home
	sessions  *session.Store
	worktrees *cleanup.Cleaner // which knows where each is, and whether it is sound
}

// New is the reviewer of these worktrees.
func New(sessions *session.Store, worktrees *cleanup.Cleaner) *Reviewer {
	return &Reviewer{sessions.Home, sessions, worktrees}
}

// Diff writes all that a session has changed since its base. The session may be live, finished or in the trash.
func (r *Reviewer) Diff(ctx context.Context, id session.ID, out io.Writer, form gitops.DiffForm) error {
	git, diff, err := r.worktrees.Files(ctx, id)
	if diff.Form = form; err != nil {
		return err
	}
	return git.Diff(ctx, out, diff)
}
