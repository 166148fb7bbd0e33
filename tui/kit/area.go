package kit

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"multichat/tui/theme"
)

// A field with rows is an area: it keeps line ends, and wraps.

// NewlineKeys start a line. Most terminals send the same for Shift-Enter as for
// Enter, and Windows Terminal keeps Alt-Enter, so Ctrl-J is the one to show.
const NewlineKeys = "ctrl+j shift+enter ctrl+enter alt+enter"

// insertLines cuts nothing off: what is too long is refused when it is sent.
func (f *Field) insertLines(typed string) {
	runes := []rune(strings.ReplaceAll(strings.ReplaceAll(typed, "\r\n", "\n"), "\r", "\n"))
	f.Value = slices.Insert(f.Value, f.cursor, runes...)
	f.cursor += len(runes)
}

// editLines takes the keys that mean something else in an area than on one line.
func (f *Field) editLines(key tea.KeyPressMsg) bool {
	name := key.String()
	if slices.Contains(strings.Fields(NewlineKeys), name) {
		f.insertLines("\n")
		return true
	}
	if !slices.Contains([]string{"home", "end", "up", "down"}, name) {
		return false
	}
	rows, at := f.rowsAround(1)
	column := f.cursor - rows[at].from
	switch {
	case name == "home":
		column = 0
	case name == "end":
		column = len(f.Value)
	case name == "up" && at > 0:
		at--
	case name == "down" && at < len(rows)-1:
		at++
	default:
		return false
	}
	f.cursor = min(rows[at].from+column, rows[at].to)
	return true
}

// A stretch is one row of an area: the first and last places of the cursor on it.
type stretch struct{ from, to int }

// rowsAround wraps the cursor's line and those near it, and says which row the
// cursor is on. The rest of a long paste costs nothing.
func (f *Field) rowsAround(lines int) (rows []stretch, at int) {
	start := f.cursor
	for seen := 0; start > 0; start-- {
		if f.Value[start-1] == '\n' {
			if seen++; seen > lines {
				break
			}
		}
	}
	for start <= len(f.Value) && (start <= f.cursor || len(rows) <= at+lines) {
		if start <= f.cursor {
			at = len(rows)
		}
		rows = append(rows, stretch{start, f.rowEnd(start)})
		start = rows[len(rows)-1].to + 1
	}
	return rows, at
}

func (f *Field) rowEnd(start int) int {
	space, cells := start, 0
	for i := start; i < len(f.Value); i++ {
		r := f.Value[i]
		if r == '\n' {
			return i
		}
		if cells++; r < ' ' || r > '~' {
			cells += Text.Of(string(r)).Width() - 1
		}
		switch {
		case cells >= max(f.width, 8) && space > start:
			return space
		case cells >= max(f.width, 8):
			return max(i-1, start)
		case r == ' ':
			space = i
		}
	}
	return len(f.Value)
}

// drawRows is a field of either kind in a form.
func (f *Field) drawRows(width int, focused bool) []Line {
	if f.Rows == 0 {
		return []Line{f.Draw(width, focused)}
	}
	lines := Exactly(f.Rows, f.DrawLines(width-2, focused))
	for i, l := range lines {
		lines[i] = Join(Gap(1), l).Fit(width).On(theme.Field)
	}
	return lines
}

// DrawLines gives the rows around the cursor, no more than the area has.
func (f *Field) DrawLines(width int, focused bool) []Line {
	f.width = width
	rows, at := f.rowsAround(f.Rows)
	first := max(at-f.Rows+1, 0)
	var lines []Line
	for i, row := range rows[first:min(first+f.Rows, len(rows))] {
		runes := []rune(strings.TrimSuffix(string(f.Value[row.from:min(row.to+1, len(f.Value))]), "\n") + " ")
		l := Text.Of(string(runes))
		if column := f.cursor - row.from; focused && first+i == at {
			l = Join(Text.Of(string(runes[:column])), Accent.Filled().Of(string(runes[column])), Text.Of(string(runes[column+1:])))
		}
		if len(f.Value) == 0 {
			l = Join(l, Muted.Of(f.Empty))
		}
		lines = append(lines, l.Cut(0, width))
	}
	return lines
}
