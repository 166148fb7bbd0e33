package cli

import (
	"context"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/spf13/cobra"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/remote"
	"multichat/remote/llm"
)

func (a *app) backendAddCommand() *cobra.Command {
	var backend config.Backend
	cmd := &cobra.Command{
		Use:   "add [NAME URL]",
		Short: "Add a backend; with no name, look for servers on this machine",
		Example: `  multichat backend add
  multichat backend add local http://127.0.0.1:8080/v1
  multichat backend add hosted https://api.example.com/v1 --key-env HOSTED_KEY
  multichat backend add agents http://127.0.0.1:3080 --kind librechat-compat
  multichat backend add qwen http://127.0.0.1:8081/v1 --start 'llama-server -m qwen.gguf --port 8081' --start-folder ~/models`,
		Args:              cobra.MaximumNArgs(2),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.run(func(ctx context.Context, _ *remote.Home, args []string) error {
			if len(args) == 0 && reflect.DeepEqual(backend, config.Backend{Kind: config.OpenAI}) {
				return a.offerBackends(ctx)
			}
			if backend.Name = optional(args); len(args) == 2 {
				backend.URL = args[1]
			}
			if backend.Name == "" || backend.URL == "" {
				return fault.Invalid("USAGE", "a backend needs a name and an address").Next("For example: multichat backend add local http://127.0.0.1:8080/v1")
			}
			if folder := backend.StartFolder; folder != "" && !strings.HasPrefix(folder, "~") {
				backend.StartFolder, _ = filepath.Abs(folder) // Add refuses what is still not absolute
			}
			if err := a.home.Backends.Add(ctx, backend); err != nil {
				return err
			}
			return a.report(backend.Masked(), func() {
				if backend.Managed() {
					a.say("Added %s. It starts when a chat needs it, or now with: multichat backend start %[1]s", backend.Name)
				} else {
					a.say("Added %s. See its models with: multichat backend models %[1]s", backend.Name)
				}
			})
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&backend.URL, "url", "", "the server's `URL`")
	flags.StringVar((*string)(&backend.Kind), "kind", string(config.OpenAI), "the `KIND` of API that it speaks: openai, librechat-compat or librechat-native")
	flags.StringVar(&backend.KeyEnv, "key-env", "", "take its key from the variable `NAME`")
	flags.IntVar(&backend.Parallel, "parallel", 0, "run at most `N` turns on it at once (default 4)")
	flags.Float64Var((*float64)(&backend.Timeout), "timeout-seconds", 0, "give up on a request after `N` seconds (default 900)")
	flags.BoolVar(&backend.DeveloperRole, "developer-role", false, "send a chat's prompt apart from the room's, in the developer role")
	flags.StringVar(&backend.Start.Line, "start", "", "start it with `COMMAND` when it is needed and does not answer")
	flags.StringVar(&backend.StartFolder, "start-folder", "", "run that command in `DIR` (default your home folder)")
	flags.Float64Var((*float64)(&backend.StartTimeout), "start-timeout-seconds", 0, "wait `N` seconds for it to get ready (default 600)")
	return a.reports(cmd)
}

func (a *app) offerBackends(ctx context.Context) error {
	offers := a.home.Backends.Discover(ctx)
	if a.json {
		return a.report(offers, nil)
	}
	if len(offers) == 0 {
		a.say("No new model server answers on the usual ports of llama-server, Ollama,\nLM Studio or LibreChat. Start one, or name yours: multichat backend add NAME URL")
	}
	for _, offer := range offers {
		if err := a.offerBackend(ctx, offer); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) offerBackend(ctx context.Context, offer llm.Offer) error {
	a.say("Found a server at %s: %s.", offer.URL, offer.Summary())
	for _, model := range offer.Models {
		a.say("  %s", plain.Line(string(model)))
	}
	switch {
	case !isTerminal(a.in):
		a.say("To use it: multichat backend add %s %s --kind %s", offer.Name, offer.URL, offer.Kind)
	case a.confirm("Add it as "+offer.Name+"?", "") != nil:
		return nil
	default:
		if err := a.home.Backends.Add(ctx, offer.Backend); err != nil {
			return err
		}
		a.say("Added %s.", offer.Name)
	}
	if offer.NeedsKey {
		a.say("To save its key: multichat backend key %s", offer.Name)
	}
	return nil
}
