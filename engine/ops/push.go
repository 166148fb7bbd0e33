package ops

import (
	"context"
	"io"

	"multichat/engine"
	"multichat/engine/fault"
	"multichat/engine/review"
	"multichat/engine/session"
	"multichat/gitops"
)

// PushRequest asks for a session's branch on a remote.
type PushRequest struct {
	InSession
	PR     bool          `json:"pr,omitempty" jsonschema:"Also open a pull request with the user's gh, or give the one that is open." help:"also open a pull request with your gh, or give the one that is open"`
	Remote gitops.Remote `json:"remote,omitempty" jsonschema:"One of the repository's remotes (default: the one that git push would take)." help:"push to the remote <NAME> (default: the one that git push would take)"`
	// Seen, if set, is what the user agreed to.
	Seen *review.PushPlan `json:"-"`
	// Terminal is the caller's own, if a person is at it who can be asked for a password.
	Terminal io.Writer `json:"-"`
}

// Push runs the project's hooks, which can do anything.
var Push = Define(Spec{
	Name: "push_session", Route: "POST /api/sessions/{session}/push", Effect: Executes,
	Summary: "Push a session's branch to a remote, under its own name. It is never forced, and never goes to the canonical branch. " +
		"The pre-push hook runs in the session's environment. Uncommitted files stay behind, and are named.",
}, onSession(func(ctx context.Context, e *engine.Engine, id session.ID, in PushRequest) (review.Pushed, error) {
	return e.Review.Push(ctx, id, review.PushRequest{Remote: in.Remote, PullRequest: in.PR, Seen: in.Seen, Terminal: in.Terminal})
}))

// PlanPush is for a face that asks first.
var PlanPush = Define(Spec{
	Name: "plan_push", Summary: "Say what a push would send, and where.",
}, onSession(func(ctx context.Context, e *engine.Engine, id session.ID, _ InSession) (review.PushPlan, error) {
	return e.Review.PlanPush(ctx, id, "")
}))

// MayNeedTerminal reports whether a push that failed with nobody to ask may get through with a person.
func MayNeedTerminal(err error) bool {
	return fault.Is(err, review.RemoteUnreachable) || fault.Is(err, review.PushFailed)
}
