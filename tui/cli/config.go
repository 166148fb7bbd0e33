package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"multichat/engine"
	"multichat/engine/config"
)

func (a *app) configCommand() *cobra.Command {
	completeKeys := func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return config.Names(), cobra.ShellCompDirectiveNoFileComp
	}
	return parent("config", "Show or change the settings",
		a.reports(&cobra.Command{
			Use: "show", Short: "Print every setting in force, with secrets masked", Args: cobra.NoArgs,
			RunE: a.run(a.showSettings),
		}),
		a.reports(&cobra.Command{
			Use: "get KEY", Short: "Print one setting", Args: cobra.ExactArgs(1), ValidArgsFunction: completeKeys,
			RunE: a.run(a.getSetting),
		}),
		a.reports(&cobra.Command{
			Use: "set KEY VALUE", Short: "Save one setting, leaving the rest of the file as it is", Args: cobra.ExactArgs(2), ValidArgsFunction: completeKeys,
			Example: "  multichat config set portRangeStart 4000\n" +
				`  multichat config set resourceRules '[{"name": "db", "pattern": "^psql "}]'`,
			RunE: a.runUnchecked(changing(func(ctx context.Context, e *engine.Engine, args []string) error {
				if err := e.Set(ctx, args[0], args[1]); err != nil {
					return err
				}
				return a.getSetting(ctx, e, args)
			})),
		}),
		a.reports(&cobra.Command{
			Use: "path", Short: "Print where the settings file is", Args: cobra.NoArgs,
			RunE: a.runUnchecked(func(_ context.Context, e *engine.Engine, _ []string) error { return a.reportPath(e.Settings.Path()) }),
		}),
	)
}

func (a *app) showSettings(_ context.Context, e *engine.Engine, _ []string) error {
	for _, ignored := range e.Settings.Ignored() {
		fmt.Fprintln(a.errOut, "multichat:", ignored)
	}
	settings := e.Settings.Current().Masked()
	return a.report(settings, func() {
		for _, name := range config.Names() {
			value, _ := settings.Get(name)
			a.say("%-32s %s", name, spell(value))
		}
	})
}

func (a *app) getSetting(_ context.Context, e *engine.Engine, args []string) error {
	value, err := e.Settings.Current().Get(args[0])
	if err != nil {
		return err
	}
	return a.report(value, func() { a.say("%s", spell(value)) })
}

// spell writes a value as config set would take it.
func spell(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // settings come from JSON
	var bare string
	if json.Unmarshal([]byte(text.String()), &bare) == nil {
		return bare
	}
	return strings.TrimSpace(text.String())
}
