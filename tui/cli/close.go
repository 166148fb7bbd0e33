package cli

import (
	"context"

	"github.com/spf13/cobra"

	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/session"
)

func (a *app) closeCommand() *cobra.Command {
	var yes bool
	cmd := bind(a, "close [SESSION...]", "End live sessions, or dismiss interrupted ones, keeping their worktrees", func(ctx context.Context, in ops.SomeSessions) error {
		b, err := newBatch[ops.Closed](ctx, a, "close", ops.FindToClose, in)
		if err == nil && !yes {
			err = a.confirmClose(b)
		}
		if err != nil {
			return err
		}
		b.sideBySide(func(id session.ID) (ops.Closed, error) { return ops.CloseSession.Run(ctx, a.home.Home, ops.In(id)) })
		return b.report(a, a.printClosed)
	})
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask first")
	return a.reports(cmd)
}

// confirmClose asks only about those in which something may run.
func (a *app) confirmClose(b batch[ops.Closed]) error {
	var live []string
	for _, p := range b.parts {
		if !p.Finished {
			live = append(live, p.Name())
		}
	}
	if len(live) == 1 {
		return a.confirm("Close "+live[0]+"?", session.CloseWarning)
	}
	return a.confirmAll("Close", live, session.CloseWarning)
}

func (a *app) printClosed(found ops.Found, closed ops.Closed) {
	if closed.Dismissed {
		a.say("Dismissed %s, which is no longer listed as interrupted.", found.Facts.Name())
	} else {
		a.say("Closed %s.", found.Name())
	}
	if report := closed.Killed.Report(); report != "" && !closed.Dismissed {
		a.say("Warning: %s", plain.Line(report))
	}
	if closed.Worktree != "" {
		a.say("Its worktree is kept: %s", closed.Worktree)
	}
	if !closed.Released {
		a.say("A lease (%s) still keeps its slot and port: see multichat lease list.", closed.Lease)
	}
}
