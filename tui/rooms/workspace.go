package rooms

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/ops"
	"multichat/engine/room"
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
	"multichat/tui/review"
)

func chatState(chat room.ChatView) kit.Line {
	switch {
	case chat.Approval != nil:
		return kit.Warn.Bolder().Of("? NEEDS YOU")
	case !chat.Active && chat.State == room.Settled:
		return kit.Muted.Of("inactive")
	}
	return roomState(chat.State)
}

// slotOf is empty for a chat that has no session.
func (p *roomPage) slotOf(chat room.ChatView) kit.Line {
	if v, live := p.Session(chat.Session); live && chat.Session != "" {
		return kit.Join(pane.SlotName(v.Slot), kit.Gap(1))
	}
	return nil
}

func (p *roomPage) diffAction(chat room.ChatView) kit.Action {
	v, live := p.Session(chat.Session)
	return review.DiffAction(p.Context, v.Facts, live && chat.Session != "")
}

// markSeen takes the chats in view out of the inbox, where each finished turn puts them.
func (p *roomPage) markSeen(shown []room.ChatView) tea.Cmd {
	var cmds []tea.Cmd
	for _, chat := range shown {
		c := p.column(chat.ID)
		if v, live := p.Session(chat.Session); live && v.Agent != nil && v.Agent.Unseen && !c.seen.Equal(v.Agent.Since) {
			c.seen = v.Agent.Since
			cmds = append(cmds, func() tea.Msg {
				_, _ = ops.MarkSeen.Run(p.Ctx, p.Home, ops.In(v.ID)) // if it fails, the session stays in the inbox
				return nil
			})
		}
	}
	return tea.Batch(cmds...)
}

// Asking implements pane.Asker. The focused chat comes first.
func (p *roomPage) Asking() (ids []session.ID) {
	for i := range p.chats() {
		ids = append(ids, p.chats()[(p.focus+i)%len(p.chats())].Session)
	}
	return ids
}

// drawApproval names the command only if it is not the one just above.
func drawApproval(width int, chat room.ChatView) []kit.Line {
	lines := []kit.Line{kit.Warn.Bolder().Of("It asks to run that.")}
	if !chat.AsksForLastCall() {
		lines = append([]kit.Line{nil, kit.Warn.Bolder().Of("It asks to run:")}, barred(width, kit.Warn.Of("$ "), kit.Strong, chat.Approval.Command, 3, false)...)
	}
	return append(lines, kit.Join(kit.Accent.Bolder().Of("ctrl+n"), kit.Muted.Of(" to read it all, and answer")).Wrap(width)...)
}

// drawResult folds a tool's result. Of a command's it keeps the end, where the errors and the exit code are.
func drawResult(width int, m room.Message, whole bool) []kit.Line {
	const kept = 3
	lines := strings.Split(strings.TrimRight(m.Content, "\n"), "\n")
	end := lines[len(lines)-1]
	if !strings.HasPrefix(end, "[exit code ") {
		return barred(width, kit.Muted.Of("← "), kit.Muted, m.Content, 2, whole)
	}
	var drawn []kit.Line
	if lines = lines[:len(lines)-1]; !whole && len(lines) > kept+1 {
		drawn, lines = []kit.Line{kit.Muted.F("  … %d lines", len(lines)-kept)}, lines[len(lines)-kept:]
	}
	if len(lines) > 0 {
		drawn = append(drawn, barred(width, kit.Gap(2), kit.Muted, strings.Join(lines, "\n"), 2*kept, whole)...)
	}
	style := kit.Bad
	if end == "[exit code 0]" {
		style = kit.Good
	}
	return append(drawn, kit.Join(kit.Gap(2), style.Of(strings.Trim(end, "[]")), kit.Muted.Of("  "+m.Figures())).Clip(width))
}

func commandsField(allowed bool) *kit.Field {
	return kit.SwitchField("Auto-run", allowed, "commands run as you", "each waits for approval")
}
