package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"multichat/engine/plain"
	"multichat/remote"
	"multichat/remote/llm"
)

func (a *app) backendStatusCommand() *cobra.Command {
	var diagnostics bool
	cmd := bind(a, "status [BACKEND]", "Check the backends' health, keys and models", func(ctx context.Context, in remote.InBackend) error {
		return show(ctx, a, remote.GetBackendStatus, in, func(statuses []llm.Status) {
			if diagnostics {
				fmt.Fprint(a.out, a.home.Backends.Diagnostics(version(), statuses))
			} else {
				a.printStatuses(statuses)
			}
		})
	})
	cmd.Flags().BoolVar(&diagnostics, "diagnostics", false, "print a report to share, with no key, prompt or path in it")
	a.reports(cmd).MarkFlagsMutuallyExclusive("diagnostics", "json")
	return cmd
}

func (a *app) printStatuses(statuses []llm.Status) {
	if len(statuses) == 0 {
		a.say(noBackends)
		return
	}
	rows := [][]string{{"NAME", "KIND", "STATE", "DETAIL"}}
	for _, status := range statuses {
		rows = append(rows, []string{status.Backend, string(status.Kind), string(status.State), status.Summary()})
	}
	a.table(rows)
	for _, status := range statuses {
		if status.Problem != nil {
			a.say("\n%s\n%s", status.Problem.Message, status.Problem.Hint)
		}
		if status.Log != "" && (status.Problem != nil || len(statuses) == 1) {
			a.say("Log: %s", status.Log)
		}
	}
}

func (a *app) backendStartCommand() *cobra.Command {
	return a.reports(&cobra.Command{
		Use: "start BACKEND", Short: "Start a backend's server if need be, and wait until it is ready", Args: cobra.ExactArgs(1), ValidArgsFunction: a.completer("backend"),
		RunE: a.run(func(ctx context.Context, _ *remote.Home, args []string) error {
			backend, err := a.home.Backends.Find(args[0])
			if err != nil {
				return err
			}
			p := a.progress("Looking for " + backend.Name)
			launched, err := a.home.Backends.Start(ctx, backend.Name, func(progress llm.Progress) { p.set("%s", startingLine(backend.Name, progress)) })
			if p.end(); err != nil {
				return err
			}
			result := struct {
				llm.Status
				Launched bool `json:"launched"`
			}{a.home.Backends.StatusOf(ctx, backend), launched}
			return a.report(result, func() {
				if launched {
					a.say("%s is ready: %s.", backend.Name, result.Summary())
				} else {
					a.say("%s is already running: %s.", backend.Name, result.Summary())
				}
				if result.Problem != nil {
					a.say("%s\n%s", result.Problem.Message, result.Problem.Hint)
				}
			})
		}),
	})
}

func startingLine(name string, progress llm.Progress) string {
	stage := "starting"
	if progress.Loading {
		stage = "loading"
	}
	return plain.Clip(fmt.Sprintf("%s is %s (%s)  %s", name, stage, plain.Duration(progress.Waited), progress.Line), 76)
}

func (a *app) backendStopCommand() *cobra.Command {
	return a.reports(&cobra.Command{
		Use: "stop BACKEND", Short: "Stop a backend's server, if MultiChat started it", Args: cobra.ExactArgs(1), ValidArgsFunction: a.completer("backend"),
		RunE: a.runUnchecked(func(ctx context.Context, _ *remote.Home, args []string) error {
			stopped, err := a.home.Backends.Stop(ctx, args[0])
			if err != nil {
				return err
			}
			result := struct {
				Backend string `json:"backend"`
				Stopped bool   `json:"stopped"`
			}{args[0], stopped}
			return a.report(result, func() {
				if stopped {
					a.say("Stopped %s.", args[0])
				} else {
					a.say("%s is not running.", args[0])
				}
			})
		}),
	})
}

func (a *app) backendSuperviseCommand() *cobra.Command {
	return &cobra.Command{
		Use: "supervise BACKEND", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: a.run(stoppable(func(ctx context.Context, _ *remote.Home, args []string) error {
			return a.home.Backends.Supervise(ctx, args[0], a.out)
		})),
	}
}
