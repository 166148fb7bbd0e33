package landing

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"multichat/engine/check"
	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/session"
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
	failure, err := t.fresh.Run(ctx, check.Trial{Project: l.Project, Commit: l.merge.Commit, Command: l.Check, Limit: l.Limit}, out, tell)
	switch {
	case fault.Is(err, "WORKTREE_FAILED"):
		return nil, fault.From(err).Next("The branch was not moved. Mend what Git names, then land again.")
	case err != nil || failure.How == "":
		return nil, err
	case failure.InSetup:
		return fault.Refused("LAND_SETUP_FAILED", "the project's setup failed on its merge with %s: %s", l.Into, failure.How).Next("%s", failure.Advice), nil
	}
	return fault.Refused("LAND_CHECK_FAILED", "the check failed on its merge with %s: %s", l.Into, failure.How).Next("%s", failure.Advice), nil
}
