package cli

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"multichat/engine"
	"multichat/engine/config"
	"multichat/engine/plain"
	"multichat/remote/llm"
)

const noBackends = "No backends yet. multichat backend add looks for servers on this machine."

func (a *app) backendCommand() *cobra.Command {
	return parent("backend", "Manage the model servers that rooms use",
		a.backendAddCommand(),
		a.reports(&cobra.Command{Use: "list", Short: "List the backends", Args: cobra.NoArgs, RunE: a.run(a.listBackends)}),
		a.reports(&cobra.Command{
			Use: "models [BACKEND]", Short: "Ask the backends for their models", Args: cobra.MaximumNArgs(1),
			ValidArgsFunction: a.completeBackends, RunE: a.run(a.listModels),
		}),
		a.backendStatusCommand(), a.backendStartCommand(), a.backendStopCommand(), a.backendSuperviseCommand(),
		a.backendKeyCommand(),
		a.backendRemoveCommand(),
	)
}

func (a *app) completeBackends(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	var names []string
	if e, err := engine.Open(a.home, a.defaults); err == nil {
		for _, backend := range e.Settings.Current().Backends {
			names = append(names, backend.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func (a *app) listBackends(context.Context, *engine.Engine, []string) error {
	backends := slices.Clone(a.backends.List())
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
	})
}

// chosenBackends is the backend that is named, or else all of them.
func (a *app) chosenBackends(args []string) ([]config.Backend, error) {
	if len(args) == 0 {
		return a.backends.List(), nil
	}
	backend, err := a.backends.Find(args[0])
	return []config.Backend{backend}, err
}

func (a *app) listModels(ctx context.Context, _ *engine.Engine, args []string) error {
	backends, err := a.chosenBackends(args)
	if err != nil {
		return err
	}
	listed, failure := a.backends.Catalogue(ctx, backends...)
	if failure != nil && len(args) > 0 {
		return failure
	}
	err = a.report(llm.Names(listed), func() {
		if len(backends) == 0 {
			a.say(noBackends)
		}
		for _, model := range listed {
			a.say("%s", plain.Line(strings.TrimSpace(string(model.Name)+"  "+model.Title)))
		}
	})
	return cmp.Or(err, failure)
}

func (a *app) backendRemoveCommand() *cobra.Command {
	var deleteKey bool
	cmd := &cobra.Command{
		Use: "remove BACKEND", Short: "Remove a backend", Args: cobra.ExactArgs(1), ValidArgsFunction: a.completeBackends,
		Long: "Remove a backend, and stop its server if MultiChat started it.\nThe chats that use it keep their history.",
		RunE: a.run(func(ctx context.Context, _ *engine.Engine, args []string) error {
			backend, err := a.backends.Find(args[0])
			if err == nil && deleteKey && backend.Keychain {
				err = a.backends.DeleteKey(ctx, backend.Name)
			}
			if err == nil {
				err = a.backends.Remove(ctx, backend.Name)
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
