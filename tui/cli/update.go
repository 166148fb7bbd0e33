package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/remote"
	"multichat/remote/update"
	"multichat/tui/markdown"
	"multichat/tui/theme"
)

func (a *app) updateCommand() *cobra.Command {
	return parent("update", "Look for a newer release, and install it",
		a.reports(&cobra.Command{
			Use: "check", Short: "Ask now whether there is a newer release", Args: cobra.NoArgs,
			RunE: a.run(a.checkUpdate),
		}),
		a.reports(&cobra.Command{
			Use: "notes", Short: "Print what is new in each newer release, or in this one", Args: cobra.NoArgs,
			RunE: a.run(a.updateNotes),
		}),
		a.reports(&cobra.Command{
			Use: "install [VERSION]", Short: "Verify and install the latest release; sessions keep running", Args: cobra.MaximumNArgs(1),
			RunE: a.run(stoppable(a.installUpdate)),
		}),
		&cobra.Command{
			Use: "guard EXECUTABLE OLD", Hidden: true, Args: cobra.ExactArgs(2),
			RunE: func(cmd *cobra.Command, args []string) error { return update.Guard(cmd.Context(), args[0], args[1]) },
		},
	)
}

func (a *app) checkUpdate(ctx context.Context, h *remote.Home, _ []string) error {
	status, err := h.Updater().Check(ctx)
	if err != nil {
		return err
	}
	return a.report(status, func() {
		a.say("%s", status)
		if last := status.LastInstall; last != nil && last.Outcome != update.Installed && status.Version.Before(last.To) {
			a.say("%s", last)
		}
		switch {
		case status.Manual != "":
			a.say("%s", status.Manual)
		case status.Available:
			a.say("To read what is new: multichat update notes\nTo install it:       multichat update install")
		}
	})
}

func (a *app) updateNotes(ctx context.Context, h *remote.Home, _ []string) error {
	updater := h.Updater()
	status, err := updater.Check(ctx)
	if err != nil && len(status.News) == 0 {
		return err
	} else if err != nil {
		fmt.Fprintf(a.errOut, "These notes are from an earlier check (%s).\n", fault.From(err).Code)
	}
	return a.report(append([]update.Release{}, status.News...), func() {
		width, _, err := term.GetSize(int(a.out.Fd()))
		switch {
		case len(status.News) == 0:
			a.say("%s There are no notes to show.", status)
		case err != nil || width == 0 || theme.NoColour():
			a.say("%s", strings.TrimSpace(status.Notes()))
		default:
			fmt.Fprintln(a.out, strings.TrimRight(markdown.Text(theme.Plain(), markdown.Render(status.Notes(), min(width, 100))), "\n"))
		}
	})
}

func (a *app) installUpdate(ctx context.Context, h *remote.Home, args []string) error {
	var shown string
	show := func(line string) {
		if line != shown && isTerminal(a.errOut) {
			shown = line
			fmt.Fprint(a.errOut, "\r"+line+ansi.EraseLineRight)
		}
	}
	wanted := config.Version(strings.TrimPrefix(optional(args), "v"))
	result, err := h.Updater().Install(ctx, wanted, func(p update.Progress) { show(p.String()) })
	show("")
	if err != nil {
		return err
	}
	return a.report(result, func() {
		a.say("%s", result)
		if result.Outcome == update.Installed {
			a.say("What is running now keeps the old version until it ends.")
		}
	})
}
