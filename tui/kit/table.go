package kit

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"multichat/tui/theme"
)

// A Table is a list with a selection, which follows a row's key and not its place.
type Table[T any] struct {
	Columns []Column[T]
	Key     func(T) string
	Open    func() tea.Cmd // what a click on the selected row does, if anything
	// Grace is how long a selected row may be away and still get the selection back, unless the user has moved it.
	Grace time.Duration

	Rows               []T
	chosen             string
	Awaited            string // the key of a row to select once it comes
	index, first, page int
	marks              []string // the keys of the marked rows
	away               string   // the key of the selected row that has gone
	awayUntil          time.Time
}

func (t *Table[T]) Set(rows []T) {
	t.Rows = rows
	t.marks = slices.DeleteFunc(t.marks, func(key string) bool { return t.find(key) < 0 })
	if t.away != "" && !time.Now().Before(t.awayUntil) {
		t.away = ""
	}
	switch {
	case t.Awaited != "" && t.find(t.Awaited) >= 0:
		t.chosen, t.Awaited, t.away = t.Awaited, "", ""
	case t.away != "" && t.find(t.away) >= 0:
		t.chosen, t.away = t.away, ""
	}
	if i := t.find(t.chosen); i >= 0 {
		t.index = i
	} else if t.away == "" {
		t.away, t.awayUntil = t.chosen, time.Now().Add(t.Grace)
	}
	t.move(0)
}

func (t *Table[T]) find(key string) int {
	return slices.IndexFunc(t.Rows, func(row T) bool { return t.Key(row) == key })
}

func (t *Table[T]) move(by int) {
	if by != 0 {
		t.away = ""
	}
	t.index = max(min(t.index+by, len(t.Rows)-1), 0)
	if row, ok := t.Selected(); ok {
		t.chosen = t.Key(row)
	}
}

func (t *Table[T]) Selected() (row T, ok bool) {
	if t.index >= len(t.Rows) {
		return row, false
	}
	return t.Rows[t.index], true
}

func (t *Table[T]) Actions() []Action { return Scrolling("Select a row", t.page, 1, t.move) }

// Draw gives a heading, and the rows that fit.
func (t *Table[T]) Draw(width, height int) []Line {
	t.page = max(height-1, 1)
	t.first = max(min(t.first, t.index, len(t.Rows)-t.page), t.index-t.page+1, 0)
	inner := width - 2 - t.mark(-1).Width()
	columns, space := place(t.Columns, t.Rows, inner)
	across := func(cell func(placed[T]) Line) Line {
		l := make(Line, 0, 4*len(columns))
		for i, c := range columns {
			if i > 0 {
				l = append(l, Gap(space)...)
			}
			content := cell(c)
			if c.Right {
				content = Join(Gap(c.width-content.Width()), content)
			}
			content = content.Clip(c.width)
			l = append(append(l, content...), Gap(c.width-content.Width())...)
		}
		if l.Width() > inner {
			l = l.Cut(0, inner)
		}
		return append(l, Gap(inner-l.Width())...)
	}

	lines := []Line{Join(Gap(1), t.mark(-1), across(func(c placed[T]) Line { return Muted.Of(c.Title) }))}
	for r := t.first; r < min(t.first+t.page, len(t.Rows)); r++ {
		l := Join(t.mark(r), across(func(c placed[T]) Line {
			if c.Brief != nil && c.cells[r].Width() > c.width {
				return c.Brief(t.Rows[r], c.width)
			}
			return c.cells[r]
		}))
		marker := Gap(1)
		if r == t.index {
			marker, l = Accent.Of("▌"), l.On(theme.Selected)
		}
		l = Join(marker, l).Clickable(func() tea.Cmd { return t.click(r) })
		lines = append(lines, Join(l, Scrollbar(r-t.first, t.first, t.page, len(t.Rows))))
	}
	return lines
}

func (t *Table[T]) click(index int) tea.Cmd {
	if index == t.index && t.Open != nil {
		return t.Open()
	}
	t.move(index - t.index)
	return nil
}

// Scrollbar is one cell of the bar beside page lines out of total, from first.
func Scrollbar(row, first, page, total int) Line {
	if total <= page {
		return nil
	}
	size := max(page*page/total, 1)
	if top := first * (page - size) / (total - page); row >= top && row < top+size {
		return Muted.Of("┃")
	}
	return Rule.Of("│")
}

// Above draws the table with a note on the selected row at the foot of the room.
func (t *Table[T]) Above(width, height int, note []Line) []Line {
	if height < len(note)+4 {
		note = nil
	}
	room := height - len(note)
	return append(Exactly(room, t.Draw(width, room)), note...)
}

// Footnote is a heading and exactly height lines under it.
func Footnote(width, height int, title Line, lines ...Line) []Line {
	return append([]Line{Heading(width, title)}, Indent(1, Exactly(height, WrapAll(width-2, lines)))...)
}
