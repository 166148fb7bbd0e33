package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"multichat/engine/fault"
	"multichat/engine/ops"
)

func (a *app) sendCommand() *cobra.Command {
	var all bool
	var in ops.TellRequest
	var words []string
	cmd := a.bindTo(&in, "send [SESSION] [TEXT]", "Give an agent a prompt, or answer its question", func(ctx context.Context) error {
		if len(in.Keys) > 0 && len(words) > 1 { // the keys after the first need no flag of their own
			in.Text, in.Keys = "", append(in.Keys, words[1:]...)
		}
		if !all {
			return a.perform(ctx, ops.Tell.Operation, &in)
		}
		return a.perform(ctx, ops.TellAll.Operation, &ops.TellAllRequest{Text: in.Text, Wait: in.Wait, Timeout: in.Timeout})
	})
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch words = args; {
		case all && (len(in.Keys) > 0 || in.Question != "" || in.Clear):
			return fault.Invalid("USAGE", "--all sends only a prompt").Next("Name one SESSION for keys, or for --clear.")
		case all && len(args) == 1:
			return run(cmd, []string{"", args[0]})
		case all:
			return fault.Invalid("USAGE", "--all takes one TEXT, and no SESSION").Next("Put quotes around a text of several words.")
		case len(args) == 0 || len(args) == 1 && len(in.Keys) == 0 && !in.Clear:
			return fault.Invalid("USAGE", "send needs a SESSION, and a TEXT or --key").Next("Run: multichat send --help")
		case len(args) > 2 && len(in.Keys) == 0:
			return fault.Invalid("USAGE", "send takes one TEXT, and %d words were given", len(args)-1).Next("Put quotes around them.")
		}
		return run(cmd, args[:min(len(args), 2)])
	}
	cmd.Use, cmd.Args = "send SESSION TEXT | SESSION --key NAME... | --all TEXT", cobra.ArbitraryArgs
	cmd.Long = `Give an agent a prompt, or answer its question, without attaching.

A TEXT of many lines arrives as one prompt, and - reads it from standard input.
For a busy agent it is queued. At a question, or under a half-typed line, it is
refused with exit code 3.`
	cmd.Example = `  multichat send CHAT-2 "Now add a test" --wait
  multichat send "fix login" --key down enter
  multichat send --all - < review.md`
	cmd.Flags().BoolVar(&all, "all", false, "send to every agent, and report for each session")
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return fmt.Errorf("%w. Put -- before a TEXT that begins with a hyphen", err)
	})
	return a.reports(cmd)
}
