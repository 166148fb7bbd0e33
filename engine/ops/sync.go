package ops

import (
	"context"
	"fmt"
	"slices"

	"multichat/engine"
	"multichat/engine/agent"
	"multichat/engine/plain"
	"multichat/engine/review"
	"multichat/engine/session"
)

// SyncRequest asks for the canonical branch's commits in a session.
type SyncRequest struct {
	InSession
	Ask bool `json:"ask,omitempty" jsonschema:"Leave conflicts in the worktree, and tell the session's agent to resolve them."`
}

// Synced is a sync, and what became of its conflicts.
type Synced struct {
	review.Synced
	Asked  bool   `json:"asked" jsonschema:"Whether the session's agent was given the prompt."`
	Prompt string `json:"prompt,omitempty" jsonschema:"What resolves the conflicts. Unless asked is set, give it to whoever works in the session."`
	Failure
}

func (s Synced) String() string {
	text := s.Synced.String()
	switch {
	case s.Prompt == "":
		return text
	case s.Asked:
		return text + "\nIts agent was asked to resolve them and commit."
	}
	return fmt.Sprintf("%s\n%s Resolve them there and run multichat commit %s, or paste this into its chat:\n\n%s", text, s.WhyNotAsked(), s.Session, s.Prompt)
}

// WhyNotAsked is a sentence.
func (s Synced) WhyNotAsked() string {
	if s.Error != "" {
		return "Its agent could not be asked: " + plain.Line(s.Error) + "."
	}
	return "No agent runs in the session."
}

// Sync may commit, and so runs the project's hooks.
var Sync = Define(Spec{
	Name: "sync_session", Route: "POST /api/sessions/{session}/sync", Command: "sync [SESSION]", Effect: Executes,
	Summary: "Merge the local canonical branch into a session. On a conflict it changes nothing and names the files, unless you ask the session's agent to resolve them. " +
		"Uncommitted work stays as it is, or is committed first if the merge touches it. It never runs under a working agent, and nothing is fetched.",
}, onSession(func(ctx context.Context, e *engine.Engine, id session.ID, in SyncRequest) (Synced, error) {
	merged, err := e.Review.Sync(ctx, id, in.Ask)
	result := Synced{Synced: merged}
	if err != nil || len(merged.Conflicts) == 0 {
		return result, err
	}
	result.Prompt = merged.Prompt()
	views, err := e.Sessions.Views(ctx)
	if slices.ContainsFunc(views, func(v session.View) bool { return v.ID == id && v.Agent != nil && v.Agent.State != agent.Exited }) {
		_, err = send(ctx, e, id, TellRequest{Text: result.Prompt})
		result.Asked = err == nil
	}
	result.Failure = FailureOf(err) // the conflicts are there all the same
	return result, nil
}))
