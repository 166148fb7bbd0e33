package sessions

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/ops"
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

type HistoryPane struct {
	*controls
	entries kit.Feed[[]session.Entry]
	table   kit.Table[session.Entry]
}

func NewHistory(live *Pane) *HistoryPane {
	type entry = session.Entry
	p := &HistoryPane{controls: live.controls}
	p.table = kit.Table[entry]{Key: func(e entry) string { return string(e.ID) }, Open: p.inspect, Columns: []kit.Column[entry]{
		{Title: "Ended", Right: true, Cell: func(e entry) kit.Line { return kit.Join(kit.Age(e.Ended), kit.Muted.Of(" ago")) }},
		{Title: "Task", Wish: 34, Share: 4, Cell: func(e entry) kit.Line { return kit.Text.Of(e.Title()) }},
		{Title: "Project", Share: 2, Cell: func(e entry) kit.Line { return kit.Text.Of(e.ProjectName) }},
		{Title: "How it ended", Wish: 18, Share: 4, Cell: outcome},
		{Title: "Worktree", Cell: worktreeFate},
		{Title: "Session", Share: 1, Least: 7, GivesWay: 1, Cell: func(e entry) kit.Line { return kit.Muted.Of(string(e.ID)) },
			Brief: func(e entry, width int) kit.Line { return kit.Muted.Of(e.ID.Key()).Cut(0, width) }},
	}}
	return p
}

func outcome(e session.Entry) kit.Line {
	if (session.End{Reason: e.Reason}).Abnormal() || e.ExitCode != nil && *e.ExitCode != 0 || e.SetupExit != 0 {
		return kit.Warn.Of(e.Outcome)
	}
	return kit.Text.Of(e.Outcome)
}

func worktreeFate(e session.Entry) kit.Line {
	switch {
	case !e.Worktree:
		return kit.Muted.Of("none")
	case e.Resume == "":
		return kit.Muted.Of("gone")
	case e.Removed:
		return kit.Muted.Of("in trash")
	}
	return kit.Good.Of("kept")
}

func (p *HistoryPane) Poll() tea.Cmd {
	return p.entries.Poll(p.Window, p.Settings().HistoryRefresh.Duration(), func(ctx context.Context) ([]session.Entry, error) {
		return ops.GetHistory.Run(ctx, p.Home, ops.HistoryRequest{})
	})
}

func (p *HistoryPane) Actions() []kit.Action {
	e, found := p.table.Selected()
	r := finishedRow(e)
	return kit.Foremost("r enter d I m c", slices.Concat([]kit.Action{
		kit.Bind("enter i", "details", "Show its facts and output", p.inspect).When(found),
		kit.Bind("c", "copy resume", "Copy the command that continues it", func() tea.Cmd { return p.CopyShort("the command", e.Resume) }).When(e.Resume != ""),
	}, p.lastingActions(r, []row{r}, func() {}), p.table.Actions()))
}

func (p *HistoryPane) inspect() tea.Cmd {
	e, _ := p.table.Selected()
	return p.Open(&detailPage{controls: p.controls, last: finishedRow(e)})
}

func (p *HistoryPane) Draw(width, height int) []kit.Line {
	p.table.Set(p.entries.Value)
	e, found := p.table.Selected()
	if !found {
		return p.entries.Instead(width, height, "No session has finished yet", "Each one that ends is listed here, with how it ended.")
	}
	resume := kit.Muted.Of("It has no worktree to continue in.")
	if e.Resume != "" {
		resume = kit.Join(kit.Muted.Of("r resumes it, as does: "), kit.Accent.Of(e.Resume))
	}
	title := kit.Join(pane.About(e.Facts), kit.Muted.Of("  "+string(e.ID)))
	note := kit.Footnote(width, 2, title, kit.Join(outcome(e), kit.Muted.Of(", "), kit.Moment(e.Ended)).Clip(width-2), resume)
	return p.table.Above(width, height, append(p.entries.Trouble(width), note...))
}

// Selected is the session that an operation's form starts with.
func (p *HistoryPane) Selected() session.Facts {
	e, _ := p.table.Selected()
	return pane.Finished(e.Facts)
}
