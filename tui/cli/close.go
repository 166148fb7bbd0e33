package cli

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"multichat/engine"
	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/session"
)

type closed struct {
	Session  session.ID         `json:"session"`
	Released bool               `json:"released"`
	Lease    session.LeaseState `json:"lease"`
	Killed   proc.Killed        `json:"killed"`
}

func (a *app) closeCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:               "close [SESSION]",
		Short:             "End a live session, keeping its worktree",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeSessions,
		RunE: a.run(changing(func(ctx context.Context, e *engine.Engine, args []string) error {
			id, err := e.Sessions.Identify(optional(args))
			if err != nil {
				return err
			}
			record, _ := e.Sessions.Find(string(id)) // a damaged record must not keep a session open
			name := string(id)
			if record.Slot != 0 {
				name = fmt.Sprintf("%s (%s)", record.Slot, id)
			}
			if !yes && record.Phase != session.Finished {
				if err := a.confirm("Close "+name+"?", session.CloseWarning); err != nil {
					return err
				}
			}
			lease, err := e.Sessions.Close(ctx, id)
			if err != nil {
				return err
			}
			result := closed{Session: id, Released: lease == session.LeaseNone, Lease: lease, Killed: e.Sessions.Killed(id)}
			return a.report(result, func() {
				a.say("Closed %s.", name)
				if report := result.Killed.Report(); report != "" {
					a.say("Warning: %s", plain.Line(report))
				}
				if record.HasWorktree() && record.Phase != session.Creating {
					a.say("Its worktree is kept: %s", record.Workspace.Path)
				}
				if !result.Released {
					a.say("A lease (%s) still keeps its slot and port: see multichat lease list.", lease)
				}
			})
		})),
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask first")
	return a.reports(cmd)
}

// succeedCommand is the process that ends a session in its owner's place.
func (a *app) succeedCommand() *cobra.Command {
	return &cobra.Command{
		Use:    session.SuccessorCommand + " SESSION OWNER_PID",
		Hidden: true,
		Args:   cobra.ExactArgs(2),
		RunE: a.runUnchecked(func(ctx context.Context, e *engine.Engine, args []string) error {
			id, ok := session.ParseID(args[0])
			owner, err := strconv.Atoi(args[1])
			if !ok || err != nil {
				return fault.Invalid("USAGE", "this command is MultiChat's own").Next("To end a session, use multichat close.")
			}
			return e.Sessions.Succeed(ctx, id, owner)
		}),
	}
}
