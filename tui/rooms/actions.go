package rooms

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/room"
	"multichat/tui/kit"
)

func (p *roomPage) Actions() []kit.Action {
	if p.typing {
		return p.typingActions()
	}
	view := p.room.Value.View
	chat, found := p.focused()
	open := found && !view.Archived
	write := func(single bool) func() tea.Cmd { return kit.Just(func() { p.typing, p.single = true, single }) }
	step := func(by int) func() tea.Cmd {
		return kit.Just(func() { p.focus = (p.focus + by + len(view.Chats)) % len(view.Chats) })
	}
	anyBlocked := slices.ContainsFunc(view.Chats, func(c room.ChatView) bool { return c.State == room.Blocked })
	compilable := !slices.ContainsFunc(view.Chats, func(c room.ChatView) bool { return c.Active && c.State != room.Settled }) &&
		(view.Compile == nil || !view.Compile.State.Busy())
	asked := func(c room.ChatView) bool {
		return c.Active && !c.State.Busy() && (c.MessageCount+c.Queue > 0 || c.Stopped)
	}
	one, all := open && asked(chat), open && slices.ContainsFunc(view.Chats, asked)
	answer := p.column(chat.ID).lastAnswer()
	return slices.Concat([]kit.Action{
		kit.Bind("enter i", "write", "Write to all active chats", write(false)).When(open),
		kit.Bind("u", "restore", "Bring it back from the archive", func() tea.Cmd { return restoreRoom(p.Context, p.id, view.Name) }).When(view.Archived),
		kit.Bind("right l", "chat", "Go to the next or the previous chat", step(1)).ShownAs("←→").When(len(view.Chats) > 1),
		kit.Bind("left h", "", "", step(-1)).When(len(view.Chats) > 1),
		kit.Bind("r", "retry", "Retry this chat", func() tea.Cmd { return p.retry(chat.ID) }).When(open && chat.State == room.Blocked),
		kit.Bind("R", "retry all", "Retry every blocked chat", func() tea.Cmd { return p.retry("") }).When(open && anyBlocked),
		kit.Bind("s", "stop", "Stop this chat, and clear its queue", func() tea.Cmd { return p.stop(chat.ID) }).When(found && chat.State != room.Settled),
		kit.Bind("S", "stop all", "Stop the whole room", func() tea.Cmd { return p.stop("") }).When(found && (view.State != room.Settled || len(view.Warnings) > 0)),
		kit.Bind("c", "compile", "Combine the answers into one", p.compileForm).When(open && compilable),
		kit.Bind("v", "result", "Read the latest compile", p.showCompiled).When(view.Compile != nil),
		p.diffAction(chat),
		kit.Bind("r", "regenerate", "Ask this chat's last prompt again, unless it is blocked", func() tea.Cmd { return p.regenerate(chat.ID) }).When(one && chat.State != room.Blocked),
		kit.Bind("R", "", "Ask all again, unless one is blocked", func() tea.Cmd { return p.regenerate("") }).When(all && !anyBlocked),
		kit.Bind("p", "edit prompt", "Edit this chat's last prompt", func() tea.Cmd { return p.editPrompt(chat.ID) }).When(one),
		kit.Bind("P", "", "Edit your last prompt, in all that had it", func() tea.Cmd { return p.editPrompt("") }).When(all),
		kit.Bind("y", "copy", "Copy this chat's last answer", func() tea.Cmd { return p.copyAnswer(chat.Name+"'s last answer", answer) }).When(answer != ""),
		kit.Bind("m", "write to one", "Write to this chat alone", write(true)).When(open),
		kit.Bind("ctrl+o", "", "Attach files or a session's diff to the next prompt", p.attachForm).When(open),
		kit.Bind("e", "edit", "Edit this chat", func() tea.Cmd { return p.chatForm(chat.Chat, nil) }).When(found),
		kit.Bind("n", "add chat", "Add a chat", func() tea.Cmd {
			return p.chatForm(room.Chat{Model: chat.Model, Tools: chat.Tools, Active: true}, nil)
		}).When(p.room.Loaded),
		backendsAction(p.openBackends),
		kit.Bind("z", "zoom", "Give this chat the whole width, or not", kit.Just(func() { p.zoomed = !p.zoomed })),
		kit.Bind("t", "thinking", "Show or fold thinking, tool results and replaced turns", kit.Just(func() { p.thinking = !p.thinking })),
		kit.Bind("E", "edit room", "Edit the room's name and system prompt", func() tea.Cmd { return roomForm(p.Context, view.Settings) }).When(found),
		kit.Bind("a", "action", "Copy this chat's Action URL, for LibreChat", func() tea.Cmd { return p.copyAction(chat.Chat) }).When(found),
		kit.Bind("C", "clear", "Clear this chat's history, after asking", func() tea.Cmd { return p.discard("Clear", chat, ops.ClearChat) }).When(found),
		kit.Bind("x delete", "remove", "Remove this chat, after asking", func() tea.Cmd { return p.discard("Remove", chat, ops.DeleteChat) }).When(found),
	}, p.scrollActions(chat))
}

func (p *roomPage) retry(chat room.ChatID) tea.Cmd {
	return p.Work("Retrying", func(ctx context.Context) (string, error) {
		retried, err := ops.RetryRoom.Run(ctx, p.Home, ops.RoomOrChat(p.inChat(chat)))
		return "Retrying " + plain.Count(len(retried), "chat") + ".", err
	})
}

func (p *roomPage) stop(chat room.ChatID) tea.Cmd {
	return p.WorkThen("Stopping", func(ctx context.Context) kit.Result {
		dropped, err := ops.StopRoom.Run(ctx, p.Home, ops.RoomOrChat(p.inChat(chat)))
		return func() tea.Cmd {
			if err != nil {
				return p.Fail(err)
			}
			var lines []kit.Line
			for _, d := range dropped {
				lines = append(lines, kit.Strong.Of(d.Name))
				for i, prompt := range d.Prompts {
					was := kit.Muted.Of("  queued   ")
					if i == 0 && d.Aborted {
						was = kit.Warn.Of("  aborted  ")
					}
					lines = append(lines, kit.Join(was, kit.Text.Of(kit.Gist(prompt.Content))).Clip(kit.DialogWidth-5))
				}
			}
			if len(lines) == 0 {
				return p.Toast.Say(kit.Good, "Nothing was running or queued.")
			}
			return p.Tell(kit.Warn, "Stopped, and dropped these prompts", lines...)
		}
	})
}

func (p *roomPage) discard(verb string, chat room.ChatView, op ops.Op[ops.InChat, room.ChatView]) tea.Cmd {
	doing, fate := "Moving its history to the trash", "goes to the trash, from where it can be restored as a room of its own"
	if p.Settings().Trash == 0 {
		doing, fate = "Deleting its history", "is deleted for good, as trashDays is 0"
	}
	return p.Confirm(verb+" "+chat.Name+"?", verb, func() tea.Cmd {
		return p.Work(doing, func(ctx context.Context) (string, error) {
			_, err := op.Run(ctx, p.Home, p.inChat(chat.ID))
			return "", err
		})
	}, kit.Text.F("Its history of %s %s.", plain.Count(chat.MessageCount, "message"), fate))
}

// copyAnswer copies the Markdown as the model wrote it, without what could steer a terminal it is pasted into.
func (p *roomPage) copyAnswer(what, answer string) tea.Cmd {
	return tea.Batch(tea.SetClipboard(plain.Prose(answer)), p.Toast.Say(kit.Good, "Copied "+what+". "+kit.CopyFallback+"."))
}

func (p *roomPage) inChat(id room.ChatID) ops.InChat {
	return ops.InChat{Room: string(p.id), Chat: string(id)}
}
