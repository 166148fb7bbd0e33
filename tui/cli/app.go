package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"multichat/engine/fault"
	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/remote"
)

// app is what all commands share.
type app struct {
	defaults        []byte
	in, out, errOut *os.File

	dir         string // of the home
	json        bool
	anySettings bool // the command works while a setting is wrong
	began       bool // the command line has been accepted
	noStdin     bool // standard input is not to be read
	inputTaken  bool // a "-" has claimed it

	home *remote.Home // once it is open
}

// An action is a command's work, in an open home.
type action func(ctx context.Context, h *remote.Home, args []string) error

// run opens the home and checks the settings before it acts.
func (a *app) run(act action) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) (err error) {
		if a.home, err = remote.Open(a.dir, a.defaults); err != nil {
			return err
		}
		if err := a.home.MendMerges(cmd.Context()); err != nil {
			fmt.Fprintf(a.errOut, "Warning: %s\n%s\n", plain.Text(err.Error()), fault.From(err).Hint)
		}
		if !a.anySettings {
			if err := a.home.CheckSettings(); err != nil {
				return err
			}
		}
		return act(cmd.Context(), a.home, args)
	}
}

// runUnchecked is run for a command that must work while a setting is wrong.
func (a *app) runUnchecked(act action) func(*cobra.Command, []string) error {
	return a.unchecked(&cobra.Command{RunE: a.run(act)}).RunE
}

// unchecked makes a command one of those.
func (a *app) unchecked(cmd *cobra.Command) *cobra.Command {
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		a.anySettings = true
		return run(cmd, args)
	}
	return cmd
}

func (a *app) streams() ops.Streams { return ops.Streams{In: a.in, Out: a.out, Err: a.errOut} }

// stoppable lets an action tidy up after Ctrl-C or a signal, which end its
// context instead of the process.
func stoppable(act action) action {
	return func(ctx context.Context, h *remote.Home, args []string) error {
		ctx, cancel := proc.Stopping(ctx)
		defer cancel()
		return act(ctx, h, args)
	}
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// confirm asks before something that is hard to take back. Only a person can
// answer, so a script must have passed --yes.
func (a *app) confirm(question, warning string) error {
	if !isTerminal(a.in) {
		return fault.Invalid("CONFIRMATION_REQUIRED", "%s %s", question, warning).Next("Pass --yes to go ahead.")
	}
	fmt.Fprintf(a.errOut, "%s [y/N] ", strings.TrimSpace(plain.Text(warning)+"\n"+plain.Line(question)))
	answer, _ := bufio.NewReader(a.in).ReadString('\n')
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer == "y" || answer == "yes" {
		return nil
	}
	fmt.Fprintln(a.errOut, "Nothing was changed.")
	return exitCode(1)
}

// optional is the argument that may have been left out.
func optional(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}

// passOn ends a wrapper as its program ended.
func passOn(code int, err error) error {
	if err != nil || code == 0 {
		return err
	}
	return exitCode(code)
}

// wrapped is passOn for a program that shared this process's terminal.
func wrapped(code int, err error) error {
	if err == nil {
		proc.FollowCtrlC(code)
	}
	return passOn(code, err)
}
