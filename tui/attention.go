package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"multichat/engine/plain"
	"multichat/engine/session"
	"multichat/tui/pane"
)

// announceNeeds passes on each new call for the user as a terminal notification,
// and as a bell for the terminals that have none.
func announceNeeds(before, now pane.Snapshot) tea.Cmd {
	var codes strings.Builder
	for _, v := range now.Sessions {
		known := slices.ContainsFunc(before.Sessions, func(old session.View) bool { return old.ID == v.ID && old.NeedsUser })
		if v.NeedsUser && !known {
			codes.WriteString(ansi.Notify(plain.Clip(fmt.Sprintf("%s needs you: %s", v.Slot, pane.About(v.Facts)), 120)))
		}
	}
	if codes.Len() == 0 {
		return nil
	}
	return tea.Raw(codes.String() + "\a")
}

func (m *model) windowTitle() string {
	for _, v := range m.Sessions() {
		if v.NeedsUser {
			return fmt.Sprintf("%s needs you - MultiChat", v.Slot)
		}
	}
	return "MultiChat"
}

// noteChanges brings the slow panes up to date when a session has ended.
func (m *model) noteChanges(before, now pane.Snapshot) tea.Cmd {
	for _, v := range before.Sessions {
		if _, live := m.Session(v.ID); !live && len(m.Pages) == 0 {
			m.Epoch++
		}
	}
	return announceNeeds(before, now)
}
