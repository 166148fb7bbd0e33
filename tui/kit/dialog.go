package kit

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/fault"
	"multichat/tui/theme"
)

const DialogWidth = 68

// A Dialog is a text and a row of buttons, any of which dismisses it.
type Dialog struct {
	Static
	*Window
	title   string
	Border  Style
	Width   int
	Content func(width int) []Line
	Buttons []Button
	Focus   int
	viewer  Viewer
}

type Button struct {
	Label string
	Keys  string         // as for bind, if it has any
	Run   func() tea.Cmd // nil for one that only dismisses
}

func (w *Window) NewDialog(title string, buttons ...Button) *Dialog {
	return &Dialog{Window: w, title: title, Border: Accent, Width: DialogWidth, Buttons: buttons}
}

func (g *Dialog) Saying(lines ...Line) *Dialog {
	g.Content = func(width int) []Line { return WrapAll(width, lines) }
	return g
}

// Confirm asks before run. Enter alone declines. Let run hold the ID of what
// the question names: the selection may move while the user reads.
func (w *Window) Confirm(question, verb string, run func() tea.Cmd, lines ...Line) tea.Cmd {
	g := w.NewDialog(question, Button{Label: "Cancel", Keys: "n esc q"}, Button{verb, "y", run}).Saying(lines...)
	g.Border = Warn
	return w.Ask(g)
}

// Tell shows a result that is too long, or matters too much, for a toast.
func (w *Window) Tell(border Style, title string, lines ...Line) tea.Cmd {
	g := w.NewDialog(title, Button{Label: "OK", Keys: "esc q"}).Saying(lines...)
	g.Border = border
	return w.Ask(g)
}

func (w *Window) Fail(err error) tea.Cmd { return w.Tell(Bad, "That did not work", explain(err)...) }

func explain(err error) []Line {
	f := fault.From(err)
	return slices.Concat(Text.Lines(string(f.Code)+": "+f.Error()), []Line{nil}, Muted.Lines(f.Hint))
}

func (g *Dialog) press(i int) tea.Cmd {
	g.Dismiss()
	if run := g.Buttons[i].Run; run != nil {
		return run()
	}
	return nil
}

func (g *Dialog) Actions() []Action {
	step := func(by int) func() tea.Cmd {
		return Just(func() { g.Focus = (g.Focus + by + len(g.Buttons)) % len(g.Buttons) })
	}
	var actions []Action
	for i, b := range g.Buttons {
		if b.Keys != "" {
			actions = append(actions, Bind(b.Keys, strings.ToLower(b.Label), "", func() tea.Cmd { return g.press(i) }))
		}
	}
	several := len(g.Buttons) > 1
	return slices.Concat(actions, []Action{
		Bind("right tab l", "move", "", step(1)).ShownAs("←→").When(several),
		Bind("left shift+tab h", "", "", step(-1)),
		Bind("enter", "choose", "", func() tea.Cmd { return g.press(g.Focus) }).When(several),
		Bind("enter", "", "", g.Dismiss),
		Bind("down", "scroll", "", Just(func() { g.viewer.move(1) })).ShownAs("↑↓").When(g.viewer.Total > g.viewer.Page),
	}, g.viewer.Actions())
}

func (g *Dialog) Draw(width, height int) []Line {
	width = min(g.Width, width-2)
	var buttons Line
	for i, b := range g.Buttons {
		buttons = Join(buttons, Gap(1), DrawButton(b.Label, i == g.Focus).Clickable(func() tea.Cmd { return g.press(i) }))
	}
	lines := g.viewer.Draw(width-4, height-5, g.Content(width-5))
	return Box(width, g.Border, Strong.Of(g.title), slices.Concat([]Line{nil}, lines, []Line{nil, Spread(width-4, nil, buttons)}))
}

// The brackets show the focus where there is no colour.
func DrawButton(label string, focused bool) Line {
	if focused {
		return Accent.Filled().Bolder().Of("[" + label + "]")
	}
	return Text.Of(" " + label + " ").On(theme.Field)
}
