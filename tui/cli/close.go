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
	cmd := bind(a, "close [SESSION]", "End a live session, keeping its worktree", func(ctx context.Context, in ops.InSession) error {
		found, err := ops.FindSession.Run(ctx, a.home.Home, in)
		if err == nil && !yes && !found.Finished {
			err = a.confirm("Close "+found.Name()+"?", session.CloseWarning)
		}
		if err != nil {
			return err
		}
		return show(ctx, a, ops.CloseSession, ops.In(found.ID), func(closed ops.Closed) {
			a.say("Closed %s.", found.Name())
			if report := closed.Killed.Report(); report != "" {
				a.say("Warning: %s", plain.Line(report))
			}
			if closed.Worktree != "" {
				a.say("Its worktree is kept: %s", closed.Worktree)
			}
			if !closed.Released {
				a.say("A lease (%s) still keeps its slot and port: see multichat lease list.", closed.Lease)
			}
		})
	})
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask first")
	return a.reports(cmd)
}
