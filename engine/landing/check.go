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
	place, notes, err := t.sessions.OpenTemporary(ctx, l.Project, l.merge.Commit)
	var sites []*shell.Site // what the setup left running may use its adb relay until the end
	if place != nil {
		defer func() {
			if err := t.clear(ctx, place, out); err != nil {
				fmt.Fprintf(out, "multichat: %v\n", err)
			}
			for _, site := range sites {
				site.Close()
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
	var advice string
	if project.Setup == "" {
		advice = "If it lacks dependencies there, give the project a setup command: it ran in a fresh checkout."
	}
	run := func(step shell.Step, doing string) (failure string, err error) {
		site, err := shell.Beside(t.sessions, t.broker, place.Record(), out) // anew, for the ports that the setup asked for
		if err != nil {
			return "", err
		}
		sites = append(sites, site)
		site.Waiting = func(wait resource.Wait) { tell("waiting for " + wait.String()) }
		site.Track = func(group proc.Group) error {
			tell(doing)
			return place.Track(group)
		}
		code, release, cause := site.Run(ctx, step)
		release()
		if errors.As(cause, new(shell.TooLong)) {
			advice = "If it needs longer, pass --timeout or raise checkTimeoutMinutes."
		}
		return shell.Failure(code, cause), nil
	}
	if project.Setup != "" {
		failure, err := run(shell.Step{Name: "Setup", Command: project.Setup, Limit: l.Limit}, "running the setup")
		if failure != "" || err != nil {
			return fault.Refused("LAND_SETUP_FAILED", "the project's setup failed on its merge with %s: %s", l.Into, failure).Next("%s", advice), err
		}
	}
	failure, err := run(shell.CheckStep(l.Check, "", l.Limit), "running the check")
	if failure == "" {
		return nil, err
	}
	return fault.Refused("LAND_CHECK_FAILED", "the check failed on its merge with %s: %s", l.Into, failure).Next("%s", advice), nil
}
