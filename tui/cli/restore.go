package cli

import (
	"context"

	"github.com/spf13/cobra"

	"multichat/engine/cleanup"
	"multichat/engine/ops"
	"multichat/engine/session"
)

func (a *app) restoreCommand() *cobra.Command {
	return a.reports(bind(a, "restore SESSION...", "Bring worktrees back from the trash, with their branches and files", func(ctx context.Context, in ops.SomeSessions) error {
		b, err := newBatch[cleanup.Restored](ctx, a, "restore", ops.FindToRestore, in)
		if err != nil {
			return err
		}
		b.inTurn(ctx, a, "Restoring...", func(ctx context.Context, id session.ID) (cleanup.Restored, error) {
			return ops.Restore.Run(ctx, a.home.Home, ops.In(id))
		})
		return b.report(a, func(_ ops.Found, restored cleanup.Restored) { a.say("%s", restored) })
	}))
}
