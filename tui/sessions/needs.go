package sessions

import (
	"slices"

	"multichat/engine/agent"
	"multichat/engine/ops"
	"multichat/engine/session"
	"multichat/tui/review"
)

// needs is the keys that its user most likely wants next, which the key bar then has room for.
func (r row) needs() string {
	switch {
	case r.interrupted():
		return "r A d I m x n i"
	case r.NeedsUser:
		return "a enter n d m x i"
	case r.hasQueue():
		return "enter t u n d m x i v"
	case r.is(agent.Exited):
		return r.reviewNeeds() + " r x d I m n i enter"
	case r.Merged:
		return r.reviewNeeds() + " enter x t n d i v"
	case r.Git.New+r.Git.Changed+r.Git.Ahead > 0:
		return r.reviewNeeds() + " enter t d I T n C m x i v"
	}
	return r.reviewNeeds() + " enter t n i x d m v"
}

// reviewNeeds is those that its landing, its conflict or its check calls for. A busy agent may be seeing to them.
func (r row) reviewNeeds() string {
	if len(r.standings) == 0 {
		return ""
	}
	first := r.standings[0]
	switch {
	case first.Tone == ops.UnderWay:
		return "K O"
	case r.Agent != nil && r.Agent.State.Busy():
		return ""
	case slices.ContainsFunc(r.standings, func(s ops.Standing) bool { return s.Topic == ops.OfConflict && s.Tone == ops.Bad }):
		return "S"
	case first.Topic == ops.OfLanding && r.Landing.Code != "MERGE_CONFLICT": // one that is gone needs no sync
		return review.NeedsOf(*r.Landing)
	case first.Topic == ops.OfCheck && r.Check.State == session.CheckFailed:
		return "F O T"
	case first.Topic == ops.OfCheck && r.Check.State == session.CheckPassed && r.Git.New+r.Git.Changed+r.Git.Ahead > 0:
		return "I"
	}
	return ""
}
