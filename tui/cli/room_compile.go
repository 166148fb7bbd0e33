package cli

import (
	"context"

	"github.com/spf13/cobra"

	"multichat/engine/ops"
	"multichat/engine/room"
)

func (a *app) roomCompileCommand() *cobra.Command {
	return a.reports(bind(a, "compile ROOM", "Have one model combine the answers to the latest prompt", func(ctx context.Context, in ops.CompileRequest) error {
		return slowly(ctx, a, "Compiling. Ctrl-C leaves it running.", ops.CompileRoom, in, func(result room.Compilation) {
			a.printText(result.Answer())
			a.aside(result.Answer().Figures())
			for _, note := range result.Notes {
				a.aside(note)
			}
		})
	}))
}
