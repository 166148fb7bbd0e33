package cli

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/term"

	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/session"
	"multichat/engine/terminal"
)

// onTerminal runs a program, or else a shell, on a terminal of its own.
func (a *app) onTerminal(ctx context.Context, in ops.StartRequest, detach bool) error {
	in.Size.Columns, in.Size.Rows, _ = term.GetSize(int(a.out.Fd()))
	in.Progress = a.steps()
	defer in.Progress("")
	if attended := isTerminal(a.in) && isTerminal(a.out); !detach && !attended {
		outcome, err := a.home.RunBetween(ctx, in, a.streams())
		a.remarkOnKills(outcome)
		return passOn(outcome.ExitCode(), err)
	}
	in.AwaitViewer = !detach
	started, err := ops.StartSession.Run(ctx, a.home.Home, in)
	if err != nil {
		return err
	}
	if !a.json {
		for _, note := range started.Notes {
			a.remark(note)
		}
	}
	if detach {
		return a.report(started, func() {
			if a.say("%s", started.Slot); isTerminal(a.errOut) {
				a.remark(fmt.Sprintf("Running in %s\nAttach with: multichat attach %s", started.Workspace, started.Slot))
			}
		})
	}
	a.remark(fmt.Sprintf("[%s] %s | port %d | Ctrl-] detaches", started.Slot, started.Workspace, started.Port))
	viewer, err := a.home.Attach(ctx, ops.In(started.ID), false, a.streams())
	if err != nil {
		return err
	}
	viewer.Starts = true
	err = viewer.Run()
	outcome := viewer.Outcome()
	if outcome.End.Reason == session.Exited {
		a.remarkOnKills(outcome)
	} else if err == nil || errors.Is(err, context.Canceled) {
		return a.concludeViewing(outcome, outcome.ExitCode(), err)
	}
	return passOn(outcome.ExitCode(), err)
}

func (a *app) remarkOnKills(outcome terminal.Outcome) {
	if report := outcome.End.Killed.Report(); report != "" {
		a.remark("multichat: " + report)
	}
}

// remark is a word to the user beside a program's output.
func (a *app) remark(text string) { fmt.Fprintln(a.errOut, plain.Text(text)) }
