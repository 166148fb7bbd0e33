package landing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/resource"
	"multichat/engine/session"
	"multichat/engine/shell"
	"multichat/gitops"
)

// check tries the last commit of a chain, in a fresh workspace: what an earlier check left must not decide this one.
// red is the commit's fault, and err is not.
func (t turn) check(ctx context.Context, tip gitops.SHA, chain []link) (red, err error) {
	last, entries := chain[len(chain)-1], entriesOf(chain)
	if last.Check == "" {
		return nil, nil
	}
	out, closeLogs, err := t.openLogs(entries)
	if err != nil {
		return nil, err
	}
	defer closeLogs()
	fmt.Fprintf(out, "Checking %s: %s at %s, merged with:\n", last.merge.Commit.Short(), last.Into, tip.Short())
	for _, e := range entries {
		fmt.Fprintf(out, "  %s (%s at %s)\n", plain.Clip(e.Title, 70), e.Branch, e.Head.Short())
	}
	tell := func(step string) {
		if len(entries) > 1 {
			step += ", with " + plain.Count(len(entries)-1, "other")
		}
		_ = t.change(entries, func(e *entry) { // it is only for show
			e.enter(session.LandingChecking, step)
			e.Log = t.logPath(e.Session)
		})
	}
	wanted, done := until(ctx, func() bool { return slices.ContainsFunc(entries, func(e entry) bool { return !t.isPending(e) }) })
	defer done()
	red, err = t.try(wanted, last, out, tell)
	if wanted.Err() != nil || red != nil && hasMoved(ctx, last.merge.Record, tip) { // the branch's new commit may be the mend
		return nil, cmp.Or(ctx.Err(), errOvertaken)
	}
	return red, err
}

// openLogs begins each session's log afresh, so that it is that of the last check that had the session in it.
func (t turn) openLogs(entries []entry) (out io.Writer, closeAll func(), err error) {
	var logs []*session.Log
	var writers []io.Writer
	closeAll = func() {
		for _, log := range logs {
			_ = log.Close()
		}
	}
	for _, e := range entries {
		log, err := session.NewLog(t.logPath(e.Session))
		if err != nil {
			closeAll()
			return nil, nil, err
		}
		logs, writers = append(logs, log), append(writers, log)
	}
	return io.MultiWriter(writers...), closeAll, nil
}

func (t turn) try(ctx context.Context, l link, out io.Writer, tell func(step string)) (red, err error) {
	tell("preparing a workspace")
	if err := t.mend(ctx, true); err != nil {
		fmt.Fprintf(out, "multichat: %v\n", err)
	}
	place, notes, err := t.sessions.OpenTemporary(ctx, l.merge.Record.Workspace, l.merge.Commit)
	if place != nil {
		defer func() {
			if err := t.clear(ctx, place, out); err != nil {
				fmt.Fprintf(out, "multichat: %v\n", err)
			}
		}()
	}
	if fault.Is(err, "WORKTREE_FAILED") {
		err = fault.From(err).Next("The branch was not moved. Mend what Git names, then land again.")
	}
	if err != nil {
		return nil, err
	}
	for _, note := range notes {
		fmt.Fprintln(out, plain.Text(note))
	}
	project := t.sessions.Project(place.Record())
	if err := place.Amend(func(r *session.Record) { r.TeardownDue = project.Teardown != "" }); err != nil {
		return nil, err
	}
	site, err := shell.Beside(t.sessions, t.broker, place.Record(), out)
	if err != nil {
		return nil, err
	}
	defer site.Close()
	site.Waiting = func(wait resource.Wait) { tell("waiting for " + wait.String()) }
	for _, step := range []struct {
		shell.Step
		name, doing string
		code        fault.Code
	}{
		{shell.Step{Name: "Setup", Command: project.Setup, Limit: l.Limit}, "the project's setup", "running the setup", "LAND_SETUP_FAILED"},
		{shell.Step{Name: "Check", Command: l.Check, Limit: l.Limit}, "the check", "running the check", "LAND_CHECK_FAILED"},
	} {
		if step.Command == "" {
			continue
		}
		site.Track = func(group proc.Group) error {
			tell(step.doing)
			return place.Track(group)
		}
		code, release, err := site.Run(ctx, step.Step)
		if release(); code != 0 {
			return fault.Refused(step.code, "%s failed on its merge with %s: %s", step.name, l.Into, shell.Failure(code, err)), nil
		}
	}
	return nil, nil
}

// clear runs the project's teardown, once, and removes the workspace.
func (q *Queue) clear(ctx context.Context, place *session.Temporary, out io.Writer) error {
	ctx, record := context.WithoutCancel(ctx), place.Record()
	if command := q.sessions.Project(record).Teardown; record.TeardownDue && command != "" {
		if site, err := shell.Beside(q.sessions, q.broker, record, out); err == nil {
			defer site.Close()
			site.Track = place.Track
			limited, cancel := context.WithTimeoutCause(ctx, session.TeardownLimit, shell.TooLong(session.TeardownLimit))
			defer cancel()
			_, release, _ := site.Run(limited, shell.Step{Name: "Teardown", Command: command})
			defer release()
		}
		_ = place.Amend(func(r *session.Record) { r.TeardownDue = false }) // it matters only if the folder stays
	}
	return place.Close(ctx)
}

// Due reports, cheaply, whether Mend has work.
func (q *Queue) Due() bool { return len(q.sessions.AbandonedTemporaries(false)) > 0 }

// Mend stops and removes what the checks of killed landings have left.
func (q *Queue) Mend(ctx context.Context) error { return q.mend(ctx, false) }

func (q *Queue) mend(ctx context.Context, stuckToo bool) error {
	// A check waits here for another's mending, since what is left may hold a port or a database that it needs.
	release, err := q.home.Lock(ctx, "mending-landings")
	if err != nil {
		return err
	}
	defer release()
	for _, id := range q.sessions.AbandonedTemporaries(stuckToo) {
		place, failure := q.sessions.AdoptTemporary(ctx, id)
		if place != nil {
			failure = errors.Join(place.Stop(), q.clear(ctx, place, io.Discard))
		}
		err = errors.Join(err, failure)
	}
	return err
}
