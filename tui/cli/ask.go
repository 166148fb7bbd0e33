package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"multichat/engine/fault"
	"multichat/engine/ops"
)

func (a *app) askCommand() *cobra.Command {
	cmd := bind(a, "ask [TEXT]", "Put one question to one or several models", a.ask)
	cmd.Long = cmd.Short + `, and print the answers as they come.

Standard output has only the answers. With several models, each is headed by
its model. A model is BACKEND/MODEL, and is remembered for the next time.
The exchange is kept as a room. Ctrl-C stops it, and keeps the text so far.

` + pipedHelp + `
With no TEXT, what is piped in is the question.`
	cmd.Example = `  multichat ask "Is this lock fair?" --model local/qwen --file lock.go
  git diff | multichat ask "Review this" --model local/qwen,local/gemma
  multichat ask --continue "And on Windows?"`
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if len(args) > 1 {
			return errors.New("ask takes one TEXT: put the question in quotes, and --file before each file")
		}
		return nil
	}
	return a.takesPipe(a.reports(cmd))
}

func (a *app) ask(ctx context.Context, in ops.AskRequest) error {
	if err := a.readQuestion(&in); err != nil {
		return err
	}
	printer := &askPrinter{app: a}
	in.Asker = printer
	asked, err := ops.Ask.Run(ctx, a.home.Home, in)
	if printer.end(); err != nil {
		return err
	}
	if err := a.report(asked, func() { printer.finish(asked.Inquiry) }); printer.unread {
		return nil // as after "| head": the reader has had all that it wants
	} else if err := cmp.Or(err, printer.failed, asked.Err()); err != nil {
		return err
	}
	if !a.json && !in.Continue && in.Room == "" {
		a.note(`Kept as the room %s. To go on: multichat ask --continue "..."`, asked.Name)
	}
	return nil
}

// readQuestion takes piped input for the question if there is no other, and else for an attachment.
func (a *app) readQuestion(in *ops.AskRequest) error {
	if in.Text != "" || len(in.Files) > 0 || in.Diff != nil || a.inputTaken {
		return a.attachPiped(&in.Attaching)
	}
	if a.noStdin || !a.isPiped() {
		return fault.Invalid("PROMPT_EMPTY", "there is no question").Next(`Give it as in: multichat ask "Is this lock fair?", or pipe it in.`)
	}
	in.Stdin, in.Piped = a.in, true
	return nil
}
