package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"multichat/engine"
	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/remote/llm"
	"multichat/remote/restricted"
)

// app is what all commands share.
type app struct {
	defaults        []byte
	in, out, errOut *os.File

	home  string
	json  bool
	began bool // the command line has been accepted

	backends *llm.Backends // once a home is open
}

// An action is a command's work, in an open home.
type action func(ctx context.Context, e *engine.Engine, args []string) error

// run opens the home and checks the settings before it acts.
func (a *app) run(act action) func(*cobra.Command, []string) error {
	return a.runUnchecked(func(ctx context.Context, e *engine.Engine, args []string) error {
		if _, err := e.Settings.Load(); err != nil {
			return err
		}
		return act(ctx, e, args)
	})
}

// runUnchecked is run for a command that must work while a setting is wrong.
func (a *app) runUnchecked(act action) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		e, err := engine.Open(a.home, a.defaults)
		if err != nil {
			return err
		}
		if err := e.MendMerges(cmd.Context()); err != nil {
			fmt.Fprintf(a.errOut, "Warning: %s\n%s\n", plain.Text(err.Error()), fault.From(err).Hint)
		}
		restricted.Share(e)
		a.backends = llm.New(e.Settings)
		e.Rooms.Backends = a.backends
		return act(cmd.Context(), e, args)
	}
}

// stoppable lets an action tidy up after Ctrl-C or a signal, which end its
// context instead of the process.
func stoppable(act action) action {
	return func(ctx context.Context, e *engine.Engine, args []string) error {
		ctx, cancel := proc.Stopping(ctx)
		defer cancel()
		return act(ctx, e, args)
	}
}

// changing is for an action that changes state: due chores start after it.
func changing(act action) action {
	return func(ctx context.Context, e *engine.Engine, args []string) error {
		defer e.StartChores()
		return act(ctx, e, args)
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

// completeSessions offers the live slots and the latest finished sessions.
func (a *app) completeSessions(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	var names []string
	if e, err := engine.Open(a.home, a.defaults); err == nil {
		status, _ := e.Status(cmd.Context())
		for _, view := range status.Sessions {
			names = append(names, cobra.CompletionWithDesc(view.Slot.String(), plain.Clip(view.ProjectName+": "+view.Task, 60)))
		}
		history, _ := e.History(cmd.Context(), e.Settings.Current().HistoryLimit)
		for _, entry := range history {
			names = append(names, cobra.CompletionWithDesc(string(entry.ID), plain.Clip(entry.ProjectName+": "+entry.Task, 60)))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
