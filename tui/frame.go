package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/fault"
	"multichat/tui/kit"
	"multichat/tui/pane"
	"multichat/tui/theme"
)

// From the first height up the cards have a line, and from the second they have boxes.
const (
	heightForCards = 20
	heightForBoxes = 32
)

func (m *model) redraw() {
	m.frame = m.compose()
	m.view = tea.View{Content: kit.Render(m.theme, m.frame), AltScreen: true, MouseMode: tea.MouseModeCellMotion, WindowTitle: m.windowTitle()}
}

func (m *model) compose() []kit.Line {
	top := []kit.Line{m.drawHeader()}
	if m.Height >= heightForCards && len(m.Pages) == 0 {
		top = append(top, m.drawCards(m.Height >= heightForBoxes)...)
	}
	if _, hides := m.body().(interface{ TakesDigits() }); !hides {
		top = append(top, m.drawTabs()...)
	}

	var notices []kit.Line
	for _, item := range m.footer {
		notices = append(notices, item.Draw(m.Width, 3)...)
	}
	queue := m.queue.Draw(m.Width, min(max(m.Height/8, 1), 5))
	room := m.Height - len(top) - len(queue) - 1
	body := kit.Exactly(room, m.body().Draw(m.Width, max(room, 1)))
	// Notices lie over the pane's last lines, so that nothing jumps when one comes.
	copy(body[max(len(body)-len(notices), 0):], notices)

	frame := kit.Exactly(m.Height-1, slices.Concat(top, body, queue))
	for i, l := range frame {
		frame[i] = l.Fit(m.Width)
	}
	if len(m.Dialogs) > 0 {
		frame = kit.Overlay(frame, m.top().Draw(m.Width, len(frame)), m.Width)
	}
	return append(frame, kit.DrawKeyBar(m.Width, m.actions()))
}

func (m *model) drawHeader() kit.Line {
	var items kit.Line
	for _, item := range m.header {
		items = kit.Join(items, kit.Gap(2), kit.Join(item.Draw(m.Width, 1)...))
	}
	name := kit.Join(kit.Accent.Of(" ◆ "), kit.Strong.Of("MultiChat"))
	return kit.Spread(m.Width, name, kit.Join(items, kit.Gap(1))).On(theme.Panel)
}

func (m *model) drawTabs() []kit.Line {
	names, underline := kit.Gap(1), kit.Gap(1)
	whole := 1
	for _, t := range m.tabs {
		whole += len(t.name) + 5
	}
	for i, t := range m.tabs {
		if i != m.current && whole > m.Width+1 { // the start of each must do
			t.name = t.name[:3]
		}
		name, mark := kit.Join(kit.Muted.F(" %d ", i+1), kit.Text.Of(t.name+" ")), kit.Rule.Repeat("─", len(t.name)+4)
		if i == m.current {
			name, mark = kit.Join(kit.Accent.F(" %d ", i+1), kit.Accent.Bolder().Of(t.name+" ")), kit.Accent.Repeat("━", len(t.name)+4)
		}
		names = kit.Join(names, name.Clickable(func() tea.Cmd { return m.show(i) }), kit.Gap(1))
		underline = kit.Join(underline, mark, kit.Rule.Of("─"))
	}
	return []kit.Line{names, kit.Join(underline, kit.Rule.Repeat("─", m.Width-underline.Width()-1))}
}

// troubleNotice stays for as long as a setting is wrong or the slots cannot be read.
type troubleNotice struct {
	kit.Static
	*pane.Context
}

func (troubleNotice) Actions() []kit.Action { return nil }

func (n troubleNotice) Draw(width, height int) []kit.Line {
	if err := n.Status.Err; err != nil {
		return kit.Notice(width, height, kit.Bad, "!", "The slots cannot be read: "+err.Error()+". "+fault.From(err).Hint)
	}
	if err := n.Status.Value.SettingsErr; err != nil {
		return kit.Notice(width, height, kit.Warn, "!", err.Error()+". The last valid settings stay in force.")
	}
	return nil
}
