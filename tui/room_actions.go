package tui

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/plain"
	"multichat/engine/room"
)

func (p *roomPage) actions() []action {
	if p.typing {
		return p.typingActions()
	}
	view := p.room.value.View
	chat, found := p.focused()
	open := found && !view.Archived
	write := func(single bool) func() tea.Cmd { return just(func() { p.typing, p.single = true, single }) }
	step := func(by int) func() tea.Cmd {
		return just(func() { p.focus = (p.focus + by + len(view.Chats)) % len(view.Chats) })
	}
	anyBlocked := slices.ContainsFunc(view.Chats, func(c room.ChatView) bool { return c.State == room.Blocked })
	answer := p.column(chat.ID).lastAnswer()
	return slices.Concat([]action{
		bind("enter i", "write", "Write to all active chats", write(false)).when(open),
		bind("u", "restore", "", func() tea.Cmd { return p.restoreRoom(p.id, view.Name) }).when(view.Archived),
		bind("right l", "chat", "Go to the next or the previous chat", step(1)).shownAs("←→").when(len(view.Chats) > 1),
		bind("left h", "", "", step(-1)).when(len(view.Chats) > 1),
		bind("r", "retry", "Retry this chat", func() tea.Cmd { return p.retry(chat.ID) }).when(open && chat.State == room.Blocked),
		bind("R", "retry all", "Retry every blocked chat", func() tea.Cmd { return p.retry("") }).when(open && anyBlocked),
		bind("s", "stop", "Stop this chat, and clear its queue", func() tea.Cmd { return p.stop(chat.ID) }).when(found && chat.State != room.Settled),
		bind("S", "stop all", "Stop the whole room", func() tea.Cmd { return p.stop("") }).when(found && (view.State != room.Settled || len(view.Warnings) > 0)),
		bind("c", "compile", "Combine the answers into one", p.compileForm).when(open && view.State == room.Settled),
		bind("v", "result", "Read the latest compile", p.showCompiled).when(view.Compile != nil),
		bind("y", "copy", "Copy this chat's last answer", func() tea.Cmd { return p.copyAnswer(chat.Name+"'s last answer", answer) }).when(answer != ""),
		bind("m", "write to one", "Write to this chat alone", write(true)).when(open),
		bind("e", "edit", "Edit this chat", func() tea.Cmd { return p.chatForm(chat.Chat, nil) }).when(found),
		bind("n", "add chat", "Add a chat", func() tea.Cmd {
			return p.chatForm(room.Chat{Model: chat.Model, Tools: chat.Tools, Active: true, HistoryLimit: room.DefaultHistoryLimit}, nil)
		}).when(p.room.loaded),
		p.backendsAction(),
		bind("z", "zoom", "Give this chat the whole width, or not", just(func() { p.zoomed = !p.zoomed })),
		bind("t", "thinking", "Show or fold thinking and tool results", just(func() { p.thinking = !p.thinking })),
		bind("E", "edit room", "Edit the room's name and system prompt", func() tea.Cmd { return p.roomForm(view.Settings) }).when(found),
		bind("a", "action", "Copy this chat's Action URL, for LibreChat", func() tea.Cmd { return p.copyAction(p.id, chat.Chat) }).when(found),
		bind("C", "clear", "Clear this chat's history, after asking", func() tea.Cmd { return p.discard("Clear", chat, (*room.Store).ClearChat) }).when(found),
		bind("x delete", "remove", "Remove this chat, after asking", func() tea.Cmd { return p.discard("Remove", chat, (*room.Store).RemoveChat) }).when(found),
	}, p.scrollActions(chat))
}

func (p *roomPage) retry(chat room.ChatID) tea.Cmd {
	return p.work("Retrying", func(ctx context.Context) (string, error) {
		retried, err := p.engine.Rooms.Retry(ctx, string(p.id), string(chat))
		return "Retrying " + plain.Count(len(retried), "chat") + ".", err
	})
}

func (p *roomPage) stop(chat room.ChatID) tea.Cmd {
	return p.workThen("Stopping", func(ctx context.Context) result {
		dropped, err := p.engine.Rooms.Stop(ctx, string(p.id), string(chat))
		return func() tea.Cmd {
			if err != nil {
				return p.fail(err)
			}
			var lines []line
			for _, d := range dropped {
				lines = append(lines, strong.of(d.Name))
				for i, prompt := range d.Prompts {
					was := muted.of("  queued   ")
					if i == 0 && d.Aborted {
						was = warn.of("  aborted  ")
					}
					lines = append(lines, join(was, text.of(gist(prompt.Content))).clip(dialogWidth-5))
				}
			}
			if len(lines) == 0 {
				return p.toast.say(good, "Nothing was running or queued.")
			}
			return p.tell(warn, "Stopped, and dropped these prompts", lines...)
		}
	})
}

// gist is the start of a text, on one line.
func gist(s string) string {
	const enough = 600
	return strings.Join(strings.Fields(strings.ToValidUTF8(s[:min(len(s), enough)], "")), " ")
}

func (p *roomPage) discard(verb string, chat room.ChatView, do func(*room.Store, context.Context, string, string) (room.ChatView, error)) tea.Cmd {
	doing, fate := "Moving its history to the trash", "goes to the trash, from where it can be restored as a room of its own"
	if !p.engine.Rooms.HasTrash() {
		doing, fate = "Deleting its history", "is deleted for good, as trashDays is 0"
	}
	return p.confirm(verb+" "+chat.Name+"?", verb, func() tea.Cmd {
		return p.work(doing, func(ctx context.Context) (string, error) {
			_, err := do(p.engine.Rooms, ctx, string(p.id), string(chat.ID))
			return "", err
		})
	}, text.f("Its history of %s %s.", plain.Count(chat.MessageCount, "message"), fate))
}

// copyAnswer copies the Markdown as the model wrote it, without what could steer a terminal it is pasted into.
func (d *desk) copyAnswer(what, answer string) tea.Cmd {
	return tea.Batch(tea.SetClipboard(plain.Tabbed(answer)), d.toast.say(good, "Copied "+what+". "+copyFallback+"."))
}
