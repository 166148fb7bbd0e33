package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"multichat/engine/ops"
)

func (a *app) promptCommand() *cobra.Command {
	return a.reports(bind(a, "prompt", "Print the instruction to paste into a chat", func(ctx context.Context, in ops.PromptRequest) error {
		in.Piped = !a.json && !isTerminal(a.out)
		return show(ctx, a, ops.GetPrompt, in, func(p ops.Prompt) { a.say("%s", strings.TrimSpace(p.Prompt)) })
	}))
}
