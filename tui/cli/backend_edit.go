package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/remote"
)

// backendFlags are the settings of a backend, as add and edit take them.
type backendFlags struct {
	cmd   *cobra.Command
	typed config.Backend
	// These are parsed later, since a flag's own error would repeat a header's value.
	params, headers, unsetParams, unsetHeaders []string
}

func (f *backendFlags) declare(cmd *cobra.Command) {
	f.cmd = cmd
	flags, backend := cmd.Flags(), &f.typed
	flags.StringVar(&backend.URL, "url", "", "the server's `URL`")
	flags.StringVar((*string)(&backend.Kind), "kind", string(config.OpenAI), "the `KIND` of API that it speaks: openai, librechat-compat or librechat-native")
	flags.StringVar(&backend.KeyEnv, "key-env", "", "take its key from the variable `NAME`")
	flags.StringArrayVar(&f.params, "param", nil, "send `KEY=VALUE` with each request, such as temperature=0.2; may be repeated")
	flags.StringArrayVar(&f.headers, "header", nil, "send `'NAME: VALUE'` with each request, where $NAME is a variable; may be repeated")
	flags.StringSliceVar(&backend.Models, "model", nil, "list `NAME` in place of the server's own models; may be repeated")
	flags.IntVar(&backend.ContextTokens, "context-tokens", 0, "refuse a conversation of more than `N` tokens, which the server would cut")
	flags.IntVar(&backend.Parallel, "parallel", 0, "run at most `N` turns on it at once (default 4)")
	flags.Float64Var((*float64)(&backend.Timeout), "timeout-seconds", 0, "give up on a request after `N` seconds (default 900)")
	flags.BoolVar(&backend.DeveloperRole, "developer-role", false, "send a chat's prompt apart from the room's, in the developer role")
	flags.StringVar(&backend.Start.Line, "start", "", "start it with `COMMAND` when it is needed and does not answer")
	flags.StringVar(&backend.StartFolder, "start-folder", "", "run that command in `DIR` (default your home folder)")
	flags.Float64Var((*float64)(&backend.StartTimeout), "start-timeout-seconds", 0, "wait `N` seconds for it to get ready (default 600)")
}

// apply changes what the flags name, and nothing else.
func (f *backendFlags) apply(backend *config.Backend) error {
	typed := f.typed
	if folder := typed.StartFolder; folder != "" && !strings.HasPrefix(folder, "~") {
		typed.StartFolder, _ = filepath.Abs(folder) // what is still not absolute is refused
	}
	for flag, take := range map[string]func(){
		"url":                   func() { backend.URL = typed.URL },
		"kind":                  func() { backend.Kind = typed.Kind },
		"key-env":               func() { backend.KeyEnv = typed.KeyEnv },
		"model":                 func() { backend.Models = slices.DeleteFunc(typed.Models, func(name string) bool { return name == "" }) },
		"context-tokens":        func() { backend.ContextTokens = typed.ContextTokens },
		"parallel":              func() { backend.Parallel = typed.Parallel },
		"timeout-seconds":       func() { backend.Timeout = typed.Timeout },
		"developer-role":        func() { backend.DeveloperRole = typed.DeveloperRole },
		"start":                 func() { backend.Start = typed.Start },
		"start-folder":          func() { backend.StartFolder = typed.StartFolder },
		"start-timeout-seconds": func() { backend.StartTimeout = typed.StartTimeout },
	} {
		if f.cmd.Flags().Changed(flag) {
			take()
		}
	}
	if err := f.applyLists(backend); err != nil {
		return fault.Invalid("BACKEND_INVALID", "%w", err).Next("Mend that and try again. Nothing was saved.")
	}
	return nil
}

func (f *backendFlags) applyLists(backend *config.Backend) (err error) {
	backend.Params, backend.Headers = maps.Clone(backend.Params), maps.Clone(backend.Headers)
	for _, key := range f.unsetParams {
		if _, has := backend.Params[key]; !has {
			return fmt.Errorf("%s has no parameter %q", backend.Name, key)
		}
		delete(backend.Params, key)
	}
	for _, name := range f.unsetHeaders {
		if name, _, _ = strings.Cut(name, ":"); !backend.Headers.Remove(name) {
			return fmt.Errorf("%s has no header %q", backend.Name, name)
		}
	}
	for _, typed := range f.params {
		err = cmp.Or(err, backend.Params.Set(typed))
	}
	for _, typed := range f.headers {
		err = cmp.Or(err, backend.Headers.Set(typed))
	}
	return err
}

func (a *app) backendEditCommand() *cobra.Command {
	var flags backendFlags
	cmd := &cobra.Command{
		Use: "edit BACKEND", Short: "Change a backend, from the next turn on", Args: cobra.ExactArgs(1), ValidArgsFunction: a.completer("backend"),
		Long: "Change a backend, from the next turn on. What no flag names stays as it is.",
		Example: `  multichat backend edit openai --param reasoning_effort=low
  multichat backend edit gateway --header 'X-Team-Key: $TEAM_KEY' --unset-param seed`,
		RunE: a.run(func(ctx context.Context, _ *remote.Home, args []string) error {
			backend, err := a.home.Backends.Edit(ctx, args[0], flags.apply)
			if err != nil {
				return err
			}
			return a.report(backend.Masked(), func() { a.say("Saved %s.", backend.Name) })
		}),
	}
	flags.declare(cmd)
	cmd.Flags().StringArrayVar(&flags.unsetParams, "unset-param", nil, "take the parameter `KEY` out; may be repeated")
	cmd.Flags().StringArrayVar(&flags.unsetHeaders, "unset-header", nil, "take the header `NAME` out; may be repeated")
	return a.reports(cmd)
}
