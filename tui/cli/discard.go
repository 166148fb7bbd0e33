package cli

import (
	"context"

	"github.com/spf13/cobra"

	"multichat/engine/cleanup"
	"multichat/engine/config"
	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/session"
)

func (a *app) discardCommand() *cobra.Command {
	var yes bool
	cmd := bind(a, "discard SESSION...", "Move finished sessions' worktrees to the trash, unmerged work and all", func(ctx context.Context, in ops.SomeSessions) error {
		days := a.home.Settings().Trash
		b, err := newBatch[cleanup.Item](ctx, a, "discard", ops.FindSessions, in)
		if err == nil && !yes {
			err = a.confirmDiscard(ctx, b, days)
		}
		if err != nil {
			return err
		}
		b.inTurn(ctx, a, "Discarding...", func(ctx context.Context, id session.ID) (cleanup.Item, error) {
			return ops.Discard.Run(ctx, a.home.Home, ops.DiscardRequest{InSession: ops.In(id), Days: &days})
		})
		return b.report(a, func(found ops.Found, _ cleanup.Item) {
			if days == 0 {
				a.say("Discarded %s for good, as trashDays is 0.", found.Facts.Name())
			} else {
				a.say("Discarded %s. It is in the trash for %s (trashDays). To undo this: multichat restore %s", found.Facts.Name(), days.InWords(), found.ID)
			}
		})
	})
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask first")
	return a.reports(cmd)
}

// confirmDiscard fails the parts that would be refused, so that none goes without having been named.
func (a *app) confirmDiscard(ctx context.Context, b batch[cleanup.Item], days config.Days) error {
	b.inTurn(ctx, a, "Checking worktrees...", func(ctx context.Context, id session.ID) (cleanup.Item, error) {
		return ops.CheckDiscard.Run(ctx, a.home.Home, ops.In(id))
	})
	asked := b.sound()
	if len(asked) == 1 {
		item := asked[0].result
		return a.confirm("Discard "+item.Facts().Name()+" on "+string(item.Branch)+"?", plain.Line(item.Cause)+". "+ops.DiscardWarning(days))
	}
	var lines []string
	for _, p := range asked {
		lines = append(lines, p.Facts.Name()+": "+plain.Line(p.result.Cause))
	}
	return a.confirmAll("Discard", lines, ops.DiscardWarning(days))
}
