package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"multichat/engine/cleanup"
	"multichat/engine/ops"
	"multichat/engine/plain"
)

func (a *app) discardCommand() *cobra.Command {
	var yes bool
	cmd := bind(a, "discard SESSION", "Move a finished session's worktree to the trash, unmerged work and all", func(ctx context.Context, in ops.DiscardRequest) error {
		days := a.home.Settings().Trash
		if in.Days = &days; !yes {
			item, err := ops.CheckDiscard.Run(ctx, a.home.Home, in.InSession)
			if in.InSession = ops.In(item.Session); err == nil {
				err = a.confirm(fmt.Sprintf("Discard %s (%s)?", item.Session, item.Branch), plain.Line(item.Cause)+". "+ops.DiscardWarning(days))
			}
			if err != nil {
				return err
			}
		}
		return slowly(ctx, a, "Discarding...", ops.Discard, in, func(item cleanup.Item) {
			if days == 0 {
				a.say("Discarded %s for good, as trashDays is 0.", item.Session)
			} else {
				a.say("Discarded %s. It is in the trash for %s (trashDays). To undo this: multichat restore %[1]s", item.Session, days.InWords())
			}
		})
	})
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask first")
	return a.reports(cmd)
}
