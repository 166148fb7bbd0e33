package rooms

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/ops"
	"multichat/engine/room"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

const (
	narrowestChat = 36
	streamingPace = 100 * time.Millisecond
)

// roomPage is one room: its chats in columns, and a prompt box under them.
type roomPage struct {
	*pane.Context
	openBackends func() tea.Cmd
	id           room.ID
	room         kit.Feed[roomSnapshot]
	columns      map[room.ChatID]*chatColumn

	focus, across int         // the chat that keys act on, and how many show at once
	awaited       room.ChatID // a chat to focus once it comes
	zoomed        bool
	thinking      bool // thinking text is shown whole

	prompt *draft
	typing bool
	single bool // the prompt is for the focused chat alone
	outbox []outgoing
}

// roomSnapshot is a room, with the histories in view that had changed.
type roomSnapshot struct {
	room.View
	histories map[room.ChatID]chatHistory
}

func (s roomSnapshot) busy() bool {
	return s.State.Busy() || slices.ContainsFunc(s.Chats, func(c room.ChatView) bool { return c.State.Busy() })
}

func (p *roomPage) chats() []room.ChatView { return p.room.Value.Chats }

func (p *roomPage) focused() (chat room.ChatView, found bool) {
	if p.focus >= len(p.chats()) {
		return chat, false
	}
	return p.chats()[p.focus], true
}

func (p *roomPage) column(id room.ChatID) *chatColumn {
	if p.columns[id] == nil {
		p.columns[id] = new(chatColumn)
	}
	return p.columns[id]
}

// shown is the page of chats that the focus is on.
func (p *roomPage) shown() (first, end int) {
	across := max(p.across, 1)
	first = p.focus / across * across
	return first, min(first+across, len(p.chats()))
}

func (p *roomPage) Poll() tea.Cmd {
	first, end := p.shown()
	held := map[room.ChatID]extent{}
	for _, chat := range p.chats()[first:end] {
		c := p.column(chat.ID)
		if held[chat.ID] = c.extent(); c.extent().lacks(chat) && p.room.Err == nil {
			p.room.Expire()
		}
	}
	pace := p.Pace()
	if p.room.Value.busy() {
		pace = min(pace, streamingPace)
	}
	p.room.Changed = p.take
	return tea.Batch(p.markSeen(p.chats()[first:end]),
		p.room.Poll(p.Window, pace, func(ctx context.Context) (roomSnapshot, error) { return gatherRoom(ctx, p.Home, p.id, held) }))
}

func gatherRoom(ctx context.Context, home *ops.Home, id room.ID, held map[room.ChatID]extent) (roomSnapshot, error) {
	view, err := ops.GetRoom.Run(ctx, home, ops.GetRoomRequest{Room: string(id), Last: new(ops.Count)})
	snapshot := roomSnapshot{view, map[room.ChatID]chatHistory{}}
	for i, chat := range view.Chats {
		if h, shown := held[chat.ID]; shown && h.lacks(chat) && err == nil {
			var page room.Page
			from := h.start(chat)
			page, err = ops.ReadMessages.Run(ctx, home, ops.MessagesRequest{
				InChat: ops.InChat{Room: string(id), Chat: string(chat.ID)}, Limit: new(ops.Count(max(chat.MessageCount-from, 1))),
			})
			snapshot.histories[chat.ID] = chatHistory{page, extent{loaded: true, updated: chat.Updated, from: from}}
			if page.Total != chat.MessageCount {
				view.Chats[i].Live = nil // that turn has ended since, and is in the page
			}
		}
	}
	return snapshot, err
}

func (p *roomPage) take(before, now roomSnapshot) tea.Cmd {
	if now.busy() && !before.busy() {
		p.room.Expire() // the slow pace was set before this was known
	}
	p.typing = p.typing && !now.Archived
	for id, h := range now.histories {
		p.column(id).take(h)
	}
	for i, chat := range now.Chats {
		if chat.ID == p.awaited {
			p.focus, p.awaited = i, ""
			return nil
		}
	}
	// The focus stays with its chat. If that has gone, a prompt for it must not reach another unnoticed.
	if p.focus < len(before.Chats) {
		i := slices.IndexFunc(now.Chats, func(c room.ChatView) bool { return c.ID == before.Chats[p.focus].ID })
		if i >= 0 {
			p.focus = i
		} else if p.single {
			p.typing = false
		}
	}
	p.focus = max(min(p.focus, len(now.Chats)-1), 0)
	return nil
}

func (p *roomPage) Draw(width, height int) []kit.Line {
	view := p.room.Value.View
	if len(view.Chats) == 0 {
		return p.room.Instead(width, height, "This room has no chats", "Press esc, then n to add one.")
	}
	if p.across = max(width/narrowestChat, 1); p.zoomed {
		p.across = 1
	}
	top := append([]kit.Line{p.drawTitle(width)}, p.room.Trouble(width)...)
	for _, warning := range view.Warnings {
		top = append(top, kit.Indent(1, kit.Warn.Of("! "+warning).Wrap(width-2))...)
	}
	foot := p.drawPrompt(width, height)
	room := max(height-len(top)-len(foot), 0)
	first, end := p.shown()
	each := width / min(p.across, len(view.Chats))
	if len(view.Chats) > p.across && end-first < p.across && !p.zoomed {
		each = width / (end - first)
	}
	body := kit.Exactly(room, nil)
	for i := first; i < end; i++ {
		if i == end-1 {
			each = width - each*(end-first-1)
		}
		lines := p.column(view.Chats[i].ID).draw(each, room, view.Chats[i], columnLook{i == p.focus && (!p.typing || p.single), p.thinking, p.slotOf(view.Chats[i])})
		for y, l := range kit.Exactly(room, lines) {
			body[y] = kit.Join(body[y], l.Clickable(kit.Just(func() { p.focus, p.typing = i, p.typing && p.single })))
		}
	}
	return slices.Concat(top, body, foot)
}

func (p *roomPage) drawTitle(width int) kit.Line {
	view := p.room.Value.View
	var place kit.Line
	if first, end := p.shown(); end-first < len(view.Chats) {
		// A mark for each chat, so that one that is out of view can still be watched.
		for i, chat := range view.Chats {
			mark := roomState(chat.State).Cut(0, 1)
			if chat.Approval != nil {
				mark = chatState(chat).Cut(0, 1)
			}
			if i == first {
				mark = kit.Join(kit.Muted.Of("["), mark)
			}
			if i == end-1 {
				mark = kit.Join(mark, kit.Muted.Of("]"))
			}
			place = kit.Join(place, mark.Clickable(kit.Just(func() { p.focus = i })))
		}
		if end-first == 1 {
			place = kit.Join(kit.Muted.F(" %d of %d ", end, len(view.Chats)), place)
		} else {
			place = kit.Join(kit.Muted.F(" %d-%d of %d ", first+1, end, len(view.Chats)), place)
		}
	}
	state := kit.Join(kit.Gap(2), roomState(view.State))
	if c := view.Compile; c != nil && c.State.Busy() {
		state = kit.Join(state, kit.Muted.Of(" compiling"))
	}
	name := kit.Strong.Of(view.Name).Clip(max(width-place.Width()-state.Width()-3, 8))
	return kit.Spread(width, kit.Join(kit.Gap(1), name, state), kit.Join(place, kit.Gap(1)))
}
