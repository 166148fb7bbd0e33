package cli

import (
	"context"

	"github.com/spf13/cobra"

	"multichat/engine"
)

func (a *app) mergeCommand() *cobra.Command {
	var squash bool
	cmd := &cobra.Command{
		Use:   "merge [SESSION]",
		Short: "Merge a session's branch into its local canonical branch",
		Long: `Merge a session's branch into its local canonical branch, with a commit that
names the task. Nothing is pushed or fetched.

A later merge takes what the session has changed since, and applies again what
was reverted. On a conflict, uncommitted work in the session, or files of yours
in the way, it changes nothing and names the files. One that fails or is
interrupted leaves your checkout as it was.`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeSessions,
		RunE: a.run(changing(stoppable(func(ctx context.Context, e *engine.Engine, args []string) error {
			id, err := e.Sessions.Identify(optional(args))
			if err != nil {
				return err
			}
			merged, err := e.Cleanup.Merge(ctx, id, squash)
			if err != nil {
				return err
			}
			return a.report(merged, func() { a.say("%s", merged) })
		}))),
	}
	cmd.Flags().BoolVar(&squash, "squash", false, "make one ordinary commit of it")
	return a.reports(cmd)
}
