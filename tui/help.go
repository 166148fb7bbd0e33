package tui

import (
	"fmt"
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"multichat/tui/access"
	"multichat/tui/kit"
)

const helpColumn = 50

func (m *model) showHelp() tea.Cmd {
	name := m.tabs[m.current].name
	if len(m.Pages) > 0 {
		name = "This page"
	}
	here, everywhere := listKeys(name, m.body().Actions()), listKeys("Everywhere", m.commonActions())
	mouse := []kit.Line{nil, kit.Muted.Of("Click a tab, a row, a key or a button. Hold Shift to select text.")}
	dialog := m.NewDialog("Keys", kit.Button{Label: "Close", Keys: "esc ? q"})
	dialog.Width = 2*helpColumn + 6
	dialog.Content = func(width int) []kit.Line {
		if width >= 2*helpColumn {
			return slices.Concat(kit.Beside(helpColumn+2, here, everywhere), mouse)
		}
		return slices.Concat(here, []kit.Line{nil}, everywhere, mouse)
	}
	return m.Ask(dialog)
}

// listKeys puts those that work now first, since a small window shows only the top.
func listKeys(title string, actions []kit.Action) []kit.Line {
	possible := slices.DeleteFunc(slices.Clone(actions), func(a kit.Action) bool { return !a.Enabled() })
	actions = slices.Concat(possible, slices.DeleteFunc(actions, kit.Action.Enabled))
	lines := []kit.Line{kit.Strong.Of(title)}
	for _, a := range actions {
		if a.About != "" {
			lines = append(lines, kit.Join(kit.Accent.Of(a.Help().Key).Fit(11), kit.Text.Of(a.About)))
		}
	}
	return lines
}

// actions are those in force now. The first that has a key gets it.
func (m *model) actions() []kit.Action {
	if len(m.Dialogs) > 0 {
		return m.top().Actions()
	}
	return kit.Foremost(m.live.InboxAction().Keys()[0], slices.Concat(m.body().Actions(), m.commonActions()))
}

func (m *model) commonActions() []kit.Action {
	actions := append([]kit.Action{m.live.InboxAction()}, m.queue.Actions()...)
	for _, item := range slices.Concat(m.header, m.footer) {
		actions = append(actions, item.Actions()...)
	}
	for i := range m.tabs {
		a := kit.Bind(strconv.Itoa(i+1), "", "", func() tea.Cmd { return m.show(i) })
		if i == 0 {
			a.About = "Go to a pane"
			a = a.ShownAs(fmt.Sprintf("1-%d", len(m.tabs)))
		}
		actions = append(actions, a)
	}
	onPage := len(m.Pages) > 0
	return append(actions,
		kit.Bind("tab right", "", "Next pane", func() tea.Cmd { return m.show(m.current + 1) }),
		kit.Bind("shift+tab left", "", "Previous pane", func() tea.Cmd { return m.show(m.current - 1) }),
		kit.Bind("M", "", "Copy the entry for an MCP client", func() tea.Cmd { return access.ClientForm(m.Context) }).When(!onPage),
		kit.Bind(":", "", "Run another operation", m.chooseOperation).When(!onPage),
		kit.Bind("f5 ctrl+r", "", "Refresh now", kit.Just(func() { m.Epoch++ })),
		kit.Bind("esc q", "back", "Go back", m.Back).When(onPage).Pin(),
		kit.Bind("? f1", "help", "Show this help", m.showHelp).Pin(),
		kit.Bind("q", "quit", "Quit; sessions keep running", m.Quit).When(!onPage).Pin(),
	)
}
