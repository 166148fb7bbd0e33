package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"multichat/engine"
	"multichat/engine/cleanup"
	"multichat/engine/plain"
)

func (a *app) discardCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:               "discard SESSION",
		Short:             "Move a finished session's worktree to the trash, unmerged work and all",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeSessions,
		RunE: a.run(changing(func(ctx context.Context, e *engine.Engine, args []string) error {
			id, err := e.Sessions.Identify(args[0])
			if err != nil {
				return err
			}
			days := e.Settings.Current().Trash
			if !yes {
				item, err := e.Cleanup.Discardable(ctx, id)
				if err != nil {
					return err
				}
				warning := plain.Line(item.Cause) + ". " + cleanup.DiscardWarning(days)
				if err := a.confirm(fmt.Sprintf("Discard %s (%s)?", id, item.Branch), warning); err != nil {
					return err
				}
			}
			return stoppable(func(ctx context.Context, e *engine.Engine, _ []string) error {
				p := a.progress("Discarding...")
				item, err := e.Cleanup.Discard(ctx, id, days)
				p.end()
				if err != nil {
					return err
				}
				return a.report(item, func() {
					if days == 0 {
						a.say("Discarded %s for good, as trashDays is 0.", id)
					} else {
						a.say("Discarded %s. It is in the trash for %s (trashDays). To undo this: multichat restore %[1]s", id, days.InWords())
					}
				})
			})(ctx, e, args)
		})),
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask first")
	return a.reports(cmd)
}
