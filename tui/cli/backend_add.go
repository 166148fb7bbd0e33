package cli

import (
	"context"
	"os"
	"reflect"
	"strings"

	"github.com/spf13/cobra"

	"multichat/engine/config"
	"multichat/engine/plain"
	"multichat/remote"
	"multichat/remote/llm"
)

func (a *app) backendAddCommand() *cobra.Command {
	var flags backendFlags
	cmd := &cobra.Command{
		Use:   "add [NAME [URL]]",
		Short: "Add a backend; with no name, look for servers on this machine",
		Long:  "Add a backend; with no name, look for servers on this machine.\nThese have their usual address and key variable: " + strings.Join(llm.UsualNames(), ", ") + ". Only azure needs its URL.",
		Example: `  multichat backend add
  multichat backend add openrouter
  multichat backend add local http://127.0.0.1:8080/v1 --param temperature=0.2
  multichat backend add hosted https://api.example.com/v1 --key-env HOSTED_KEY
  multichat backend add agents http://127.0.0.1:3080 --kind librechat-compat
  multichat backend add qwen http://127.0.0.1:8081/v1 --start 'llama-server -m qwen.gguf --port 8081' --start-folder ~/models`,
		Args: cobra.MaximumNArgs(2),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return llm.UsualNames(), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: a.run(func(ctx context.Context, _ *remote.Home, args []string) error {
			backend := config.Backend{Name: optional(args), Kind: config.OpenAI}
			if err := flags.apply(&backend); err != nil {
				return err
			}
			if len(args) == 0 && reflect.DeepEqual(backend, config.Backend{Kind: config.OpenAI}) {
				return a.offerBackends(ctx)
			}
			if len(args) == 2 {
				backend.URL = args[1]
			}
			backend, err := llm.Complete(backend)
			if err == nil {
				err = a.home.Backends.Add(ctx, backend)
			}
			if err != nil {
				return err
			}
			return a.report(backend.Masked(), func() { a.sayAdded(backend) })
		}),
	}
	flags.declare(cmd)
	return a.reports(cmd)
}

func (a *app) sayAdded(backend config.Backend) {
	if backend.Managed() {
		a.say("Added %s. It starts when a chat needs it, or now with: multichat backend start %[1]s", backend.Name)
	} else {
		a.say("Added %s. See its models with: multichat backend models %[1]s", backend.Name)
	}
	if backend.KeyEnv != "" && os.Getenv(backend.KeyEnv) == "" {
		a.say("Its key comes from %s, which is not set here. Set that, or save the key: multichat backend key %s", backend.KeyEnv, backend.Name)
	} else if backend.KeyEnv != "" {
		a.say("Its key comes from %s, which sessions do not get.", backend.KeyEnv)
	}
}

func (a *app) offerBackends(ctx context.Context) error {
	offers := a.home.Backends.Discover(ctx)
	if a.json {
		return a.report(offers, nil)
	}
	if len(offers) == 0 {
		a.say("No new model server answers on the usual ports of llama-server, Ollama,\nLM Studio or LibreChat. Start one, or name yours: multichat backend add NAME URL\nA hosted service needs only its name, as in: multichat backend add openai")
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
