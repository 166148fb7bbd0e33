// Package updates is the version in the key bar, and the offer of a newer one.
package updates

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/config"
	"multichat/remote/update"
	"multichat/tui/kit"
	"multichat/tui/pane"
	"multichat/tui/theme"
)

// updatePause is how often the cache is looked at. The source is asked far less often.
const updatePause = time.Minute

// Item is the version in the key bar, and the offer of a newer one.
type Item struct {
	*pane.Context
	updater *update.Updater
	restart func(executable string) // names what takes over once the dashboard has quit
	// The cache has a feed of its own, so that a slow network never hides it.
	known    kit.Feed[update.Status]
	asking   kit.Feed[struct{}]
	launched bool
	later    config.Version // the offer that was put off
}

func New(c *pane.Context, updater *update.Updater, restart func(executable string)) *Item {
	u := &Item{Context: c, updater: updater, restart: restart}
	u.asking.Changed = func(_, _ struct{}) tea.Cmd { u.known.Expire(); return nil }
	return u
}

func (u *Item) now() update.Status { return u.known.Value }

func (u *Item) Poll() tea.Cmd {
	return tea.Batch(
		u.greet(),
		u.known.Poll(u.Window, updatePause, func(context.Context) (update.Status, error) { return u.updater.Known(), nil }),
		u.asking.Poll(u.Window, updatePause, func(ctx context.Context) (struct{}, error) {
			u.updater.CheckIfDue(ctx)
			return struct{}{}, nil
		}),
	)
}

// greet tells, once, how the last install ended.
func (u *Item) greet() tea.Cmd {
	if u.launched {
		return nil
	}
	u.launched = true
	return func() tea.Msg {
		last := u.updater.Launch(u.Ctx)
		return kit.Result(func() tea.Cmd {
			switch {
			case last == nil:
				return nil
			case last.Outcome == update.Installed:
				return u.Toast.Say(kit.Good, last.String())
			}
			return u.Tell(kit.Warn, "The last update did not go through", kit.Text.Of(last.String()))
		})
	}
}

func (u *Item) Actions() []kit.Action {
	label := "v" + string(u.updater.Version)
	if u.updater.Key == nil {
		label = "dev build" // its full version, with a date and a commit, would fill the bar
	}
	action := kit.Bind("U", label, "Version and updates", u.show).When(len(u.Pages) == 0 && u.known.Loaded)
	if u.Width >= 120 { // in less, the selected row's keys come first
		action = action.Pin()
	}
	return []kit.Action{action}
}

func (u *Item) Draw(width, _ int) []kit.Line {
	now := u.now()
	if !now.Available || len(u.Pages) > 0 || u.later != "" && !u.later.Before(now.Latest) {
		return nil
	}
	offer := kit.Join(kit.Accent.Bolder().Of(" ↑ "), kit.Accent.F("MultiChat %s is available", now.Latest).Clickable(u.show), kit.Gap(1))
	for _, b := range u.offers() {
		offer = kit.Join(offer, kit.Gap(1), kit.DrawButton(b.Label, false).Clickable(b.Run))
	}
	return []kit.Line{offer.Fit(width).On(theme.Panel)}
}

func (u *Item) offers() []kit.Button {
	var buttons []kit.Button
	if len(u.now().News) > 0 {
		buttons = append(buttons, kit.Button{Label: "What's new", Keys: "w", Run: u.showNotes})
	}
	if u.now().Available {
		buttons = append(buttons, kit.Button{Label: "Install", Keys: "i", Run: u.install}, kit.Button{Label: "Later", Keys: "l", Run: kit.Just(func() { u.later = u.now().Latest })})
	}
	return buttons
}

func (u *Item) show() tea.Cmd {
	now := u.now()
	var buttons []kit.Button
	lines := []kit.Line{kit.Text.Of(now.String())}
	if now.Source != "" {
		buttons = append(buttons, kit.Button{Label: "Check now", Keys: "c", Run: u.checkNow})
		lines = append(lines, nil, kit.Muted.F("Source: %s (%s)", now.Source, now.Channel))
	}
	if !now.Checked.IsZero() {
		lines = append(lines, kit.Muted.Of("Checked: "+now.Checked.Local().Format("2 Jan 2006, 15:04")))
	}
	if now.Manual != "" {
		lines = append(lines, nil, kit.Text.Of(now.Manual))
	}
	buttons = append(append(buttons, u.offers()...), kit.Button{Label: "Close", Keys: "esc q"})
	return u.Ask(u.NewDialog("Updates", buttons...).Saying(lines...))
}

func (u *Item) checkNow() tea.Cmd {
	return u.WorkThen("Checking for updates", func(ctx context.Context) kit.Result {
		status, err := u.updater.Check(ctx)
		return func() tea.Cmd {
			if err != nil {
				return u.Fail(err)
			}
			u.known.Value, u.later = status, ""
			if status.Available {
				return nil // the offer says so
			}
			return u.Toast.Say(kit.Good, status.String())
		}
	})
}

func (u *Item) showNotes() tea.Cmd {
	buttons := []kit.Button{{Label: "Close", Keys: "esc q"}}
	if u.now().Available {
		buttons = append(buttons, kit.Button{Label: "Install", Keys: "i", Run: u.install})
	}
	notes, source := new(kit.Markdown), u.now().Notes()
	g := u.NewDialog("What's new", buttons...)
	g.Width, g.Content = 90, func(width int) []kit.Line { return notes.Render(source, width) }
	return u.Ask(g)
}
