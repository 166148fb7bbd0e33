package kit

import (
	"fmt"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"multichat/tui/theme"
)

// An Action is something that a key does. The key bar and the help are drawn
// from the same values that handle the keys.
type Action struct {
	key.Binding
	About  string
	run    func() tea.Cmd
	pinned bool // it keeps its place in a key bar that is short of room
}

// Bind makes an action of keys, with spaces between them. The first is the one
// shown. With no label it is not in the key bar, and with no help not in the help.
func Bind(keys, label, help string, run func() tea.Cmd) Action {
	names := strings.Fields(keys)
	return Action{Binding: key.NewBinding(key.WithKeys(names...), key.WithHelp(names[0], label)), About: help, run: run}
}

// When leaves an action in the help alone unless it is possible now.
func (a Action) When(possible bool) Action {
	a.SetEnabled(possible)
	return a
}

func (a Action) ShownAs(keys string) Action {
	a.SetHelp(keys, a.Help().Desc)
	return a
}

func (a Action) Pin() Action {
	a.pinned = true
	return a
}

// Foremost moves the actions of these keys to the front, and so to the start of the key bar.
func Foremost(keys string, actions []Action) []Action {
	order := strings.Fields(keys)
	rank := func(a Action) int {
		if i := slices.Index(order, a.Keys()[0]); i >= 0 {
			return i
		}
		return len(order)
	}
	slices.SortStableFunc(actions, func(a, b Action) int { return rank(a) - rank(b) })
	return actions
}

// Just makes a change of state into something to bind.
func Just(change func()) func() tea.Cmd {
	return func() tea.Cmd {
		change()
		return nil
	}
}

func Perform(actions []Action, pressed fmt.Stringer) tea.Cmd {
	for _, a := range actions {
		if key.Matches(pressed, a.Binding) {
			return a.run()
		}
	}
	return nil
}

func DrawKeyBar(width int, actions []Action) Line {
	item := func(a Action) Line {
		return Join(Gap(1), Join(Accent.Bolder().Of(a.Help().Key), Muted.Of(" "+a.Help().Desc)).Clickable(a.run), Gap(1))
	}
	var taken []string
	actions = slices.DeleteFunc(actions, func(a Action) bool {
		if !a.Enabled() || slices.Contains(taken, a.Keys()[0]) {
			return true
		}
		taken = append(taken, a.Keys()...)
		return a.Help().Desc == ""
	})
	var left, right Line
	for _, a := range actions {
		if a.pinned {
			right = Join(right, item(a))
		}
	}
	for _, a := range actions {
		if next := Join(left, item(a)); !a.pinned && next.Width()+right.Width() <= width {
			left = next
		}
	}
	return Spread(width, left, right).Fit(width).On(theme.Panel)
}

// Scrolling is the keys that move through a list or a text. page is how many
// lines show, and notch how many one turn of the wheel moves.
func Scrolling(help string, page, notch int, move func(by int)) []Action {
	const far = 1 << 30
	by := func(n int) func() tea.Cmd { return Just(func() { move(n) }) }
	page = max(page-1, 1)
	return []Action{
		Bind("up k", "", help, by(-1)).ShownAs("↑ ↓ k j"),
		Bind("down j", "", "", by(1)),
		Bind("pgup", "", "A page up or down", by(-page)).ShownAs("pgup pgdn"),
		Bind("pgdown space", "", "", by(page)),
		Bind("home g", "", "To the top or the end", by(-far)).ShownAs("home end"),
		Bind("end G", "", "", by(far)),
		Bind("wheelup", "", "", by(-notch)),
		Bind("wheeldown", "", "", by(notch)),
	}
}
