// Package races is the pane of races: their list, and the contestants of one side by side.
package races

import (
	"cmp"
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/race"
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

// Sessions is what the pane of sessions does for a contestant.
type Sessions interface {
	Attach(session.ID) tea.Cmd
	OpenInbox(session.View) tea.Cmd
	MarkSeen(session.View) tea.Cmd
	HostSize() ops.Size
}

// heightForList is where the list of races fits over the cards.
const heightForList = 14

// Pane lists the races, and under them shows the selected one.
type Pane struct {
	*pane.Context
	sessions Sessions
	list     kit.Feed[ops.RaceList]
	table    kit.Table[race.Summary]
	board    *board
	unsent   *kit.Form
	lastWith string
}

// A board is one race's contestants, with the user's place among them.
type board struct {
	id     race.ID
	feed   kit.Feed[ops.RaceReport]
	chosen race.Name // until the user chooses, it is the winner
	marked []race.Name
	first  int
}

// New has read nothing yet.
func New(c *pane.Context, sessions Sessions) *Pane {
	type row = race.Summary
	p := &Pane{Context: c, sessions: sessions, board: &board{}}
	p.list.Changed = p.announce
	p.table = kit.Table[row]{Key: func(r row) string { return string(r.ID) }, Columns: []kit.Column[row]{
		{Title: "Race", Least: 14, Share: 2, Cell: func(r row) kit.Line { return kit.Strong.Of(r.Name) }},
		{Title: "State", Least: 8, Cell: func(r row) kit.Line { return stateWord(r.State) }},
		{Title: "Result", Least: 12, Share: 2, Cell: func(r row) kit.Line { return kit.Text.Of(r.Result()) }},
		{Title: "Age", Right: true, Cell: func(r row) kit.Line { return kit.Muted.Of(plain.Duration(time.Since(r.Started))) }},
		{Title: "Project", Share: 1, GivesWay: 1, Cell: func(r row) kit.Line { return kit.Muted.Of(r.ProjectName) }},
		{Title: "Task", Share: 4, GivesWay: 2, Cell: func(r row) kit.Line { return kit.Muted.Of(r.Title) }},
	}}
	return p
}

func (p *Pane) pollList(pause time.Duration) tea.Cmd {
	pane.OnChange(p.Context, &p.list)
	return p.list.Poll(p.Window, pause, func(ctx context.Context) (ops.RaceList, error) { return ops.ListRaces.Run(ctx, p.Home, ops.Nothing{}) })
}

func (p *Pane) Poll() tea.Cmd {
	cmds := []tea.Cmd{p.pollList(p.Pace())}
	r, found := p.table.Selected()
	if !found {
		return cmds[0]
	}
	p.follow(r.ID)
	for _, e := range p.board.feed.Value.Contestants { // its card says that it is done, and more
		if v, live := p.Session(e.Session); live && e.Rank > 0 && len(p.Dialogs) == 0 {
			cmds = append(cmds, p.sessions.MarkSeen(v))
		}
	}
	pane.OnChange(p.Context, &p.board.feed)
	return tea.Batch(append(cmds, p.board.feed.Poll(p.Window, p.Pace(), func(ctx context.Context) (ops.RaceReport, error) {
		return ops.GetRace.Run(ctx, p.Home, ops.InRace{Race: string(r.ID)})
	}))...)
}

func (p *Pane) follow(id race.ID) {
	if p.board.id != id {
		p.board = &board{id: id}
	}
}

// entries keeps the order of the start, so that no card moves under the user's keys.
func (b *board) entries() (all []race.Entry) {
	for _, name := range b.feed.Value.With {
		all = append(all, b.feed.Value.Entry(name))
	}
	return all
}

func (b *board) index() int {
	v := b.feed.Value
	return max(slices.Index(v.With, cmp.Or(b.chosen, v.Picked, v.Winner)), 0)
}

// selected is zero until the race has been read.
func (b *board) selected() (e race.Entry) {
	if all := b.entries(); len(all) > 0 {
		e = all[b.index()]
	}
	return e
}

func (b *board) move(by int) {
	with := b.feed.Value.With
	b.chosen = with[(b.index()+by+len(with))%len(with)]
}

func (b *board) toggleMark() {
	name := b.selected().Name
	if b.chosen = name; slices.Contains(b.marked, name) {
		b.marked = slices.DeleteFunc(b.marked, func(other race.Name) bool { return other == name })
	} else {
		b.marked = append(b.marked, name)
	}
}

func (p *Pane) Draw(width, height int) []kit.Line {
	p.table.Set(p.list.Value.Races)
	r, found := p.table.Selected()
	if !found {
		return p.list.Instead(width, height, "No races", append([]string{
			"A race gives one task to several agents and models, checks each, and ranks them. You land the best.", "Press n to start one.",
		}, p.list.Value.Warnings...)...)
	}
	p.follow(r.ID)
	top := p.list.Trouble(width)
	if rows := min(len(p.table.Rows), max(height/6-1, 2)) + 1; len(p.table.Rows) > 1 && height >= heightForList {
		top = append(top, kit.Exactly(rows, p.table.Draw(width, rows))...)
	}
	if !p.board.feed.Loaded || p.board.feed.Value.ID == "" {
		return append(top, p.board.feed.Instead(width, height-len(top), "")...)
	}
	top = append(top, p.board.feed.Trouble(width)...)
	return append(top, p.drawBoard(width, height-len(top), height < heightForList && len(p.table.Rows) > 1)...)
}
