package racing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"multichat/engine/check"
	"multichat/engine/fault"
	"multichat/engine/host"
	"multichat/engine/plain"
	"multichat/engine/race"
	"multichat/engine/session"
	"multichat/gitops"
)

// measure gives a contestant's work as it is now.
func (s Steps) measure(ctx context.Context, r race.Record, c race.Contestant) (race.Work, map[string]gitops.Change, error) {
	m, err := s.Review.Measure(ctx, c.Session)
	if err != nil {
		return race.Work{}, nil, err
	}
	return r.WorkOf(m.Tree, m.Size, m.Changes), m.Changes, nil
}

// row is zero for a session with no slot.
func (s Steps) row(ctx context.Context, c race.Contestant) session.View {
	rows, _ := s.Sessions.Views(ctx) // what depends on it is looked at again
	return s.factsOf(c, sight{rows: rows}).row
}

// assess gives a contestant whose work has ended its result.
func (run *runner) assess(ctx context.Context, r race.Record, c race.Contestant, isLast bool) error {
	work, result, steady, err := run.examine(ctx, r, c)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil && !isLast:
		return err
	case err != nil:
		result = race.Result{Outcome: race.Outcome{Trouble: "It could not be checked: " + clause(err)}}
	}
	return run.amend(ctx, r.ID, c, func(c *race.Contestant) {
		if c.Work, c.Step = work, ""; steady || err != nil {
			c.Result, c.Unsteady = &result, 0
		} else if c.Unsteady++; c.Unsteady >= mostUnsteady {
			c.Result = &result
		}
	})
}

func clause(err error) string {
	return strings.TrimRight(plain.Clip(strings.Join(strings.Fields(err.Error()), " "), 300), ".")
}

// examine is not steady if the files changed under the check. The work is then as the check left it.
func (run *runner) examine(ctx context.Context, r race.Record, c race.Contestant) (work race.Work, result race.Result, steady bool, err error) {
	if err := run.quieten(ctx, r, c); err != nil {
		return c.Work, result, true, err
	}
	row := run.row(ctx, c)
	work, _, err = run.measure(ctx, r, c)
	if work.Row = row.Git.Tree; err == nil && work.Sum == "" {
		if pending, _ := run.Review.Pending(ctx, c.Session); len(pending.LeftOut) > 0 {
			result.Trouble = "It changed nothing that a commit would take: " + pending.LeftOut[0].String()
		}
	}
	if err != nil || work.Sum == "" || r.Check.Command == "" {
		return work, result, true, err
	}
	tell := func(step string) {
		_ = run.amend(ctx, r.ID, c, func(c *race.Contestant) { c.Work, c.Step = work, step }) // it is only for show
	}
	leave, err := run.awaitPlace(ctx, tell)
	if err != nil {
		return work, result, true, err
	}
	defer leave()
	if result.Outcome, err = run.checkSession(ctx, r, c, tell); err != nil {
		return work, result, true, err
	}
	before := work.Tree
	work, changes, err := run.measure(ctx, r, c)
	if err != nil {
		return work, result, true, err
	}
	work.Row, steady = run.row(ctx, c).Git.Tree, work.Tree == before || result.Check == nil
	if !steady && c.Unsteady+1 < mostUnsteady {
		return work, result, false, nil
	}
	if result.Check != nil { // a check that rewrites a file each time has passed all the same, and the landing checks the commit
		result.Check.Tree = work.Tree
	}
	if result.Passed() && len(work.Tests) > 0 {
		tell("It passes, and is being checked with the base's tests.")
		result.BaseTests = run.checkWithBaseTests(ctx, r, c, work.Tree, changes)
	}
	return work, result, steady, nil
}

// quieten stops a contestant whose time is up, and lets a check end that an earlier runner began, whose output is no work.
func (run *runner) quieten(ctx context.Context, r race.Record, c race.Contestant) error {
	row := run.row(ctx, c)
	switch {
	case c.End == race.TimedOut && c.Chat != "":
		_, _ = run.Rooms.Stop(ctx, string(r.Room), string(c.Chat)) // a room that has gone has no turn
	case c.End == race.TimedOut && row.Agent != nil && (!rests(row.Agent) || row.Agent.Unsure):
		return run.close(ctx, r, c)
	}
	if own := row.Check; own != nil && own.State == session.CheckRunning {
		_, err := run.Job(ctx, c.Session, host.JobRequest{Job: &own.Job, Wait: r.Check.Limit})
		return err
	}
	return nil
}

func (run *runner) awaitPlace(ctx context.Context, tell func(string)) (leave func(), _ error) {
	if len(run.checks) == cap(run.checks) {
		tell("It waits for its turn to be checked.")
	}
	select {
	case run.checks <- struct{}{}:
		return func() { <-run.checks }, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// forever is the wait for a check, which has its own limit.
const forever = 365 * 24 * time.Hour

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
	ended, err := run.Job(ctx, c.Session, host.JobRequest{Job: &job.Number, Wait: forever})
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

// checkWithBaseTests puts the base's tests back. Its new ones may need what it added to those, so after a failure they are left out too.
func (run *runner) checkWithBaseTests(ctx context.Context, r race.Record, c race.Contestant, tree gitops.SHA, changes map[string]gitops.Change) *race.Outcome {
	try := func(without map[string]gitops.Change) *race.Outcome {
		commit, err := run.Review.Without(ctx, c.Session, tree, without)
		if err != nil {
			return &race.Outcome{Trouble: clause(err)}
		}
		return run.checkCommit(ctx, r, commit, filepath.Join(run.Sessions.Folder(c.Session), "base-tests.log"))
	}
	existing, all := r.TestChanges(changes)
	outcome := try(existing)
	if outcome.Failed() && len(all) > len(existing) {
		outcome = try(all)
	}
	return outcome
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
