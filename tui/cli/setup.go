package cli

import (
	"context"

	"github.com/spf13/cobra"

	"multichat/remote"
	"multichat/remote/install"
)

func (a *app) setupCommand() *cobra.Command {
	var remove bool
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Add the dashboard to your desktop, and to Windows Terminal",
		Long: `Add a Windows Terminal profile and a desktop shortcut, a desktop entry on Linux,
or a launcher on macOS. No service and no start-up entry is added.`,
		Args: cobra.NoArgs,
		RunE: a.runUnchecked(func(_ context.Context, h *remote.Home, _ []string) error {
			if remove {
				return a.undoSetup(h)
			}
			added, err := h.AddLaunchers()
			if err != nil {
				return err
			}
			return a.report(added, func() {
				for _, entry := range added {
					a.say("Added the %s: %s", entry.Kind, entry.Path)
				}
				a.say("\nNext: %s\nThen run multichat prompt in a project, and paste what it prints into a chat.", install.Next)
			})
		}),
	}
	cmd.Flags().BoolVar(&remove, "remove", false, "take them away again")
	return a.reports(cmd)
}

func (a *app) undoSetup(h *remote.Home) error {
	removed, err := install.Remove()
	if err != nil {
		return err
	}
	return a.report(removed, func() {
		for _, entry := range removed {
			a.say("Removed the %s: %s", entry.Kind, entry.Path)
		}
		if len(removed) == 0 {
			a.say("There was nothing to remove.")
		}
		a.say("Your settings, state and worktrees are still in %s.", h.Dir())
	})
}
