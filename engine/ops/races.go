package ops

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"multichat/engine"
	"multichat/engine/agent"
	"multichat/engine/fault"
	"multichat/engine/race"
	"multichat/engine/racing"
)

// InRace names a race.
type InRace struct {
	Race string `json:"race"`
}

func (in InRace) raceName() string { return in.Race }

// onRace gives an implementation the ID of the race that its request names.
func onRace[Request interface{ raceName() string }, Result any](
	run func(context.Context, racing.Steps, race.ID, Request) (Result, error),
) func(context.Context, *engine.Engine, Request) (Result, error) {
	return func(ctx context.Context, e *engine.Engine, in Request) (none Result, _ error) {
		r, err := e.Races.Find(in.raceName())
		if err != nil {
			return none, err
		}
		return run(ctx, racing.Steps{Engine: e}, r.ID, in)
	}
}

// RaceReport is a race that goes to the user, and so is what a pick then takes.
type RaceReport struct {
	race.View
	TimedOut bool `json:"timedOut,omitempty" jsonschema:"The wait has ended before the race. Call wait_race."`
	// StartNotes are those of the notes that are about its start.
	StartNotes []string `json:"-"`

	waited bool
}

type viewerKey struct{}

// AsViewer marks the requests of a face other than the command line.
func AsViewer(ctx context.Context, viewer race.Viewer) context.Context {
	return context.WithValue(ctx, viewerKey{}, viewer)
}

func viewerOf(ctx context.Context) race.Viewer {
	viewer, _ := ctx.Value(viewerKey{}).(race.Viewer)
	return cmp.Or(viewer, race.CommandLine)
}

// ExitStatus is what a command that waited for it exits with.
func (r RaceReport) ExitStatus() int {
	switch {
	case r.TimedOut:
		return int(fault.KindBusy)
	case r.waited && r.Winner == "" && r.Picked == "":
		return int(fault.KindFailed)
	}
	return 0
}

// ThenWait says whether an operation waits for the race that it has set going.
type ThenWait struct {
	Wait    bool    `json:"wait,omitempty" help:"wait until all are ranked" jsonschema:"Wait until all contestants are ranked."`
	Timeout Seconds `json:"timeoutSeconds,omitempty" flag:"-"`
	// Progress, if set, hears how the race stands while the caller waits, with only the notes on its start.
	Progress func(race.View) `json:"-"`
}

func (in ThenWait) report(ctx context.Context, e *engine.Engine, id race.ID, notes ...string) (report RaceReport, err error) {
	steps := racing.Steps{Engine: e}
	steps.Refresh(ctx, id)
	if report.waited = in.Wait; in.Wait {
		if err := refuseOwnRace(e, id); err != nil {
			return report, err
		}
		limited, cancel := context.WithTimeoutCause(ctx, in.Timeout.orForever(), errTimedOut)
		defer cancel()
		report.View, err = steps.Wait(limited, id, func(now race.View) {
			if now.Notes = notes; in.Progress != nil {
				in.Progress(now)
			}
		})
	}
	if !in.Wait || errors.Is(err, errTimedOut) {
		report.View, err = steps.Look(ctx, id)
		report.TimedOut = in.Wait && report.State.Busy()
	}
	if report.Notes, report.StartNotes = append(report.Notes, notes...), notes; err == nil {
		e.Races.NoteShown(report.View, viewerOf(ctx))
	}
	return report, err
}

func refuseOwnRace(e *engine.Engine, id race.ID) error {
	own, inside := e.Sessions.Current()
	r, _ := e.Races.Read(id) // the wait reports what is wrong with it
	if inside && slices.ContainsFunc(r.Contestants, func(c race.Contestant) bool { return c.Session == own && c.End == "" }) {
		return fault.Invalid("WAIT_FOR_SELF", "this runs inside a contestant of %s, which may work for as long as it waits", r.Name).Next("Wait from another terminal.")
	}
	return nil
}

// RaceList is the races, and who has done well in them.
type RaceList struct {
	Races    []race.Summary `json:"races"`
	Tally    []race.Score   `json:"tally"`
	Warnings []string       `json:"warnings"`
}

// ListRaces restarts the runners that have died, as every look at a race does.
var ListRaces = Define(Spec{
	Name: "list_races", Route: "GET /api/races", Summary: "List the races, newest first. The tally says, for each project, who has been picked and who has passed.",
}, func(ctx context.Context, e *engine.Engine, _ Nothing) (RaceList, error) {
	all, unreadable, err := racing.Steps{Engine: e}.List(ctx)
	list := RaceList{[]race.Summary{}, race.Tally(all), []string{}}
	for _, r := range all {
		list.Races = append(list.Races, r.Summary())
	}
	for _, why := range unreadable {
		list.Warnings = append(list.Warnings, why.Error())
	}
	return list, err
})

// GetRace does not wait.
var GetRace = Define(Spec{
	Name: "get_race", Route: "GET /api/races/{race}", Summary: "Get a race's contestants, best first, each with its state, check, size and the reason for its rank.",
}, onRace(func(ctx context.Context, s racing.Steps, id race.ID, _ InRace) (RaceReport, error) {
	return ThenWait{}.report(ctx, s.Engine, id)
}))

// WaitRaceRequest names a race to wait for.
type WaitRaceRequest struct {
	InRace
	Timeout  Seconds         `json:"timeoutSeconds,omitempty" flag:"timeout" help:"give up after <DURATION>, with exit code 3; the race goes on"`
	Progress func(race.View) `json:"-"`
}

// WaitRace goes on waiting while a contestant is at a question, which is for the user.
var WaitRace = Define(Spec{
	Name: "wait_race", Route: "GET /api/races/{race}/wait",
	Summary: "Wait until a race's contestants are ranked, or its pick has landed. If timedOut is set, call it again. A contestant that NEEDS_YOU waits for an answer in its session.",
}, onRace(func(ctx context.Context, s racing.Steps, id race.ID, in WaitRaceRequest) (RaceReport, error) {
	if in.Timeout < 0 {
		return RaceReport{}, fault.Invalid("OUT_OF_RANGE", "the timeout is %s", in.Timeout.Duration()).Next("Use a time above 0, or none.")
	}
	return ThenWait{true, in.Timeout, in.Progress}.report(ctx, s.Engine, id)
}))

// FollowUpRequest is a prompt for contestants.
type FollowUpRequest struct {
	InRace
	Text     string   `json:"text,omitempty" stdin:"" jsonschema:"The prompt."`
	Failures bool     `json:"failures,omitempty" help:"in place of a TEXT, send each that has failed its own failure" jsonschema:"In place of a text, send each contestant that has failed its own failure."`
	To       []string `json:"to,omitempty" help:"send it only to this <CONTESTANT>; repeat it for several" jsonschema:"Which contestants (default: all)."`
	ThenWait
}

// FollowedUp is the race after a follow-up, and who has had that.
type FollowedUp struct {
	RaceReport
	Sent []SentTo `json:"sent"`
}

// SentTo is one contestant's part in a follow-up. Unless it has an error, it has the prompt or will get it after its turn.
type SentTo struct {
	Contestant race.Name `json:"contestant"`
	Failure
}

// ExitStatus is the worst of the refusals and the wait.
func (f FollowedUp) ExitStatus() int { return max(worstStatus(f.Sent), f.RaceReport.ExitStatus()) }

// FollowUp brings back a contestant that has crashed, run out of time or been stopped.
var FollowUp = Define(Spec{
	Name: "send_to_race", Route: "POST /api/races/{race}/send", Effect: Executes,
	Summary: "Give a race's contestants a follow-up, after which they are checked and ranked again. One that is at a question refuses it, and has an error in sent.",
}, onRace(func(ctx context.Context, s racing.Steps, id race.ID, in FollowUpRequest) (result FollowedUp, err error) {
	followUp := racing.FollowUp{To: in.To, Failures: in.Failures}
	if in.Failures && in.Text != "" {
		return result, fault.Invalid("USAGE", "both a text and the failures were asked for").Next("Send one, and then the other.")
	} else if !in.Failures {
		if followUp.Text, err = agent.Prompt(in.Text); err != nil {
			return result, err
		}
	}
	all, err := s.Send(ctx, id, followUp)
	for _, sent := range all {
		result.Sent = append(result.Sent, SentTo{sent.Contestant, FailureOf(sent.Err)})
	}
	if err == nil && in.Wait && slices.ContainsFunc(all, func(sent racing.Sent) bool { return sent.Err == nil }) {
		result.RaceReport, err = in.report(ctx, s.Engine, id)
	} else if err == nil {
		result.View, err = s.Look(ctx, id)
	}
	return result, err
}))

// InContestant names one.
type InContestant struct {
	InRace
	Contestant string
}

// ContestantFailure is for a face that shows it before it is sent. It is empty if there is none.
var ContestantFailure = Define(Spec{}, onRace(func(_ context.Context, s racing.Steps, id race.ID, in InContestant) (string, error) {
	return s.Failure(id, in.Contestant)
}))

// RecheckRequest names contestants to check again.
type RecheckRequest struct {
	InRace
	Contestants []string `json:"contestants,omitempty" flag:"contestant" jsonschema:"Which contestants (default: all that have a result)."`
	ThenWait
}

// Recheck is for a flaky check, or one that was stopped.
var Recheck = Define(Spec{
	Name: "check_race", Route: "POST /api/races/{race}/check", Effect: Executes, Summary: "Check and rank a race's contestants again, as their files are now.",
}, onRace(func(ctx context.Context, s racing.Steps, id race.ID, in RecheckRequest) (RaceReport, error) {
	if err := s.Recheck(ctx, id, in.Contestants); err != nil {
		return RaceReport{}, err
	}
	return in.report(ctx, s.Engine, id)
}))

// StopRaceRequest names a race to stop.
type StopRaceRequest struct {
	InRace
	Timeout Seconds `json:"timeoutSeconds,omitempty" flag:"-"`
}

// StopRace returns once the sessions have ended.
var StopRace = Define(Spec{
	Name: "stop_race", Route: "POST /api/races/{race}/stop", Effect: Destroys,
	Summary: "Stop a race, and close its contestants' sessions. Every worktree and result is kept, so one can still be picked.",
}, onRace(func(ctx context.Context, s racing.Steps, id race.ID, in StopRaceRequest) (RaceReport, error) {
	if err := s.Stop(ctx, id); err != nil {
		return RaceReport{}, err
	}
	limited, cancel := context.WithTimeout(ctx, in.Timeout.orForever())
	defer cancel()
	closed := s.AwaitStop(limited, id)
	report, err := ThenWait{}.report(ctx, s.Engine, id)
	report.TimedOut = !closed && report.State.Busy()
	return report, cmp.Or(context.Cause(ctx), err)
}))

// DeleteRace also takes it out of the tally.
var DeleteRace = Define(Spec{
	Name: "delete_race", Route: "DELETE /api/races/{race}", Effect: Destroys,
	Summary: "Forget a race that is not under way. Its sessions and worktrees stay as they are.",
}, onRace(func(ctx context.Context, s racing.Steps, id race.ID, _ InRace) (race.Summary, error) {
	r, err := s.Races.Read(id)
	if err != nil {
		return race.Summary{}, err
	}
	return r.Summary(), s.Delete(ctx, id)
}))
