package ops

import (
	"context"

	"multichat/engine"
	"multichat/engine/review"
	"multichat/engine/session"
	"multichat/gitops"
)

// CommitRequest asks for a commit of all of a session's work.
type CommitRequest struct {
	InSession
	Message string     `json:"message,omitempty" short:"m" stdin:"" help:"the commit message, as <TEXT>; - reads standard input" jsonschema:"The commit message (default: one made from the task)."`
	Seen    gitops.SHA `json:"seen,omitempty" flag:"-" jsonschema:"The tree that list_uncommitted gave. If the files have changed since, nothing is committed."`
}

// Commit runs the project's hooks, which can do anything.
var Commit = Define(Spec{
	Name: "commit_session", Route: "POST /api/sessions/{session}/commit", Command: "commit [SESSION]", Effect: Executes,
	Summary: "Commit all of a session's work to its branch. It runs git commit in the session's environment, with your identity, hooks and signing. " +
		"New files are included, and ignored or copied ones are not. In the middle of a merge it concludes that, unless conflicts are left.",
}, onSession(func(ctx context.Context, e *engine.Engine, id session.ID, in CommitRequest) (review.Committed, error) {
	return e.Review.Commit(ctx, id, review.CommitRequest{Message: in.Message, Seen: in.Seen})
}))

// Pending is for a face that shows the files before it commits them.
var Pending = Define(Spec{
	Name: "list_uncommitted", Route: "GET /api/sessions/{session}/uncommitted",
	Summary: "List the files that a commit of the session would take, and the message that is proposed for it.",
}, onSession(func(ctx context.Context, e *engine.Engine, id session.ID, _ InSession) (review.Pending, error) {
	return e.Review.Pending(ctx, id)
}))
