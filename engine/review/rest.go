package review

import (
	"context"
	"slices"
	"strings"

	"multichat/engine/agent"
	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/session"
)

// view is a session's row, if it has a slot.
func (r *Reviewer) view(ctx context.Context, id session.ID) (_ session.View, live bool, _ error) {
	views, err := r.sessions.Views(ctx)
	if i := slices.IndexFunc(views, func(v session.View) bool { return v.ID == id }); i >= 0 {
		return views[i], true, nil
	}
	return session.View{}, false, err
}

// RefuseWorkingAgent fails while a session's agent is in the middle of a turn, or has another one coming.
func (r *Reviewer) RefuseWorkingAgent(ctx context.Context, id session.ID, verb string) error {
	v, _, err := r.view(ctx, id)
	switch {
	case err != nil || v.Agent == nil || v.Agent.State == agent.Exited:
		return err
	case v.Agent.State == agent.NeedsYou:
		return fault.Busy("AGENT_WORKING", "cannot %s %s: its agent is at a question, in the middle of its work", verb, v.Name()).
			Next("Nothing was changed. Answer it, let it finish, then %s again.", verb)
	case v.Agent.State.Busy() || len(v.Agent.Queued) > 0:
		return fault.Busy("AGENT_WORKING", "cannot %s %s: its agent is working", verb, v.Name()).
			Next("Nothing was changed. Wait for it with multichat wait %s, then %s again.", v.Slot, verb)
	}
	return nil
}

// Unrest says what goes on in a session that its end would cut off. It is empty if nothing does.
func (r *Reviewer) Unrest(ctx context.Context, id session.ID) (string, error) {
	v, live, err := r.view(ctx, id)
	switch {
	case !live || v.PID == 0:
		return "", err
	case v.NeedsUser:
		return "it waits for your answer", nil
	case v.Agent != nil && (v.Agent.State.Busy() || len(v.Agent.Queued) > 0):
		return "its agent is working again", nil
	case v.State == session.Working:
		return "it runs " + plain.Clip(v.Command, 60), nil
	case len(v.Jobs) > 0:
		return "it runs " + plain.Clip(strings.Join(v.Jobs, ", "), 60), nil
	}
	return "", nil
}
