package review

import (
	"slices"

	"multichat/engine/ops"
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

// queuePage lists the landings that are under way, and then those that ended lately.
type queuePage struct {
	kit.Static
	*pane.Context
	queue *Queue
	table kit.Table[session.Landing]
}

func newQueuePage(q *Queue) *queuePage {
	type row = session.Landing
	key := func(l row) string { return string(l.Session) }
	return &queuePage{Context: q.Context, queue: q, table: kit.Table[row]{Key: key, Awaited: key(q.foremost()), Columns: []kit.Column[row]{
		{Title: "Session", Wish: 28, Share: 2, Cell: func(l row) kit.Line { return landingName(q.Context, l) }},
		{Title: "State", Cell: func(l row) kit.Line { return Word(ops.LandingStanding(l)) }},
		{Title: "Time", Right: true, Cell: func(l row) kit.Line { return kit.Age(l.Since) }},
		{Title: "Detail", Share: 3, Cell: func(l row) kit.Line { return kit.Text.Of(ops.LandingStanding(l).Text) }},
	}}}
}

func (p *queuePage) Actions() []kit.Action {
	l, found := p.table.Selected()
	f := session.Facts{ID: l.Session, Task: l.Title}
	if v, live := p.Session(l.Session); live {
		f = v.Facts
	}
	return kit.Foremost(NeedsOf(l), slices.Concat(LandActions(p.Context, f, found && !l.Removed),
		[]kit.Action{SyncAction(p.Context, f, found && !l.Removed)}, p.table.Actions()))
}

// NeedsOf is the keys that a landing calls for.
func NeedsOf(l session.Landing) string {
	switch {
	case !l.Over():
		return "K O"
	case l.Code == "MERGE_CONFLICT":
		return "S"
	case l.FailedCheck():
		return "F O"
	case l.FailedCommit():
		return "F"
	}
	return ""
}

func (p *queuePage) Draw(width, height int) []kit.Line {
	p.queue.news = nil // they are all here
	p.table.Set(p.Landings())
	l, found := p.table.Selected()
	if !found {
		return p.Status.Instead(width, height, "Nothing is landing", "I lands a session: it checks the merge result, moves the branch, and puts the session away.")
	}
	s := ops.LandingStanding(l)
	lines := []kit.Line{Sentence(s)}
	if l.Error != "" {
		lines = kit.Text.Lines(string(l.Code) + ": " + l.Error)
	}
	for _, note := range l.Notes {
		lines = append(lines, kit.Warn.Lines(note)...)
	}
	if l.Hint != "" {
		lines = append(lines, kit.Muted.Of(l.Hint))
	}
	lines = kit.AtMost(height/2, kit.WrapAll(width-2, lines))
	return p.table.Above(width, height, kit.Footnote(width, max(len(lines), 3), landingName(p.Context, l), lines...))
}
