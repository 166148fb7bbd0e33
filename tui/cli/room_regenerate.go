package cli

import (
	"context"

	"github.com/spf13/cobra"

	"multichat/engine/ops"
)

const replacingHelp = `.

With no chat named, that is your latest prompt, in each active chat that has had
none since. Once the new answer is there, the model no longer sees the old turn.
It stays in room show and room export, marked as replaced.`

func (a *app) roomRegenerateCommand() *cobra.Command {
	cmd := bind(a, "regenerate ROOM [CHAT]", "Ask the last prompt again, for a new answer", func(ctx context.Context, in ops.RegenerateRequest) error {
		var end func()
		in.Progress, end = a.waitingForChats()
		sent, err := ops.Regenerate.Run(ctx, a.home.Home, in)
		end()
		a.noteKept(sent)
		return a.reportSent(sent, err)
	})
	cmd.Long = cmd.Short + replacingHelp
	return a.reports(cmd)
}

func (a *app) roomEditPromptCommand() *cobra.Command {
	cmd := bind(a, "edit-prompt ROOM TEXT", "Replace the last prompt, and ask again", func(ctx context.Context, in ops.EditPromptRequest) error {
		if err := a.attachPiped(&in.Attaching); err != nil {
			return err
		}
		var end func()
		in.Progress, end = a.waitingForChats()
		sent, err := ops.EditPrompt.Run(ctx, a.home.Home, in)
		if end(); len(in.Files) > 0 || in.Diff != nil {
			a.noteAttached(sent.Attachments)
		} else {
			a.noteKept(sent)
		}
		return a.reportSent(sent, err)
	})
	cmd.Long = cmd.Short + replacingHelp + "\n\nNew attachments take the place of the old ones.\n" + pipedHelp
	return a.takesPipe(a.reports(cmd))
}

func (a *app) noteKept(sent ops.Sent) {
	for _, attachment := range sent.Attachments {
		a.note("Kept %s, as it was when it was attached.", attachment)
	}
}
