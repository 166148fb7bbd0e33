// Package rooms is the pane of rooms, and a room's own pages.
package rooms

import (
	"context"
	"slices"
	"strconv"
	"time"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/room"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

// Pane lists the rooms of one shelf.
type Pane struct {
	*pane.Context
	openBackends func() tea.Cmd
	shelf        ops.Shelf
	rooms        *kit.Feed[[]room.Summary]
	table        kit.Table[room.Summary]
	drafts       map[room.ID]*draft
}

const (
	current  ops.Shelf = "current"
	archived ops.Shelf = "archived"
	trashed  ops.Shelf = "trash"
	asks     ops.Shelf = "asks"
)

// shelves are in the order that the filter goes through them.
var shelves = []struct {
	shelf       ops.Shelf
	name, empty string
	hints       []string
}{
	{current, "Current", "No current rooms", []string{"A room puts one prompt to several models, and shows the answers side by side.", "Press n to make one."}},
	{archived, "Archived", "No room is archived", []string{"An archived room keeps everything, and takes no prompts."}},
	{trashed, "Trash", "No room is in the trash", []string{"Deleted rooms, and the histories of cleared and removed chats, stay here for trashDays."}},
	{asks, "Asks", "Nothing has been asked", []string{"Each question that you put with multichat ask is a room here, in which you can go on."}},
}

// New is given the way to the page on which model servers are added.
func New(c *pane.Context, openBackends func() tea.Cmd) *Pane {
	type row = room.Summary
	p := &Pane{Context: c, openBackends: openBackends, shelf: current, rooms: new(kit.Feed[[]row]), drafts: map[room.ID]*draft{}}
	p.table = kit.Table[row]{Key: func(r row) string { return string(r.ID) }, Open: p.enter, Columns: []kit.Column[row]{
		{Title: "Room", Least: 16, Share: 3, Cell: func(r row) kit.Line { return kit.Join(kit.Strong.Of(r.Name), kit.Text.Of(" "+kit.Gist(r.Ask))) }},
		{Title: "State", Least: 9, Cell: summaryState},
		{Title: "Chats", Right: true, Cell: func(r row) kit.Line { return kit.Text.Of(strconv.Itoa(r.Chats)) }},
		{Title: "Age", Right: true, Cell: func(r row) kit.Line { return kit.Muted.Of(plain.Duration(time.Since(r.Created))) }},
		{Title: "Models", Share: 4, Cell: func(r row) kit.Line { return kit.Muted.Of(r.ModelList()) }},
	}}
	return p
}

func summaryState(r room.Summary) kit.Line {
	if !r.Expires.IsZero() {
		return kit.Muted.Of(plain.Duration(time.Until(r.Expires).Round(time.Hour)) + " left")
	}
	return roomState(r.State)
}

func roomState(state room.State) kit.Line {
	switch state {
	case room.Running:
		return kit.Accent.Of("● RUNNING")
	case room.Blocked:
		return kit.Bad.Bolder().Of("! BLOCKED")
	case room.Pending:
		return kit.Warn.Of("◌ PENDING")
	default:
		return kit.Good.Of("✓ SETTLED")
	}
}

func (p *Pane) Poll() tea.Cmd {
	shelf := p.shelf
	return p.rooms.Poll(p.Window, p.Pace(), func(ctx context.Context) ([]room.Summary, error) {
		return ops.ListRooms.Run(ctx, p.Home, ops.ListRoomsRequest{Shelf: shelf})
	})
}

func (p *Pane) filter(shelf ops.Shelf) tea.Cmd {
	p.shelf, p.rooms = shelf, new(kit.Feed[[]room.Summary])
	p.table.Set(nil)
	return nil
}

func (p *Pane) shelfIndex() int {
	for i, s := range shelves {
		if s.shelf == p.shelf {
			return i
		}
	}
	return 0
}

func (p *Pane) Actions() []kit.Action {
	r, found := p.table.Selected()
	kept := found && p.shelf != trashed
	return slices.Concat([]kit.Action{
		kit.Bind("enter", "open", "Open the room", p.enter).When(kept),
		kit.Bind("n", "new", "Make a room", p.newRoom),
		kit.Bind("u", "restore", "Bring it back from the archive or the trash", func() tea.Cmd { return restoreRoom(p.Context, r.ID, r.Name) }).When(found && (p.shelf == trashed || r.Archived)),
		kit.Bind("e", "edit", "Change its name or its system prompt", func() tea.Cmd { return p.editRoom(r.ID) }).When(kept),
		kit.Bind("f", "filter", "Show current, archived or deleted rooms, or asks", func() tea.Cmd { return p.filter(shelves[(p.shelfIndex()+1)%len(shelves)].shelf) }),
		backendsAction(p.openBackends),
		kit.Bind("a", "archive", "Hide it, keeping all of it", func() tea.Cmd { return p.archive(r) }).When(found && p.shelf == current),
		kit.Bind("w", "export", "Write it to a file, as Markdown or JSON", func() tea.Cmd { return exportRoom(p.Context, r.ID) }).When(kept),
		kit.Bind("x delete", "delete", "Move it to the trash, after asking", func() tea.Cmd { return deleteRoom(p.Context, r) }).When(kept),
	}, p.table.Actions())
}

func (p *Pane) enter() tea.Cmd {
	if r, found := p.table.Selected(); found && p.shelf != trashed {
		return p.openRoom(r.ID, !r.Archived)
	}
	return nil
}

func (p *Pane) openRoom(id room.ID, typing bool) tea.Cmd {
	if p.drafts[id] == nil {
		p.drafts[id] = &draft{Field: kit.Field{Rows: 1}}
	}
	return p.Open(&roomPage{Context: p.Context, openBackends: p.openBackends, id: id, prompt: p.drafts[id], typing: typing, columns: map[room.ChatID]*chatColumn{}})
}

func (p *Pane) archive(r room.Summary) tea.Cmd {
	return p.Work("Archiving "+r.Name, func(ctx context.Context) (string, error) {
		_, err := ops.ArchiveRoom.Run(ctx, p.Home, ops.InRoom{Room: string(r.ID)})
		return "Archived " + r.Name + ". Press f to see the archive.", err
	})
}

func restoreRoom(c *pane.Context, id room.ID, name string) tea.Cmd {
	return c.Work("Restoring "+name, func(ctx context.Context) (string, error) {
		view, err := ops.RestoreRoom.Run(ctx, c.Home, ops.InRoom{Room: string(id)})
		return "Restored " + view.Name + ".", err
	})
}

func (p *Pane) Draw(width, height int) []kit.Line {
	var filter kit.Line
	for _, s := range shelves {
		name := kit.Muted.Of(" " + s.name + " ")
		if s.shelf == p.shelf {
			name = kit.Accent.Of("[" + s.name + "]")
		}
		filter = kit.Join(filter, name.Clickable(func() tea.Cmd { return p.filter(s.shelf) }), kit.Gap(1))
	}
	p.table.Set(p.rooms.Value)
	top := []kit.Line{kit.Join(kit.Gap(1), filter)}
	if _, found := p.table.Selected(); !found {
		s := shelves[p.shelfIndex()]
		return append(top, p.rooms.Instead(width, height-1, s.empty, s.hints...)...)
	}
	return append(top, p.table.Above(width, height-1, p.rooms.Trouble(width))...)
}

func backendsAction(open func() tea.Cmd) kit.Action {
	return kit.Bind("b", "backends", "Add, check and start model servers", open)
}
