package cli

import (
	"context"
	"os"

	"multichat/engine/fault"
	"multichat/engine/ops"
	"multichat/engine/proc"
	"multichat/remote"
	"multichat/remote/update"
	"multichat/tui"
)

func (a *app) dashboard(ctx context.Context, h *remote.Home, _ []string) error {
	if a.json || !isTerminal(a.in) || !isTerminal(a.out) {
		return a.showStatus(ctx, ops.StatusRequest{})
	}
	ctx, stop := proc.Stopping(ctx, os.Interrupt) // which the dashboard sees to
	defer stop()
	go h.RunChores(ctx)
	restart, err := tui.Run(ctx, h, version(), a.in, a.out)
	if err != nil || restart == "" {
		return err
	}
	stop()
	code, err := update.Restart(restart)
	if err != nil {
		return fault.Failed("UPDATE_NOT_RESTARTED", "the update is installed, but the dashboard did not restart: %w", err).Next("Start it again.")
	}
	return exitCode(code)
}
