package tui

import (
	"cmp"
	"context"
	"path/filepath"
	"time"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/cleanup"
	"multichat/engine/session"
	"multichat/engine/workspace"
)

// A leftover is a finished worktree, in place or in the trash.
type leftover struct {
	id            session.ID // empty for a stray folder or a spare
	project, task string
	branch        string
	workspace     string
	trashed       bool
	verdict       line
	code, reason  string
	cause         string // the reason without its next step
	when          time.Time
	size          string
}

func (l leftover) key() string { return cmp.Or(string(l.id), l.workspace) }
func (l leftover) title() line { return strong.of(dotted(l.project, l.task)) }

func leftovers(items []cleanup.Item, trash []cleanup.Entry, measured sizes) []leftover {
	var rows []leftover
	for _, item := range items {
		verdict := warn
		if item.Verdict == cleanup.Safe {
			verdict = good
		}
		row := leftover{
			id: item.Session, project: item.Project, task: item.Task, branch: string(item.Branch), workspace: item.Workspace,
			verdict: verdict.bold().of(string(item.Verdict)), code: string(item.Code), reason: item.Reason, cause: item.Cause,
			when: item.Ended, size: measured.of(item),
		}
		if row.id == "" {
			row.task = filepath.Base(item.Workspace)
		}
		rows = append(rows, row)
	}
	for _, entry := range trash {
		row := leftover{
			id: entry.Session, project: entry.Project, task: entry.Task, branch: string(entry.Branch), trashed: true,
			verdict: muted.of("TRASH"), code: string(entry.Code), when: entry.Removed, size: cleanup.Bytes(entry.Size),
			reason: entry.Fate(),
		}
		if entry.Expires == nil {
			row.verdict, row.code = warn.of("TRASH"), "STAYS"
		}
		rows = append(rows, row)
	}
	return rows
}

func spareRows(ctx context.Context, spares workspace.Spares) []leftover {
	var rows []leftover
	for _, spare := range spares.List() {
		row := leftover{
			project: spare.Project, task: "for the next session", workspace: spares.Files(spare), verdict: muted.of("SPARE"),
			code: "MAKING", reason: spare.Describe(), when: spare.Asked, size: "…",
		}
		if spare.Ready() {
			row.code, row.size = "READY", cleanup.Bytes(cleanup.Size(ctx, row.workspace))
		}
		rows = append(rows, row)
	}
	return rows
}

func leftoverColumns() []column[leftover] {
	return []column[leftover]{
		{title: "Verdict", cell: func(l leftover) line { return l.verdict }},
		{title: "Project", share: 3, cell: func(l leftover) line { return text.of(l.project) }},
		{title: "Task", least: 12, share: 5, cell: func(l leftover) line { return text.of(l.task) }},
		{title: "Age", right: true, cell: func(l leftover) line { return age(l.when) }},
		{title: "Size", right: true, least: 7, cell: func(l leftover) line { return muted.of(l.size) }},
		{title: "Reason", least: 18, share: 6, cell: reasonCell, brief: func(l leftover, width int) line {
			if width < 44 {
				return text.of(l.code)
			}
			return reasonCell(l)
		}},
	}
}

func reasonCell(l leftover) line { return join(text.of(l.code), muted.of("  "+l.reason)) }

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
		return cleanup.Bytes(size)
	}
	return "…"
}

func (s *sizes) poll(d *desk, items []cleanup.Item) tea.Cmd {
	for _, item := range items {
		if _, known := s.known[measurementOf(item)]; known || s.busy {
			continue
		}
		s.busy = true
		return func() tea.Msg {
			size := cleanup.Size(d.ctx, item.Workspace)
			return result(just(func() { s.known[measurementOf(item)], s.busy = size, false }))
		}
	}
	return nil
}
