package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"multichat/engine/config"
	"multichat/engine/ops"
	"multichat/remote"
)

func (a *app) configCommand() *cobra.Command {
	set := offer(a, ops.SetSetting, "set KEY VALUE", "Save one setting, leaving the rest of the file as it is", func(value any) { a.say("%s", spell(value)) })
	set.Example = "  multichat config set portRangeStart 4000\n" + `  multichat config set resourceRules '[{"name": "db", "pattern": "^psql "}]'`
	return parent("config", "Show or change the settings",
		a.reports(&cobra.Command{
			Use: "show", Short: "Print every setting in force, with secrets masked", Args: cobra.NoArgs,
			RunE: a.run(a.showSettings),
		}),
		a.reports(&cobra.Command{
			Use: "get KEY", Short: "Print one setting", Args: cobra.ExactArgs(1), ValidArgsFunction: a.completer("key"),
			RunE: a.run(a.getSetting),
		}),
		a.unchecked(set),
		a.reports(&cobra.Command{
			Use: "path", Short: "Print where the settings file is", Args: cobra.NoArgs,
			RunE: a.runUnchecked(func(_ context.Context, h *remote.Home, _ []string) error {
				path, _ := h.SettingsFile()
				return a.report(ops.Path{Path: path}, func() { a.printPath(ops.Path{Path: path}) })
			}),
		}),
	)
}

func (a *app) showSettings(_ context.Context, h *remote.Home, _ []string) error {
	_, sentences := h.SettingsFile()
	for _, ignored := range sentences {
		fmt.Fprintln(a.errOut, "multichat:", ignored)
	}
	settings := h.Settings().Masked()
	return a.report(settings, func() {
		for _, name := range config.Names() {
			value, _ := settings.Get(name)
			a.say("%-32s %s", name, spell(value))
		}
	})
}

func (a *app) getSetting(_ context.Context, h *remote.Home, args []string) error {
	value, err := h.Settings().Shown(args[0])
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
