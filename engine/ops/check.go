package ops

import (
	"cmp"
	"context"
	"io"
	"strings"
	"sync"

	"multichat/engine"
	"multichat/engine/check"
	"multichat/engine/fault"
	"multichat/engine/host"
	"multichat/engine/plain"
	"multichat/engine/session"
)

// WithCheck says which check to run.
type WithCheck struct {
	Check string  `json:"check,omitempty" help:"run <COMMAND> in place of the project's check" jsonschema:"A command line to run in place of the project's check."`
	Limit Seconds `json:"limitSeconds,omitempty" flag:"timeout" help:"fail a check that runs for longer than <DURATION> (default: checkTimeoutMinutes)" jsonschema:"How long a check may run (default: the checkTimeoutMinutes setting)."`
}

func (in WithCheck) validate() error {
	switch {
	case in.Limit < 0:
		return fault.Invalid("USAGE", "a check's time limit cannot be negative").Next("Give a length of time such as 90s or 10m.")
	case in.Check != "" && strings.TrimSpace(in.Check) == "":
		return fault.Invalid("USAGE", "the check is blank, and would pass anything").Next("Give a command, or leave it out for the project's.")
	}
	return nil
}

// CheckRequest asks for a check of a session's files as they are.
type CheckRequest struct {
	InSession
	WithCheck
	Detach  bool    `json:"detach,omitempty" jsonschema:"Return at once. The session's row shows the result."`
	Timeout Seconds `json:"timeoutSeconds,omitempty" flag:"-"`
	// Out, if set, gets the output as it comes. Its caller attends the check, which stops when it does.
	Out io.Writer `json:"-"`
}

// CheckReport is a check, with the end of its log.
type CheckReport struct {
	Session session.ID `json:"session"`
	session.Check
	Output string `json:"output" jsonschema:"The last 32 KiB. The log has the rest."`
}

func (r CheckReport) String() string {
	verdict := "The check passed"
	if r.Failure != "" {
		verdict = "The check failed: " + r.Failure
	}
	switch r.State {
	case session.CheckRunning:
		return "The check is running. Its log is " + r.Log
	case session.CheckStale:
		verdict += ", but the files have changed since it began"
	case session.CheckPassed:
		return verdict + "."
	case session.CheckFailed:
	}
	return verdict + ". Its log is " + r.Log
}

// ExitStatus is what a command that waited for it exits with.
func (r CheckReport) ExitStatus() int {
	if r.Failure != "" {
		return int(fault.KindFailed)
	}
	return 0
}

// Check is a job of the session's.
var Check = Define(Spec{
	Name: "check_session", Route: "POST /api/sessions/{session}/check", Effect: Executes,
	Summary: "Run the project's check on a session's files as they are, with its variables, port and locks. " +
		"If the state is RUNNING on return, call wait_job with its job. get_status has the result, which is STALE once the files change.",
}, onSession(runCheck))

func runCheck(ctx context.Context, e *engine.Engine, id session.ID, in CheckRequest) (CheckReport, error) {
	record, err := e.Sessions.Read(id)
	if err = cmp.Or(in.validate(), err); err != nil {
		return CheckReport{}, err
	}
	order := check.Order{Command: in.Check, Limit: cmp.Or(in.Limit.Duration(), e.Settings.Current().CheckTimeout.Duration())}
	if saved := e.Sessions.CheckOf(record); in.Check == "" {
		order.Command, order.Dir = saved.Command, saved.Workspace.Dir()
	}
	if order.Command == "" {
		return CheckReport{}, fault.Invalid("NO_CHECK", "the project %s has no check", record.Workspace.Name()).
			Next("Give one with --check COMMAND, or save it with: %s --check COMMAND", plain.Typed("multichat", "project", "set", record.Workspace.Origin))
	}
	job, err := e.StartCheck(ctx, record, order)
	if err == nil && !in.Detach {
		job, err = attend(ctx, e, job, in)
	}
	if err != nil {
		return CheckReport{}, err
	}
	return checkReport(ctx, e, job)
}

func attend(ctx context.Context, e *engine.Engine, job host.Job, in CheckRequest) (host.Job, error) {
	if in.Out != nil {
		shown, end := context.WithCancel(context.WithoutCancel(ctx))
		var showing sync.WaitGroup
		showing.Go(func() { _ = e.Sessions.Follow(shown, job.Session, job.Log, 1<<20, in.Out) }) // the log has it all
		defer showing.Wait()
		defer end()
	}
	ended, err := e.Job(ctx, job.Session, host.JobRequest{Job: &job.Number, Wait: in.Timeout.orForever()})
	if ctx.Err() != nil && in.Out != nil {
		_, _ = e.Job(context.WithoutCancel(ctx), job.Session, host.JobRequest{Job: &job.Number, Stop: true, Wait: UsualWait})
	}
	return ended, err
}

func checkReport(ctx context.Context, e *engine.Engine, job host.Job) (CheckReport, error) {
	result, err := latestCheck(ctx, e, job.Session)
	if err != nil {
		return CheckReport{}, err
	}
	if result == nil || result.Job != job.Number || job.Over() && result.State == session.CheckRunning { // its session has ended under it
		return CheckReport{}, fault.Refused("CHECK_STOPPED", "the check was stopped before it had a result").Next("Its log is %s", job.Log)
	}
	tail, err := report(job, nil)
	return CheckReport{job.Session, *result, tail.Output}, err
}

// latestCheck is as a session's row has it, or else its record. It is nil if there has been none.
func latestCheck(ctx context.Context, e *engine.Engine, id session.ID) (*session.Check, error) {
	views, _ := e.Sessions.Views(ctx) // the record has all but whether it is stale
	for _, v := range views {
		if v.ID == id && v.PID != 0 {
			return v.Check, nil
		}
	}
	record, err := e.Sessions.Read(id)
	return record.Check, err
}

// StopCheck leaves the result before it standing.
var StopCheck = Define(Spec{Effect: Destroys}, onSession(func(ctx context.Context, e *engine.Engine, id session.ID, _ InSession) (host.Job, error) {
	running, err := latestCheck(ctx, e, id)
	if err == nil && (running == nil || running.State != session.CheckRunning) {
		err = fault.Invalid("NOT_CHECKING", "no check is running in %s", id).Next("multichat status shows each session's check.")
	}
	if err != nil {
		return host.Job{}, err
	}
	return e.Job(ctx, id, host.JobRequest{Job: &running.Job, Stop: true, Wait: host.Unbounded})
}))

// FailurePrompt tells an agent of the session's latest failure: its check's, or its landing's check's or commit's.
var FailurePrompt = Define(Spec{}, onSession(func(ctx context.Context, e *engine.Engine, id session.ID, _ InSession) (Prompt, error) {
	own, err := latestCheck(ctx, e, id)
	if err != nil {
		return Prompt{}, err
	}
	ownFailed := own != nil && own.Failure != ""
	var text string
	switch l, _ := e.Landings.Latest(id); {
	case l.FailedCheck() && (!ownFailed || l.Since.After(own.Since)):
		text, err = check.LandingPrompt(l)
	case l.FailedCommit() && (!ownFailed || l.Since.After(own.Since)):
		return CommitFailurePrompt(l.Error), nil
	case ownFailed:
		text, err = check.FailurePrompt(*own)
	default:
		return Prompt{}, fault.Invalid("NO_FAILURE", "no check of %s has failed lately", id).Next("Run one with: multichat check %s", id)
	}
	return Prompt{text}, err
}))

// CommitFailurePrompt tells an agent what a hook has said.
func CommitFailurePrompt(failure string) Prompt {
	return Prompt{"Your work could not be committed. Find the cause and fix it, and do not bypass the hooks.\n\n" + plain.Output(failure)}
}
