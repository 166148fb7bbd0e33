// Package review shows a session's work, and merges it. Its subpackages tell what
// a branch has taken in already, and move a branch with its checkout.
package review

import (
	"context"

	"multichat/engine/cleanup"
	"multichat/engine/session"
	"multichat/engine/state"
)

// Reviewer works on the sessions of one home.
type Reviewer struct {
	home      state.Home
	sessions  *session.Store
	worktrees *cleanup.Cleaner // which knows where each is, and whether it is sound

	// Taken is told of a session once a merge or a landing has put its work on the branch.
	Taken func(context.Context, session.ID)
}

// New is the reviewer of these worktrees.
func New(sessions *session.Store, worktrees *cleanup.Cleaner) *Reviewer {
	return &Reviewer{sessions.Home, sessions, worktrees, func(context.Context, session.ID) {}}
}
