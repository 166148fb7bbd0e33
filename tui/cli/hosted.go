package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"multichat/engine"
	"multichat/engine/plain"
	"multichat/engine/session"
	"multichat/engine/terminal"
)

// hosted runs a program, or else a shell, on a terminal of its own.
func (a *app) hosted(ctx context.Context, e *engine.Engine, options engine.SessionOptions, program []string, shellName string, detach bool) error {
	request := engine.HostRequest{Options: options, Program: program, Shell: shellName, Size: terminal.SizeOf(a.out)}
	if onTerminal := isTerminal(a.in) && isTerminal(a.out); !detach && !onTerminal {
		outcome, err := e.Host(ctx, request, terminal.Streams{In: a.in, Out: a.out, Err: a.errOut}, a.remark)
		a.remarkOnKills(outcome)
		return passOn(outcome.ExitCode(), err)
	}
	request.AwaitViewer = !detach
	started, err := e.StartDetached(ctx, request)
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
	viewer := e.Viewer(ctx, started.ID, false)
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

// hostCommand is the process of a detached session.
func (a *app) hostCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "host",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: a.runUnchecked(stoppable(func(ctx context.Context, e *engine.Engine, _ []string) error {
			return e.HostDetached(ctx, a.in, a.out)
		})),
	}
}
