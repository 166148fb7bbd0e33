package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"multichat/engine/ops"
	"multichat/engine/plain"
)

func (a *app) pathCommand() *cobra.Command {
	cmd := offer(a, ops.GetWorkspace, "path [SESSION]", "Print a session's workspace", a.printPath)
	cmd.Example = `  cd "$(multichat path CHAT-2)"`
	return cmd
}

// printPath prints a path for a script to use, so a pipe gets its control characters too.
func (a *app) printPath(of ops.Path) {
	if isTerminal(a.out) {
		fmt.Fprintln(a.out, plain.Line(of.Path))
	} else {
		fmt.Fprintln(a.out, capturedPath(of.Path))
	}
}
