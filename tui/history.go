package tui

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/session"
)

type historyPane struct {
	*desk
	entries feed[[]session.Entry]
	table   table[session.Entry]
}

func newHistoryPane(d *desk) *historyPane {
	type entry = session.Entry
	p := &historyPane{desk: d}
	p.table = table[entry]{key: func(e entry) string { return string(e.ID) }, open: p.inspect, columns: []column[entry]{
		{title: "Ended", right: true, cell: func(e entry) line { return join(age(e.Ended), muted.of(" ago")) }},
		{title: "Project", share: 2, cell: func(e entry) line { return text.of(e.ProjectName) }},
		{title: "Task", share: 4, cell: func(e entry) line { return text.of(e.Task) }},
		{title: "How it ended", share: 4, cell: outcome},
		{title: "Worktree", cell: worktreeFate},
		{title: "Session", share: 1, least: 7, cell: func(e entry) line { return muted.of(string(e.ID)) },
			brief: func(e entry, width int) line { return muted.of(e.ID.Key()).cut(0, width) }},
	}}
	return p
}

func outcome(e session.Entry) line {
	if (session.End{Reason: e.Reason}).Abnormal() || e.ExitCode != nil && *e.ExitCode != 0 || e.SetupExit != 0 {
		return warn.of(e.Outcome)
	}
	return text.of(e.Outcome)
}

func worktreeFate(e session.Entry) line {
	switch {
	case !e.Worktree:
		return muted.of("none")
	case e.Resume == "":
		return muted.of("gone")
	case e.Removed:
		return muted.of("in trash")
	}
	return good.of("kept")
}

func (p *historyPane) poll() tea.Cmd {
	settings := p.settings()
	return p.entries.poll(p.desk, settings.HistoryRefresh, func(ctx context.Context) ([]session.Entry, error) {
		return p.engine.History(ctx, settings.HistoryLimit)
	})
}

func (p *historyPane) actions() []action {
	e, found := p.table.selected()
	return slices.Concat([]action{
		bind("enter i", "details", "Show its facts and output", p.inspect).when(found),
		p.diffAction(e.Facts, e.Resume != ""),
		bind("c", "copy resume", "Copy the command that continues it", func() tea.Cmd { return p.copyShort("the command", e.Resume) }).when(e.Resume != ""),
	}, p.table.actions())
}

func (p *historyPane) inspect() tea.Cmd {
	e, _ := p.table.selected()
	return p.open(&detailPage{desk: p.desk, facts: e.Facts, ending: []fact{
		{"Ended", moment(e.Ended)}, {"How", outcome(e)}, {"Worktree", worktreeFate(e)}, {"Resume", accent.of(e.Resume)},
	}})
}

func (p *historyPane) draw(width, height int) []line {
	p.table.set(p.entries.value)
	e, found := p.table.selected()
	if !found {
		return p.entries.instead(width, height, "No session has finished yet", "Each one that ends is listed here, with how it ended.")
	}
	resume := muted.of("It has no worktree to continue in.")
	if e.Resume != "" {
		resume = join(muted.of("To continue it: "), accent.of(e.Resume))
	}
	title := join(strong.of(string(e.ID)), text.of("  "+about(e.Facts)))
	note := footnote(width, 2, title, join(outcome(e), muted.of(", "), moment(e.Ended)).clip(width-2), resume)
	return p.table.above(width, height, append(p.entries.trouble(width), note...))
}
