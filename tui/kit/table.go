package kit

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"multichat/tui/theme"
)

// A Column shows one thing about each row.
type Column[T any] struct {
	Title string
	Cell  func(T) Line
	// Brief, if set, stands in for a cell that does not fit.
	Brief func(row T, width int) Line
	// Least is the width that it gets whatever happens; its title's, if that is more.
	Least int
	// Share is its part of the room that is left. With none it is as wide as its widest cell.
	Share int
	// Most, if set, is where it stops growing, in place of its widest cell. A
	// column whose text comes and goes then does not push the others about.
	Most  int
	Right bool
}

// A Table is a list with a selection, which follows a row's key and not its place.
type Table[T any] struct {
	Columns []Column[T]
	Key     func(T) string
	Open    func() tea.Cmd // what a click on the selected row does, if anything

	Rows               []T
	chosen             string
	Awaited            string // the key of a row to select once it comes
	index, first, page int
}

func (t *Table[T]) Set(rows []T) {
	t.Rows = rows
	if t.Awaited != "" && slices.ContainsFunc(rows, func(row T) bool { return t.Key(row) == t.Awaited }) {
		t.chosen, t.Awaited = t.Awaited, ""
	}
	if i := slices.IndexFunc(rows, func(row T) bool { return t.Key(row) == t.chosen }); i >= 0 {
		t.index = i
	}
	t.move(0)
}

func (t *Table[T]) move(by int) {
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
	cells := make([][]Line, len(t.Rows))
	for i, row := range t.Rows {
		cells[i] = make([]Line, len(t.Columns))
		for j, c := range t.Columns {
			cells[i][j] = c.Cell(row)
		}
	}
	space := 1
	if width >= 12*len(t.Columns) {
		space = 2
	}
	widths := t.widths(width-2-space*(len(t.Columns)-1), cells)
	across := func(cell func(int) Line) Line {
		l := make(Line, 0, 4*len(t.Columns))
		for i, c := range t.Columns {
			if i > 0 {
				l = append(l, Gap(space)...)
			}
			content := cell(i)
			if c.Right {
				content = Join(Gap(widths[i]-content.Width()), content)
			}
			content = content.Clip(widths[i])
			l = append(append(l, content...), Gap(widths[i]-content.Width())...)
		}
		if l.Width() > width-2 {
			l = l.Cut(0, width-2)
		}
		return append(l, Gap(width-2-l.Width())...)
	}

	lines := []Line{Join(Gap(1), across(func(i int) Line { return Muted.Of(t.Columns[i].Title) }))}
	for r := t.first; r < min(t.first+t.page, len(t.Rows)); r++ {
		l := across(func(i int) Line {
			if brief := t.Columns[i].Brief; brief != nil && cells[r][i].Width() > widths[i] {
				return brief(t.Rows[r], widths[i])
			}
			return cells[r][i]
		})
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

// widths hands out the room a cell at a time, to the column that is furthest behind its share.
func (t *Table[T]) widths(room int, cells [][]Line) []int {
	widths, wants := make([]int, len(t.Columns)), make([]int, len(t.Columns))
	for i, c := range t.Columns {
		for _, row := range cells {
			wants[i] = max(wants[i], row[i].Width())
		}
		if widths[i] = max(c.Least, len(c.Title)); c.Share == 0 {
			widths[i] = max(widths[i], wants[i])
		} else if c.Most > 0 {
			wants[i] = c.Most
		}
		room -= widths[i]
	}
	for ; room > 0; room-- {
		next := -1
		for i, c := range t.Columns {
			if widths[i] < wants[i] && (next < 0 || widths[i]*t.Columns[next].Share < widths[next]*c.Share) {
				next = i
			}
		}
		if next < 0 {
			break
		}
		widths[next]++
	}
	return widths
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
