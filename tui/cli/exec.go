package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"multichat/engine/fault"
	"multichat/engine/ops"
)

func (a *app) execCommand() *cobra.Command {
	cmd := bind(a, "exec SESSION [--detach] [-- PROGRAM ARGS...]", "Run a program, or open a shell, beside what a session runs", func(ctx context.Context, in ops.ExecRequest) error {
		switch {
		case in.Detach:
			return show(ctx, a, ops.StartJob, in, func(job ops.JobReport) {
				if a.say("%s", job.Job); isTerminal(a.errOut) && !job.Over() {
					a.remark(fmt.Sprintf("It ends with the session, or by: multichat job stop %s %d", in.Session, job.Number))
				}
			})
		case a.json:
			return fault.Invalid("USAGE", "--json goes with --detach").Next("Without it, the output is the program's own.")
		}
		return wrapped(a.home.Exec(ctx, in, a.streams()))
	})
	cmd.Long = `Run a program beside whatever a session runs, in its workspace and with its
variables, port and locks. It takes no second slot, and exits with the program's
code. With no PROGRAM it opens your shell.

A finished session that has a worktree borrows a slot for as long as it runs.`
	cmd.Example = `  multichat exec 2 -- npm test
  multichat exec 2 --detach -- npm run dev
  multichat exec 2`
	cmd.DisableFlagsInUseLine = true
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return fmt.Errorf("%w; a program and its flags go after --", err)
	})
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 || cmd.ArgsLenAtDash() == 0 || len(args) > 1 && cmd.ArgsLenAtDash() != 1 {
			return errors.New("give one session, then --, then the program (PowerShell may need '--' in quotes)")
		}
		return nil
	}
	return a.reports(cmd)
}
