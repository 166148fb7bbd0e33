package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"multichat/engine/config"
	"multichat/engine/plain"
	"multichat/remote"
	"multichat/remote/llm"
)

const noBackends = "No backends yet. multichat backend add looks for servers on this machine."

func (a *app) backendCommand() *cobra.Command {
	return parent("backend", "Manage the model servers that rooms use",
		a.backendAddCommand(), a.backendEditCommand(),
		a.reports(&cobra.Command{Use: "list", Short: "List the backends", Args: cobra.NoArgs, RunE: a.run(a.listBackends)}),
		a.reports(bind(a, "models [BACKEND]", "Ask the backends for their models", a.listModels)),
		a.backendStatusCommand(), a.backendStartCommand(), a.backendStopCommand(), a.backendSuperviseCommand(),
		a.backendKeyCommand(),
		a.backendRemoveCommand(),
	)
}

func (a *app) listBackends(context.Context, *remote.Home, []string) error {
	backends := slices.Clone(a.home.Backends.List())
	for i, backend := range backends {
		backends[i] = backend.Masked()
		backends[i].Parallel, backends[i].Timeout = backend.Turns(), config.Seconds(backend.Patience().Seconds())
	}
	return a.report(backends, func() {
		if len(backends) == 0 {
			a.say(noBackends)
			return
		}
		rows := [][]string{{"NAME", "KIND", "URL", "KEY", "PARALLEL", "TIMEOUT"}}
		for _, backend := range backends {
			rows = append(rows, []string{backend.Name, string(backend.Kind), backend.URL, llm.KeySource(backend), strconv.Itoa(backend.Parallel), plain.Duration(backend.Patience())})
		}
		a.table(rows)
		for _, backend := range backends {
			if sent := llm.Extras(backend); sent != "" {
				a.say("%s sends %s", backend.Name, plain.Line(sent))
			}
		}
	})
}

func (a *app) listModels(ctx context.Context, in remote.InBackend) error {
	found, err := remote.ListModels.Run(ctx, a.home.Home, in)
	if err != nil && in.Backend != "" {
		return err
	}
	return cmp.Or(a.report(found.Models, func() {
		if len(a.home.Settings().Backends) == 0 {
			a.say(noBackends)
		}
		if len(a.home.Settings().Backends) > 0 && len(found.Listed) == 0 && found.Failure == nil {
			fmt.Fprintln(a.errOut, "No model is listed. Load one on the server, or name yours: multichat backend edit BACKEND --model NAME")
		}
		for _, model := range found.Listed {
			a.say("%s", plain.Line(strings.TrimSpace(string(model.Name)+"  "+model.Title)))
		}
	}), found.Failure)
}

func (a *app) backendRemoveCommand() *cobra.Command {
	var deleteKey bool
	cmd := &cobra.Command{
		Use: "remove BACKEND", Short: "Remove a backend", Args: cobra.ExactArgs(1), ValidArgsFunction: a.completer("backend"),
		Long: "Remove a backend, and stop its server if MultiChat started it.\nThe chats that use it keep their history.",
		RunE: a.run(func(ctx context.Context, _ *remote.Home, args []string) error {
			backend, err := a.home.Backends.Find(args[0])
			if err == nil && deleteKey && backend.Keychain {
				err = a.home.Backends.DeleteKey(ctx, backend.Name)
			}
			if err == nil {
				err = a.home.Backends.Remove(ctx, backend.Name)
			}
			if err != nil {
				return err
			}
			return a.report(backend.Masked(), func() {
				a.say("Removed %s.", backend.Name)
				if backend.Keychain && !deleteKey {
					a.say("Its key stays in the keychain, under the service multichat.")
				}
			})
		}),
	}
	cmd.Flags().BoolVar(&deleteKey, "delete-key", false, "delete its key from the keychain too")
	return a.reports(cmd)
}
