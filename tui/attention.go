package tui

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"multichat/tui/pane"
	"multichat/tui/review"
)

// windowTitle names the oldest call, and counts the others.
func (m *model) windowTitle() string {
	inbox := m.Inbox()
	switch len(inbox) {
	case 0:
		return "MultiChat"
	case 1:
		return fmt.Sprintf("%s %s - MultiChat", inbox[0].Slot, inbox[0].Call())
	}
	return fmt.Sprintf("%s %s (+%d) - MultiChat", inbox[0].Slot, inbox[0].Call(), len(inbox)-1)
}

// noteChanges passes on each new call and outcome, and brings the slow panes up to date when a session has ended.
func (m *model) noteChanges(before, now pane.Snapshot) tea.Cmd {
	for _, v := range before.Sessions {
		if _, live := m.Session(v.ID); !live && len(m.Pages) == 0 {
			m.Epoch++
		}
	}
	told := tea.Batch(m.live.CheckStarts(), review.TellChecks(m.Context, before.Sessions), m.queue.Note(before.Landings))
	if codes := m.Home.Announce(now.Sessions); codes != "" {
		return tea.Batch(tea.Raw(codes), told)
	}
	return told
}
