package racing

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"multichat/engine/agent"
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
	work := r.WorkOf(m.Tree, m.Size, m.Changes)
	work.Aside = check.AsideOf(s.Sessions.Folder(c.Session))
	return work, m.Changes, nil
}

// row is zero for a session with no slot.
func (s Steps) row(ctx context.Context, c race.Contestant) session.View {
	rows, _ := s.Sessions.Views(ctx) // what depends on it is looked at again
	return s.factsOf(c, sight{rows: rows}).row
}

// An exam is what one assessment has found.
type exam struct {
	work   race.Work
	result race.Result
	// rewritten is the files that changed under the check. The work is then as the check left it.
	rewritten []string
}

// assess gives a contestant whose work has ended its result.
func (run *runner) assess(ctx context.Context, r race.Record, c race.Contestant, isLast bool) error {
	found, err := run.examine(ctx, r, c)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil && (!isLast || isWait(err)):
		return err
	case err != nil:
		found.result, found.rewritten = race.Result{Outcome: race.Outcome{Trouble: "It could not be checked: " + clause(err)}}, nil
	}
	return run.amend(ctx, r.ID, c, func(c *race.Contestant) {
		if c.Work, c.Step = found.work, ""; found.rewritten == nil {
			c.Result, c.Unsteady = &found.result, 0
		} else if c.Unsteady, c.Rewritten = c.Unsteady+1, found.rewritten; c.Unsteady >= mostUnsteady {
			c.Result = &found.result
		}
	})
}

func clause(err error) string {
	return strings.TrimRight(plain.Clip(strings.Join(strings.Fields(err.Error()), " "), 300), ".")
}

func (run *runner) examine(ctx context.Context, r race.Record, c race.Contestant) (found exam, err error) {
	if err := run.quieten(ctx, r, c); err != nil {
		return exam{work: c.Work}, err
	}
	row := run.row(ctx, c)
	work, before, err := run.measure(ctx, r, c)
	if work.Row = row.Git.Tree; err != nil {
		return found, err
	}
	found.work = work
	if found.result.Trouble, err = run.hindrance(ctx, c, work); err != nil || found.result.Trouble != "" || work.Sum == "" || r.Check.Command == "" {
		return found, err
	}
	tell := func(step string) {
		_ = run.amend(ctx, r.ID, c, func(c *race.Contestant) { c.Work, c.Step = found.work, step }) // it is only for show
	}
	leave, err := run.awaitPlace(ctx, tell)
	if err != nil {
		return found, err
	}
	defer leave()
	if found.result.Outcome, err = run.checkSession(ctx, r, c, tell); err != nil {
		return found, err
	}
	var after map[string]gitops.Change
	if found.work, after, err = run.measure(ctx, r, c); err != nil {
		return found, err
	}
	if found.work.Row = run.row(ctx, c).Git.Tree; found.work.Tree != work.Tree && found.result.Check != nil {
		// It is checked once more. A check that rewrites a file each time has then passed all the same, and the landing checks the commit.
		if found.rewritten, found.result.Check.Tree = differing(before, after), found.work.Tree; c.Unsteady+1 < mostUnsteady {
			return found, nil
		}
	}
	if found.result.Passed() && len(found.work.Tests) > 0 {
		tell("It passes, and is being checked with the base's tests.")
		found.result.BaseTests = run.checkWithBaseTests(ctx, r, c, found.work.Tree, after)
	}
	return found, nil
}

// differing is never nil. It has the first few paths that have changed again, or changed anew.
func differing(before, after map[string]gitops.Change) []string {
	const most = 20
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(after)), func(path string) bool { return before[path] == after[path] })
	return append([]string{}, paths[:min(len(paths), most)]...)
}

// hindrance is what would keep a pick from committing the work, if anything.
func (s Steps) hindrance(ctx context.Context, c race.Contestant, work race.Work) (string, error) {
	pending, err := s.Review.Pending(ctx, c.Session)
	switch {
	case work.Sum == "" && len(pending.LeftOut) > 0:
		return "It changed nothing that a commit would take: " + pending.LeftOut[0].String(), nil
	case work.Sum == "":
		return "", nil
	case err != nil && fault.From(err).Refusal:
		return race.Unlandable + clause(err), nil
	case len(pending.Unresolved) > 0:
		return race.Unlandable + "it has conflicts in " + plain.Clip(plain.Join(pending.Unresolved), 200), nil
	}
	return "", err
}

// quieten stops a contestant whose time is up, and lets a check end that an earlier runner began, whose output is no work.
func (run *runner) quieten(ctx context.Context, r race.Record, c race.Contestant) error {
	row := run.row(ctx, c)
	switch {
	case c.End != race.TimedOut && row.Agent != nil && row.Agent.State == agent.Starting && time.Since(row.Started) < r.Check.Limit:
		return errNotYet // someone has resumed it, and a check's files can be told only from those of an agent at rest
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
