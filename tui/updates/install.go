package updates

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/config"
	"multichat/remote/update"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

const progressPause = 100 * time.Millisecond

// installDialog holds the keyboard during an install, so that the restart
// cannot come in the middle of something else.
type installDialog struct {
	*pane.Context
	version  config.Version
	reported atomic.Pointer[update.Progress] // from the installer's goroutine
	progress kit.Feed[update.Progress]
	cancel   context.CancelFunc
}

func (u *Item) install() tea.Cmd {
	if manual := u.now().Manual; manual != "" {
		return u.Tell(kit.Warn, "This one is updated by hand", kit.Text.Of(manual))
	}
	ctx, cancel := context.WithCancel(u.Ctx)
	g := &installDialog{Context: u.Context, version: u.now().Latest, cancel: cancel}
	g.progress.Value.Step = update.Finding
	g.reported.Store(&update.Progress{Step: update.Finding})
	u.Ask(g)
	return func() tea.Msg {
		defer cancel()
		done, err := u.updater.Install(ctx, "", func(p update.Progress) { g.reported.Store(&p) })
		if err != nil {
			u.updater.Launch(u.Ctx) // this dashboard tells of it, so the next need not
		}
		return kit.Result(func() tea.Cmd {
			u.Dialogs = slices.DeleteFunc(u.Dialogs, func(p kit.Part) bool { return p == g })
			u.known.Expire()
			switch {
			case errors.Is(err, context.Canceled):
				return u.Toast.Say(kit.Warn, "The update was cancelled. Nothing was changed.")
			case err != nil:
				return u.Fail(err)
			case done.To == u.updater.Version:
				return u.Toast.Say(kit.Good, done.String())
			}
			return u.Leave(func() tea.Cmd {
				u.restart(done.Executable)
				return tea.Quit
			})
		})
	}
}

func (g *installDialog) Poll() tea.Cmd {
	return g.progress.Poll(g.Window, progressPause, func(context.Context) (update.Progress, error) { return *g.reported.Load(), nil })
}

func (g *installDialog) Actions() []kit.Action {
	return []kit.Action{kit.Bind("esc", "cancel", "", kit.Just(g.cancel))}
}

func (g *installDialog) Draw(width, _ int) []kit.Line {
	width = min(kit.DialogWidth, width-2)
	p, bar := g.progress.Value, max(width-4, 0)
	filled := bar
	switch p.Step {
	case update.Finding:
		filled = 0
	case update.Downloading:
		filled = int(int64(bar) * p.Done / max(p.Total, 1))
	}
	return kit.Box(width, kit.Accent, kit.Strong.F("Installing MultiChat %s", g.version), slices.Concat(
		[]kit.Line{nil, kit.Text.Of(p.String()), kit.Join(kit.Accent.Repeat("━", filled), kit.Rule.Repeat("─", bar-filled)), nil},
		kit.Muted.Of("Sessions keep running. The dashboard restarts when it is done.").Wrap(max(bar, 1)),
	))
}
