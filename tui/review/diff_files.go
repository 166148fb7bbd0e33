package review

import (
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/plain"
	"multichat/engine/review"
	"multichat/tui/kit"
)

// filesPage lists a diff page's files. Typing narrows it.
type filesPage struct {
	kit.Static
	diff   *diffPage
	filter kit.Field
	table  kit.Table[review.FilePart]
}

func (p *diffPage) listFiles() tea.Cmd {
	comments := map[string]int{}
	for _, c := range p.comments {
		comments[c.File]++
	}
	list := &filesPage{diff: p, filter: kit.Field{Empty: "Type parts of a path"}}
	list.table = kit.Table[review.FilePart]{Key: func(f review.FilePart) string { return strconv.Itoa(f.First) }, Open: list.open, Columns: []kit.Column[review.FilePart]{
		{Cell: p.newMark},
		{Title: "FILE", Least: 12, Share: 1, Wish: 40, Cell: func(f review.FilePart) kit.Line { return kit.Text.Of(f.Path) },
			Brief: func(f review.FilePart, width int) kit.Line { return endOf(kit.Text.Of(f.Path), width) }},
		{Title: "ADDED", Right: true, Cell: func(f review.FilePart) kit.Line { return kit.Good.F("+%d", f.Added) }},
		{Title: "REMOVED", Right: true, Cell: func(f review.FilePart) kit.Line { return kit.Bad.F("-%d", f.Removed) }},
		{GivesWay: 1, Cell: func(f review.FilePart) kit.Line {
			if n := comments[f.Path]; n > 0 {
				return kit.Warn.Of(kit.Dotted(fateOf(f), plain.Count(n, "comment")))
			}
			return kit.Muted.Of(fateOf(f))
		}},
	}}
	if i := p.sheet.file(); i >= 0 {
		list.table.Awaited = list.table.Key(p.sheet.Files[i])
	}
	list.narrow()
	return p.Open(list)
}

func (l *filesPage) narrow() {
	query := l.filter.String()
	l.table.Set(slices.DeleteFunc(slices.Clone(l.diff.sheet.Files), func(f review.FilePart) bool { return !kit.Matches(f.Path, query) }))
}

// open goes by the path, since a reload may have ended under the list.
func (l *filesPage) open() tea.Cmd {
	chosen, found := l.table.Selected()
	if !found {
		return nil
	}
	if i := slices.IndexFunc(l.diff.sheet.Files, func(f review.FilePart) bool { return f.Path == chosen.Path }); i >= 0 {
		l.diff.sheet.openFile(i)
	}
	return l.diff.Back()
}

func (l *filesPage) Edit(key tea.KeyPressMsg) bool {
	used := key.Code != tea.KeyHome && key.Code != tea.KeyEnd && l.filter.Edit(key)
	if used {
		l.narrow()
	}
	return used
}

func (l *filesPage) Insert(pasted string) {
	l.filter.Insert(pasted)
	l.narrow()
}

// TakesDigits hides the tabs, whose keys are typed here.
func (l *filesPage) TakesDigits() {}

func (l *filesPage) Actions() []kit.Action {
	return append([]kit.Action{kit.Bind("enter", "go to it", "Go to the file", l.open).When(len(l.table.Rows) > 0)}, l.table.Actions()...)
}

func (l *filesPage) Draw(width, height int) []kit.Line {
	tally := kit.Muted.F(" %d of %d ", len(l.table.Rows), len(l.diff.sheet.Files))
	filter := kit.Join(kit.Gap(1), l.filter.Draw(max(width-1-tally.Width(), 4), true), tally)
	return append([]kit.Line{l.diff.drawTitle(width), filter}, l.table.Draw(width, height-2)...)
}
