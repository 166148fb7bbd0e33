package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"multichat/engine/ops"
	"multichat/engine/plain"
)

func (a *app) logsCommand() *cobra.Command {
	var follow bool
	cmd := bind(a, "logs [SESSION]", "Print a session's commands and their output", func(ctx context.Context, in ops.LogRequest) error {
		var out io.Writer = a.out
		if isTerminal(a.out) { // a pipe gets the very bytes
			out = plain.NewWriter(a.out)
		}
		if follow {
			return a.home.FollowLog(ctx, in, out)
		}
		return show(ctx, a, ops.GetLog, in, func(log ops.Log) { _, _ = io.WriteString(out, log.Text) })
	})
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "keep printing until the session ends")
	a.reports(cmd).MarkFlagsMutuallyExclusive("follow", "json")
	return cmd
}
