package racing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"multichat/engine/check"
	"multichat/engine/fault"
	"multichat/engine/host"
	"multichat/engine/plain"
	"multichat/engine/race"
	"multichat/engine/session"
	"multichat/gitops"
)

// checkSession runs the check as multichat check would, so the session's row has it too.
func (run *runner) checkSession(ctx context.Context, r race.Record, c race.Contestant, tell func(string)) (race.Outcome, error) {
	record, err := run.Sessions.Read(c.Session)
	if err != nil {
		return race.Outcome{}, err
	}
	place := record.Workspace
	place.Subfolder = r.Project.Subfolder
	var job host.Job
	for began := time.Now(); job.Number == 0; {
		job, err = run.StartCheck(ctx, record, check.Order{Command: r.Check.Command, Dir: place.Dir(), Limit: r.Check.Limit, Tidy: true})
		if !fault.Is(err, "NO_FREE_SLOT") {
			break
		} else if time.Since(began) > r.Check.Limit {
			return race.Outcome{Trouble: "It was not checked, since no slot came free"}, nil
		}
		tell(waitsForSlot)
		time.Sleep(beat)
	}
	if err != nil {
		return race.Outcome{}, err
	}
	tell("It is being checked.")
	ended, err := run.Job(ctx, c.Session, host.JobRequest{Job: &job.Number, Wait: host.Unbounded})
	if ctx.Err() != nil {
		_, _ = run.Job(context.WithoutCancel(ctx), c.Session, host.JobRequest{Job: &job.Number, Stop: true, Wait: time.Minute}) // or it ends by itself
		return race.Outcome{}, context.Cause(ctx)
	}
	if err == nil {
		record, err = run.Sessions.Read(c.Session)
	}
	switch own := record.Check; {
	case err != nil:
		return race.Outcome{}, err
	case own != nil && own.Job == job.Number && own.State != session.CheckRunning:
		return race.Outcome{Check: own}, nil
	case ended.State == host.JobStopped && run.row(ctx, c).Agent != nil && (own == nil || own.Job < job.Number):
		return race.Outcome{Trouble: "Its check was stopped"}, nil
	}
	return race.Outcome{}, errors.New("its check was cut off")
}

// checkWithBaseTests has the base's tests in place of the contestant's.
func (run *runner) checkWithBaseTests(ctx context.Context, r race.Record, c race.Contestant, tree gitops.SHA, changes map[string]gitops.Change) *race.Outcome {
	log := "base-tests.log"
	try := func(without map[string]gitops.Change) *race.Outcome {
		commit, err := run.Review.Without(ctx, c.Session, tree, without)
		if err != nil {
			return &race.Outcome{Trouble: clause(err)}
		}
		return run.checkCommit(ctx, r, commit, filepath.Join(run.Sessions.Folder(c.Session), log))
	}
	_, tests := r.TestChanges(changes)
	outcome := try(tests)
	// What fails there may be the fresh workspace, and not the tests.
	if outcome.Failed() && !r.Base.Passed() && run.hasIgnored(ctx, c) {
		if log = "own-tests.log"; try(nil).Failed() {
			return &race.Outcome{Trouble: "it fails in a fresh checkout with its own tests too, as its landing would. If it lacks dependencies there, give the project a setup command"}
		}
	}
	return outcome
}

// hasIgnored is true in doubt.
func (run *runner) hasIgnored(ctx context.Context, c race.Contestant) bool {
	record, err := run.Sessions.Read(c.Session)
	if err != nil {
		return true
	}
	ignored, err := record.Workspace.Git().IgnoredPresent(ctx)
	return err != nil || len(ignored) > 0
}

// checkCommit has a workspace of its own, as a landing's check has.
func (run *runner) checkCommit(ctx context.Context, r race.Record, commit gitops.SHA, logPath string) *race.Outcome {
	log, err := session.NewLog(logPath)
	if err != nil {
		return &race.Outcome{Trouble: clause(err)}
	}
	defer log.Close()
	failure, err := run.Fresh.Run(ctx, check.Trial{Project: r.Project, Commit: commit, Command: r.Check.Command, Limit: r.Check.Limit}, log, func(string) {})
	switch {
	case cmp.Or(context.Cause(ctx), err) != nil:
		return &race.Outcome{Trouble: clause(cmp.Or(context.Cause(ctx), err))}
	case failure.InSetup:
		return &race.Outcome{Trouble: fmt.Sprintf("the project's setup failed (%s). Its log is %s", failure.How, logPath)}
	}
	result := session.Check{State: session.CheckPassed, Commit: commit, Log: logPath, Command: plain.Mask(r.Check.Command), Failure: failure.How, Since: time.Now()}
	if failure.How != "" {
		result.State = session.CheckFailed
	}
	return &race.Outcome{Check: &result}
}

func (run *runner) checkBase(ctx context.Context, r race.Record) error {
	outcome := run.checkCommit(ctx, r, r.Project.Base.SHA, run.Races.Path(r.ID, "base.log"))
	if ctx.Err() != nil && !errors.Is(context.Cause(ctx), errSlowBase) {
		return context.Cause(ctx)
	}
	_, err := run.Races.Change(context.WithoutCancel(ctx), r.ID, func(r *race.Record) error { r.Base = outcome; return nil })
	return err
}

var errSlowBase = errors.New("its check was still running long after those of the contestants")

// hurryBase keeps a base whose very fault is a hang from holding the race up for the check's whole limit.
func (run *runner) hurryBase(r race.Record) {
	grace := 30 * time.Second
	for _, c := range r.Contestants {
		if f := run.flights[subject(c.Name)]; f != nil && f.cancel == nil {
			grace = max(grace, 2*f.took)
		}
	}
	if f := run.flights[ofBase]; f.cancel != nil && !run.settled.IsZero() && time.Since(run.settled) > grace {
		f.cancel(errSlowBase)
	}
}
