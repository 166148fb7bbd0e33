package rooms

import (
	"context"
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/fault"
	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/room"
	"multichat/tui/kit"
)

// outgoing is a prompt on its way to the queue.
type outgoing struct {
	chat     room.ChatID // empty for all
	text     string
	attached attachments
}

func (p *roomPage) Edit(key tea.KeyPressMsg) bool { return p.typing && p.prompt.Edit(key) }

func (p *roomPage) Insert(pasted string) {
	if !p.room.Value.Archived {
		p.typing = true
		p.prompt.Insert(pasted)
	}
}

func (p *roomPage) typingActions() []kit.Action {
	chat, _ := p.focused()
	return append([]kit.Action{
		kit.Bind("enter", "send", "Send the prompt", p.send),
		kit.Bind(kit.NewlineKeys, "new line", "Start a new line", kit.Just(func() { p.prompt.Insert("\n") })),
		kit.Bind("tab", "to whom", "Send to all, or to each chat in turn", kit.Just(func() { p.address(1) })),
		kit.Bind("ctrl+o", "attach", "Attach files, or a session's diff", p.attachForm),
		kit.Bind("up", "recall", "Go through earlier prompts", kit.Just(func() { p.recall(1) })).ShownAs("↑↓"),
		kit.Bind("down", "", "", kit.Just(func() { p.recall(-1) })),
		kit.Bind("shift+tab", "", "", kit.Just(func() { p.address(-1) })),
		kit.Bind("esc", "chat keys", "Leave the box, to act on the chats", kit.Just(func() { p.typing = false })).Pin(),
		kit.Bind("?", "", "", kit.Just(func() { p.prompt.Insert("?") })), // keeps help out of the key bar
	}, slices.DeleteFunc(p.scrollActions(chat), func(a kit.Action) bool { return a.Keys()[0] == "up" || a.Keys()[0] == "down" })...)
}

// scrollActions move the focused chat, or all in view while the prompt is for all.
func (p *roomPage) scrollActions(chat room.ChatView) []kit.Action {
	moved := []room.ChatView{chat}
	if first, end := p.shown(); p.typing && !p.single {
		moved = p.chats()[first:end]
	}
	return kit.Scrolling("Scroll", p.column(chat.ID).page, 3, func(by int) {
		for _, chat := range moved {
			p.column(chat.ID).scroll(by)
		}
	})
}

// address steps through all, the first chat, the second, and so on.
func (p *roomPage) address(by int) {
	at, count := 0, len(p.chats())+1
	if p.single {
		at = p.focus + 1
	}
	at = (at + by + count) % count
	p.single, p.focus = at > 0, max(at-1, 0)
}

func (p *roomPage) send() tea.Cmd {
	if p.prompt.String() == "" && len(p.prompt.attached.found) == 0 {
		return nil
	}
	var out outgoing
	if chat, _ := p.focused(); p.single {
		out.chat = chat.ID
	}
	out.text, out.attached = p.prompt.take()
	p.toEnd()
	if p.outbox = append(p.outbox, out); len(p.outbox) > 1 {
		return nil // one at a time keeps them in order
	}
	return p.post()
}

func (p *roomPage) post() tea.Cmd {
	out := p.outbox[0]
	posting := ops.Posting{Text: out.text, Attaching: out.attached.Attaching}
	cmd := p.WorkThen("Sending", func(ctx context.Context) kit.Result {
		var receipt ops.Sent
		var err error
		if out.chat == "" {
			receipt, err = ops.Broadcast.Run(ctx, p.Home, ops.BroadcastRequest{Room: string(p.id), Posting: posting})
		} else {
			receipt, err = ops.Send.Run(ctx, p.Home, ops.SendRequest{InChat: p.inChat(out.chat), Posting: posting})
		}
		return func() tea.Cmd {
			if len(receipt.Chats) > 0 {
				p.outbox = p.outbox[1:]
			}
			if err != nil {
				return p.refused(out, err)
			}
			if len(p.outbox) > 0 {
				return p.post()
			}
			return nil
		}
	})
	if cmd == nil {
		p.takeBack() // another room's is still on its way
	}
	return cmd
}

// takeBack returns to the box whatever was not queued.
func (p *roomPage) takeBack() {
	for _, out := range slices.Backward(p.outbox) {
		if len(p.prompt.Value) > 0 {
			out.text += "\n"
		}
		p.prompt.Set(out.text + string(p.prompt.Value))
		p.prompt.attached = out.attached.with(p.prompt.attached)
	}
	p.outbox = nil
}

func (p *roomPage) refused(out outgoing, err error) tea.Cmd {
	p.takeBack()
	for _, chat := range p.chats() {
		if fault.Is(err, room.CodeNoModel) && chat.Model == "" && chat.Active && (out.chat == "" || out.chat == chat.ID) {
			return p.chatForm(chat.Chat, fault.From(err).Next("Choose one. Your prompt is still in the box."))
		}
	}
	return p.Fail(err)
}

func (p *roomPage) drawPrompt(width, height int) []kit.Line {
	if p.room.Value.Archived {
		return []kit.Line{kit.Warn.Of(" This room is archived, and takes no prompts. Press u to restore it.")}
	}
	active := 0
	for _, chat := range p.chats() {
		if chat.Active {
			active++
		}
	}
	to := "To all: " + plain.Count(active, "chat")
	if chat, _ := p.focused(); p.single {
		to = "To " + chat.Name
	}
	if p.prompt.at > 0 {
		to = kit.Dotted(to, "earlier prompt "+strconv.Itoa(p.prompt.at))
	}
	border, title := kit.Rule, kit.Muted.Of("Prompt")
	p.prompt.Rows, p.prompt.Empty = min(max(height/4, 1), 10), "Press enter to write to all, or m to write to one"
	if p.typing {
		border, title, p.prompt.Empty = kit.Accent, kit.Accent.Bolder().Of(to), "Ask something"
		if p.room.Value.Blockage() != nil {
			p.prompt.Empty = "A chat is blocked. Press esc, then R to retry or S to stop"
		}
	}
	lines := kit.Box(width, border, title, append(p.prompt.DrawLines(width-4, p.typing), drawAttachments(width-4, 3, nil, p.prompt.attached.found)...))
	for i := range lines {
		lines[i] = lines[i].Clickable(kit.Just(func() { p.typing = true }))
	}
	return lines
}
