package cli

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/remote"
	"multichat/remote/commander"
)

// Whatever switches it Off, or tells how it stands, works while a setting is wrong.
func (a *app) remoteCommand() *cobra.Command {
	simple := func(use, short string, run func(*cobra.Command, []string) error) *cobra.Command {
		return a.reports(&cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: run})
	}
	return parent("remote", "Let a cloud chat run commands here through Desktop Commander, or stop it",
		append([]*cobra.Command{
			a.remoteOnCommand(),
			simple("off", "Stop Desktop Commander and all that it started", a.runUnchecked(a.remoteOff)),
			simple("status", "Show whether remote access is On, and if not, why", a.runUnchecked(a.remoteStatus)),
			simple("harden", "Make Desktop Commander private, quiet, and limited to your projects", a.run(a.remoteHarden)),
			a.emergencyStopCommand(),
		}, a.remoteProcesses()...)...)
}

func (a *app) remoteOnCommand() *cobra.Command {
	var wait ops.Seconds
	cmd := &cobra.Command{
		Use:   "on",
		Short: "Harden Desktop Commander and keep it connected",
		Long: `Harden Desktop Commander and keep it connected.

While it is On, a chat signed in to your Desktop Commander account can run any
command on this machine. It stays On after this command returns, until
"multichat remote off", a screen lock, the idle limit or a reboot.`,
		Args: cobra.NoArgs,
		RunE: a.run(func(ctx context.Context, h *remote.Home, _ []string) error {
			access := h.Access
			hold, err := access.On(ctx)
			if err != nil {
				return err
			}
			hold.Release()
			if hold != nil && wait > 0 && isTerminal(a.errOut) {
				fmt.Fprintln(a.errOut, "Starting Desktop Commander, which is downloaded on first use. Ctrl-C leaves it On.")
			}
			status, err := access.Await(ctx, wait.Duration())
			if err != nil {
				return err
			}
			return a.report(status, func() { a.sayRemote(status) })
		}),
	}
	if isTerminal(a.out) {
		wait = 120
	}
	cmd.Flags().Var(&wait, "wait", "wait up to `DURATION` for it to come online, ask for a sign-in or fail")
	return a.reports(cmd)
}

func (a *app) remoteStatus(ctx context.Context, h *remote.Home, _ []string) error {
	status, err := h.Access.Status(ctx)
	if err != nil {
		return err
	}
	return a.report(status, func() { a.sayRemote(status) })
}

func (a *app) remoteOff(ctx context.Context, h *remote.Home, _ []string) error {
	defer h.StartChores()
	status, wasOn, err := h.Access.Off(ctx)
	if err != nil {
		return err
	}
	if !wasOn {
		status.Ended = status.Ended[:0]
	}
	return a.report(status, func() { a.sayRemote(status) })
}

func (a *app) sayRemote(status commander.Status) {
	switch {
	case status.On && status.Detail != "":
		a.say("%s: remote access is On; %s.", status.State, status.Detail)
	case status.On:
		a.say("%s: remote access is On.", status.State)
	case status.Detail != "":
		a.say("%s: remote access is Off: %s (%s ago).", status.State, status.Detail, plain.Duration(time.Since(status.Since)))
	default:
		a.say("%s: remote access is Off.", status.State)
	}
	if status.SignIn != nil {
		a.say("Sign in at: %s\nThe code there must be: %s", status.SignIn.URL, status.SignIn.Code)
	}
	if status.On {
		a.say("Desktop Commander %s, as %s, for %s. To stop it: multichat remote off", status.Version, status.As(), plain.Duration(time.Since(status.Since)))
	} else if len(status.Ended) > 0 {
		a.say("That ended %s. Worktrees are kept.", commander.Names(status.Ended))
	}
	a.sayWarnings(status.Warnings)
}

func (a *app) remoteHarden(ctx context.Context, h *remote.Home, _ []string) error {
	hardened, err := h.Access.Harden(ctx)
	if err != nil {
		return err
	}
	return a.report(hardened, func() {
		if hardened.Changed {
			a.say("Updated %s.", hardened.File)
		} else {
			a.say("%s needed no change.", hardened.File)
		}
		a.say("Desktop Commander's state is private, its telemetry is off, and its file tools may reach:")
		for _, folder := range hardened.Allowed {
			a.say("  %s", plain.Line(folder))
		}
		a.say("This is a guardrail and no sandbox: the commands that a chat runs are not limited to these.")
	})
}

func (a *app) emergencyStopCommand() *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "emergency-stop",
		Short: "Kill Desktop Commander, revoke this device, and remove its authorization and history",
		Args:  cobra.NoArgs,
		RunE: a.runUnchecked(func(ctx context.Context, h *remote.Home, _ []string) error {
			steps, err := h.Access.EmergencyStop(ctx, dryRun, func(step commander.Step) {
				if !a.json {
					a.sayStep(step)
				}
			})
			result := struct {
				DryRun bool             `json:"dryRun"`
				Steps  []commander.Step `json:"steps"`
			}{dryRun, steps}
			if printErr := a.report(result, func() {
				if dryRun {
					a.say("This was a dry run. Nothing was changed.")
				}
			}); err == nil {
				return printErr
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "say what would be done, and change nothing")
	return a.reports(cmd)
}

func (a *app) sayStep(step commander.Step) {
	a.say("%-8s %s: %s", step.Outcome, step.Title(), plain.Line(step.Detail))
}

// sayWarnings keeps each to one line, since another account may have had a say in it.
func (a *app) sayWarnings(warnings []string) {
	for _, warning := range warnings {
		a.say("Warning: %s", plain.Line(warning))
	}
}

// remoteProcesses are what the switch starts in the background.
func (a *app) remoteProcesses() []*cobra.Command {
	hidden := func(use string, run func(*cobra.Command, []string) error) *cobra.Command {
		return &cobra.Command{Use: use, Hidden: true, Args: cobra.NoArgs, RunE: run}
	}
	return []*cobra.Command{
		hidden("supervise", a.runUnchecked(stoppable(func(ctx context.Context, h *remote.Home, _ []string) error {
			return h.Access.Supervise(ctx, a.in, a.out)
		}))),
		hidden("stop-everything", a.runUnchecked(stoppable(func(ctx context.Context, h *remote.Home, _ []string) error {
			h.Access.StopEverything(ctx, a.out)
			return nil
		}))),
		hidden("guard", func(cmd *cobra.Command, _ []string) error {
			home, err := os.UserHomeDir()
			if err != nil {
				return err
			}
			ctx, cancel := proc.Stopping(cmd.Context())
			defer cancel()
			return commander.Guard{Home: home, Runtime: commander.Npx}.Serve(ctx, a.in, a.out)
		}),
	}
}
