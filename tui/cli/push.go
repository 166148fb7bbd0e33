package cli

import (
	"context"

	"github.com/spf13/cobra"

	"multichat/engine/ops"
	"multichat/engine/proc"
)

func (a *app) pushCommand() *cobra.Command {
	cmd := bind(a, "push [SESSION]", ops.Push.Title(), func(ctx context.Context, in ops.PushRequest) error {
		ctx, cancel := proc.Stopping(ctx)
		defer cancel()
		if isTerminal(a.in) && isTerminal(a.errOut) && proc.InForeground() {
			in.Terminal = a.errOut
		}
		pushed, err := ops.Push.Run(ctx, a.home.Home, in)
		if err != nil {
			return err
		}
		return a.report(pushed, func() { a.say("%s", pushed.String()) })
	})
	cmd.Long = wrapWords(ops.Push.Summary+" On a terminal, Git can ask for a password.", 79)
	return a.reports(cmd)
}
