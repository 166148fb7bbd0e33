package cleanup

import (
	"cmp"
	"context"
	"path/filepath"
	"time"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/cleanup"
	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

// A worktreeRow is a finished worktree, in place or in the trash.
type worktreeRow struct {
	session.Facts // those that name it; the ID is empty for a stray folder or a spare
	trashed       bool
	verdict       kit.Line
	code, reason  string
	cause         string // the reason without its next step
	when          time.Time
	size          string
}

func (l worktreeRow) key() string     { return cmp.Or(string(l.ID), l.Workspace) }
func (l worktreeRow) title() kit.Line { return pane.About(l.Facts) }

func factsOf(item cleanup.Item) session.Facts {
	return session.Facts{ID: item.Session, ProjectName: item.Project, Task: item.Task, AgentName: item.AgentName, Branch: item.Branch, Workspace: item.Workspace, Worktree: true}
}

func worktreeRows(items []cleanup.Item, trash []cleanup.Entry, measured sizes) []worktreeRow {
	var rows []worktreeRow
	for _, item := range items {
		verdict := kit.Warn
		if item.Verdict == cleanup.Safe {
			verdict = kit.Good
		}
		row := worktreeRow{
			Facts:   factsOf(item),
			verdict: verdict.Bolder().Of(string(item.Verdict)), code: string(item.Code), reason: item.Reason, cause: item.Cause,
			when: item.Ended, size: measured.of(item),
		}
		if row.ID == "" {
			row.Task = filepath.Base(item.Workspace)
		}
		rows = append(rows, row)
	}
	for _, entry := range trash {
		row := worktreeRow{
			Facts:   session.Facts{ID: entry.Session, ProjectName: entry.Project, Task: entry.Task, AgentName: entry.AgentName, Branch: entry.Branch},
			trashed: true,
			verdict: kit.Muted.Of("TRASH"), code: string(entry.Code), when: entry.Removed, size: plain.Bytes(entry.Size),
			reason: entry.Fate(),
		}
		if entry.Expires == nil {
			row.verdict, row.code = kit.Warn.Of("TRASH"), "STAYS"
		}
		rows = append(rows, row)
	}
	return rows
}

func spareRows(ctx context.Context, home *ops.Home) []worktreeRow {
	var rows []worktreeRow
	spares, _ := ops.ListSpares.Run(ctx, home, ops.Nothing{})
	for _, spare := range spares {
		row := worktreeRow{
			Facts: session.Facts{ProjectName: spare.Project, Task: "for the next session", Workspace: spare.Folder}, verdict: kit.Muted.Of("SPARE"),
			code: "MAKING", reason: spare.Describe(), when: spare.Asked, size: "…",
		}
		if spare.Ready() {
			size, _ := ops.MeasureFolder.Run(ctx, home, ops.Path{Path: spare.Folder})
			row.code, row.size = "READY", plain.Bytes(size)
		}
		rows = append(rows, row)
	}
	return rows
}

func worktreeColumns() []kit.Column[worktreeRow] {
	return []kit.Column[worktreeRow]{
		{Title: "Verdict", Cell: func(l worktreeRow) kit.Line { return l.verdict }},
		{Title: "Task", Least: 12, Wish: 28, Share: 6, Cell: func(l worktreeRow) kit.Line { return kit.Text.Of(kit.Dotted(l.Task, l.AgentName)) }},
		{Title: "Project", Share: 3, Cell: func(l worktreeRow) kit.Line { return kit.Text.Of(l.ProjectName) }},
		{Title: "Age", Right: true, Cell: func(l worktreeRow) kit.Line { return kit.Age(l.when) }},
		{Title: "Size", Right: true, Least: 7, Cell: func(l worktreeRow) kit.Line { return kit.Muted.Of(l.size) }},
		{Title: "Reason", Least: 18, Share: 6, Cell: reasonCell, Brief: func(l worktreeRow, width int) kit.Line {
			if width < 44 {
				return kit.Text.Of(l.code)
			}
			return reasonCell(l)
		}},
	}
}

func reasonCell(l worktreeRow) kit.Line {
	return kit.Join(kit.Text.Of(l.code), kit.Muted.Of("  "+l.reason))
}

// sizes measures each finished worktree once, one at a time: it means walking
// the whole folder. One that is resumed and ends again is measured again.
type sizes struct {
	known map[measurement]int64
	busy  bool
}

type measurement struct {
	workspace string
	ended     int64
}

func measurementOf(item cleanup.Item) measurement {
	return measurement{item.Workspace, item.Ended.UnixNano()}
}

func (s sizes) of(item cleanup.Item) string {
	if size, known := s.known[measurementOf(item)]; known {
		return plain.Bytes(size)
	}
	return "…"
}

func (s *sizes) poll(c *pane.Context, items []cleanup.Item) tea.Cmd {
	for _, item := range items {
		if _, known := s.known[measurementOf(item)]; known || s.busy {
			continue
		}
		s.busy = true
		return func() tea.Msg {
			size, _ := ops.MeasureFolder.Run(c.Ctx, c.Home, ops.Path{Path: item.Workspace})
			return kit.Result(kit.Just(func() { s.known[measurementOf(item)], s.busy = size, false }))
		}
	}
	return nil
}
