package ops

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"multichat/engine"
	"multichat/engine/check"
	"multichat/engine/fault"
	"multichat/engine/landing"
	"multichat/engine/plain"
	"multichat/engine/review"
	"multichat/engine/session"
	"multichat/gitops"
)

// LandRequest names the sessions to land, in their order.
type LandRequest struct {
	Sessions []string `json:"sessions" flag:"session" jsonschema:"The sessions, in the order in which they are to land."`
	Commit   bool     `json:"commit,omitempty" jsonschema:"Commit uncommitted work first."`
	Squash   bool     `json:"squash,omitempty" jsonschema:"Make one ordinary commit of each."`
	Keep     bool     `json:"keep,omitempty" jsonschema:"Leave the sessions open, and their worktrees in place."`
	Message  string   `json:"message,omitempty" short:"m" stdin:"" help:"the <TEXT> of the commits that it makes (default: the task)" jsonschema:"The message of the commits that it makes (default: the task)."`
	WithCheck
	Detach  bool    `json:"detach,omitempty" jsonschema:"Return once they are queued, and go on in the background."`
	Timeout Seconds `json:"timeoutSeconds,omitempty" flag:"-"`
	// Seen is, for each session, the Tree of the LandPlan that the user agreed to.
	Seen []gitops.SHA `json:"-"`
	// SeenChecks is the Check of each of those plans.
	SeenChecks []string `json:"-"`
	// Progress, if set, hears how they stand while the caller waits.
	Progress func(Landings) `json:"-"`
}

// Landings is how each session's landing stands.
type Landings []session.Landing

func (all Landings) String() string {
	lines := make([]string, len(all))
	for i, l := range all {
		lines[i] = l.String()
	}
	return cmp.Or(strings.Join(lines, "\n"), "No landing is under way, and none has ended lately.")
}

// ExitStatus is 1 if any did not land.
func (all Landings) ExitStatus() int {
	if slices.ContainsFunc(all, func(l session.Landing) bool { return l.State == session.LandingFailed }) {
		return int(fault.KindFailed)
	}
	return 0
}

// Land never asks.
var Land = Define(Spec{
	Name: "land_sessions", Route: "POST /api/landings", Effect: Executes, List: "landings",
	Summary: "Land sessions: check their merge with the local canonical branch, move the branch if it passes, then close each and move its worktree to the trash. " +
		"One that conflicts or fails is left whole, and does not hold up the others. Nothing is pushed. Unless each state is LANDED or FAILED on return, call list_landings with wait.",
}, func(ctx context.Context, e *engine.Engine, in LandRequest) (Landings, error) {
	if len(in.Sessions) == 0 {
		return nil, fault.Invalid("SESSION_REQUIRED", "no session was named").Next("Name the sessions to land.")
	}
	ids, err := SomeSessions{in.Sessions}.identifyAmong(e, session.Record.HasWorktree)
	if err = cmp.Or(in.validate(), err); err != nil {
		return nil, err
	}
	for i, id := range ids[:min(len(ids), len(in.SeenChecks))] {
		if record, err := e.Sessions.Read(id); err == nil && plain.Mask(e.Sessions.CheckOf(record).Command) != in.SeenChecks[i] {
			return nil, fault.Refused("CHECK_CHANGED", "the check of %s has changed since it was shown", record.Workspace.Name()).Next("Nothing was changed. Land again to see it.")
		}
	}
	request := landing.Request{
		Sessions: ids, Commit: in.Commit, Squash: in.Squash, Keep: in.Keep, Message: in.Message, Seen: in.Seen, Check: in.Check, Limit: in.Limit.Duration(),
	}
	if !in.Detach && in.Timeout == 0 {
		return withOutput(e.Landings.Land(ctx, request, func(now []session.Landing) {
			if in.Progress != nil {
				in.Progress(now)
			}
		})), nil
	}
	landings, err := e.LandDetached(ctx, request)
	if err == nil && !in.Detach {
		awaitLandings(ctx, e, landings, in.Timeout)
	}
	return withOutput(landings), err
})

// withOutput is for a caller that may have no way to read a log.
func withOutput(landings Landings) Landings {
	for i, l := range landings {
		if l.FailedCheck() {
			landings[i].Output, _ = check.LastLines(l.Log) // its error says enough
		}
	}
	return landings
}

func awaitLandings(ctx context.Context, e *engine.Engine, landings Landings, timeout Seconds) {
	ctx, cancel := context.WithTimeout(ctx, timeout.orForever())
	defer cancel()
	e.Landings.Await(ctx, landings)
}

type landingsRequest struct {
	Wait    bool    `json:"wait,omitempty" jsonschema:"Wait until those that are under way have ended."`
	Timeout Seconds `json:"timeoutSeconds,omitempty" flag:"timeout" help:"stop waiting after <DURATION>"`
}

// landingList is Landings for a command that only shows them.
type landingList []session.Landing

func (all landingList) String() string { return Landings(all).String() }

// ListLandings has those of every process.
var ListLandings = Define(Spec{
	Name: "list_landings", Route: "GET /api/landings", Command: "landings", List: "landings",
	Summary: "List the landing queue. The landings that have ended in the last 10 minutes follow it.",
}, func(ctx context.Context, e *engine.Engine, in landingsRequest) (landingList, error) {
	status, err := e.Status(ctx)
	landings := append(Landings{}, status.Landings...)
	if in.Wait {
		awaitLandings(ctx, e, landings, in.Timeout)
	}
	return landingList(withOutput(landings)), cmp.Or(err, context.Cause(ctx))
})

// StopLanding leaves the session as it was.
var StopLanding = Define(Spec{
	Name: "stop_landing", Route: "POST /api/sessions/{session}/landing/stop", Effect: Destroys,
	Summary: "Take a session out of the landing queue, and stop its check. The others go on.",
}, onSession(func(_ context.Context, e *engine.Engine, id session.ID, _ InSession) (session.Landing, error) {
	return e.Landings.Stop(id)
}))

// LandPlan is what a landing would do.
type LandPlan struct {
	Session     session.ID
	Branch      gitops.Branch
	Into        gitops.Branch
	Files       []string // that it would change there
	Uncommitted []string
	LeftOut     []review.LeftOut
	Merging     bool       // the commit concludes a merge
	Message     string     // proposed for their commit
	Tree        gitops.SHA // for LandRequest.Seen
	Check       string     // empty if the project has none
	Comments    int        // that have not been sent, and so keep the session open
	Unread      review.Unread
}

// PlanLanding is for a face that asks first. It refuses what Land would before any check, conflicts too.
var PlanLanding = Define(Spec{}, onSession(func(ctx context.Context, e *engine.Engine, id session.ID, _ InSession) (plan LandPlan, _ error) {
	record, err := e.Sessions.Read(id)
	if err == nil && !record.HasWorktree() {
		err = e.Cleanup.NoWorktree(record)
	}
	if err == nil {
		err = e.Review.RefuseWorkingAgent(ctx, id, "land")
	}
	if err != nil {
		return plan, err
	}
	pending, err := e.Review.Pending(ctx, id)
	if err != nil {
		return plan, err
	}
	if len(pending.Unresolved) > 0 {
		return plan, fault.Refused("CONFLICTS_UNRESOLVED", "%s still has conflicts in:%s", record.Facts().Name(), plain.Listed(pending.Unresolved)).
			Next("Nothing was changed. Resolve them, then land again.")
	}
	plan = LandPlan{
		Session: id, Branch: pending.Branch, LeftOut: pending.LeftOut, Merging: pending.Merging, Message: pending.Message, Tree: pending.Tree,
		Check: plain.Mask(e.Sessions.CheckOf(record).Command),
	}
	for _, file := range pending.Files {
		plan.Uncommitted = append(plan.Uncommitted, file.Path)
	}
	comments, _ := e.Review.Comments(id) // damage keeps the session too, and the result says so
	plan.Comments = len(comments)
	if plan.Unread, err = e.Review.Unread(ctx, id); err != nil {
		return plan, err
	}
	plan.Into, plan.Files, err = e.Review.Preview(ctx, record)
	return plan, err
}))
