package cli

import (
	"context"

	"github.com/spf13/cobra"

	"multichat/engine/ops"
)

func (a *app) roomRegenerateCommand() *cobra.Command {
	return replacer(a, ops.Regenerate, "regenerate ROOM [CHAT]", "Ask the last prompt again, for a new answer",
		func(in *ops.RegenerateRequest) *ops.Replacing { return &in.Replacing })
}

func (a *app) roomEditPromptCommand() *cobra.Command {
	return replacer(a, ops.EditPrompt, "edit-prompt ROOM TEXT", "Replace the last prompt, and ask again",
		func(in *ops.EditPromptRequest) *ops.Replacing { return &in.Replacing })
}

func replacer[Request any](a *app, op ops.Op[Request, ops.Sent], use, short string, replacing func(*Request) *ops.Replacing) *cobra.Command {
	cmd := bind(a, use, short, func(ctx context.Context, in Request) error {
		var end func()
		replacing(&in).Progress, end = a.waitingForChats()
		sent, err := op.Run(ctx, a.home.Home, in)
		end()
		return a.reportSent(sent, err)
	})
	cmd.Long = short + `.

With no chat named, that is your latest prompt, in each active chat that has had
none since. Once the new answer is there, the model no longer sees the old turn.
It stays in room show and room export, marked as replaced.`
	return a.reports(cmd)
}
