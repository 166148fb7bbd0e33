package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"multichat/engine/fault"
	"multichat/engine/ops"
	"multichat/engine/proc"
	"multichat/engine/session"
	"multichat/tui/theme"
)

func (a *app) sessionCommand() *cobra.Command {
	var detach bool
	cmd := bind(a, "session [flags] [-- PROGRAM ARGS...]", "Start a session: a slot, a port, a worktree and a shell", func(ctx context.Context, in ops.StartRequest) error {
		ctx, cancel := proc.Stopping(ctx)
		defer cancel()
		switch in.Terminal = detach; {
		case a.json && !detach:
			return fault.Invalid("USAGE", "--json goes with --detach").Next("For a session's facts, run multichat status --json.")
		case in.OnTerminal():
			return a.onTerminal(ctx, in, detach)
		}
		return passOn(a.home.Converse(ctx, in, a.streams(), func(slot session.Slot, text string) string { return theme.Paint(theme.Slot(slot), text) }))
	})
	cmd.Long = `Start a session with its own slot, port, Git worktree and branch.

It runs a persistent shell that takes commands on standard input; send :help for
its own commands. With a PROGRAM, --agent or --detach, it hosts a terminal instead.`
	cmd.Example = `  multichat session --project ~/src/shop --task "fix login"
  multichat session --detach --agent codex --prompt "Add a test for the cart"
  multichat session --from origin/main --detach -- claude
  printf 'make test\n' | multichat session`
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 && cmd.ArgsLenAtDash() != 0 {
			return fmt.Errorf("%q is no flag, and a program goes after --", args[0])
		}
		return nil
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().BoolVar(&detach, "detach", false, "print the slot and return, leaving the session to run")
	return a.reports(cmd)
}
