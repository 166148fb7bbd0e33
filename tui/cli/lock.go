package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"multichat/engine/ops"
	"multichat/remote"
)

func (a *app) lockCommand() *cobra.Command {
	var cmd *cobra.Command
	cmd = bind(a, "lock RESOURCE... [--wait DURATION] -- PROGRAM [ARGS...]", "Hold resources while a program runs", func(ctx context.Context, in ops.LockRequest) error {
		args, dash := cmd.Flags().Args(), cmd.ArgsLenAtDash()
		in.Resources = args[:dash]
		return wrapped(a.home.Lock(ctx, in, args[dash:], a.streams()))
	})
	cmd.Long = `Hold resources while a program runs, inside a session or outside one.

It waits its turn for all of them at once, and exits with the program's code.
A resource is any name that its users agree on. What the program itself
needs, such as adb's device, is added.`
	cmd.Example = `  multichat lock android:serial:emulator-5554 -- ./install-and-test.sh
  multichat lock db cache --wait 2m -- npm run e2e`
	cmd.DisableFlagsInUseLine, cmd.ValidArgsFunction = true, nil
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if dash := cmd.ArgsLenAtDash(); dash < 1 || dash == len(args) {
			return errors.New("give one or more resources, then --, then the program (PowerShell may need '--' in quotes)")
		}
		return nil
	}
	return cmd
}

// holdCommand is what the PowerShell function Invoke-WithChatResource runs.
func (a *app) holdCommand() *cobra.Command {
	var of ops.InSession
	cmd := &cobra.Command{Use: "hold RESOURCE...", Hidden: true, Args: cobra.MinimumNArgs(1), RunE: a.run(func(ctx context.Context, h *remote.Home, args []string) error {
		return h.Hold(ctx, of, ops.LockRequest{Resources: args}, a.streams())
	})}
	cmd.Flags().StringVar(&of.Session, "session", "", "")
	return cmd
}
