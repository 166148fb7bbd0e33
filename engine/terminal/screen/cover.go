package screen

import "github.com/charmbracelet/x/ansi"

// Cover lays a line of plain text over the top right corner of a terminal that shows the screen.
// uncover takes it away again, and must come before any more output, which could scroll it into the user's history.
func (s *Screen) Cover(text string, view Size) (cover, uncover []byte) {
	if text == "" || s.modes.has(insert|inLink) {
		return nil, nil
	}
	text = ansi.Truncate(" "+text+" ", view.Columns, "… ")
	// Above its first text a program may have the user's own lines, which could not be drawn again.
	rows, y := s.visible(s.page, view), 0
	for cursor := s.cursor.y - s.firstVisible(s.page, view); !s.modes.alt && y < cursor && len(rows[y].used()) == 0; {
		y++
	}
	cover = append(appendPosition([]byte(resetStyle), view.Columns-ansi.StringWidth(text), y), "\x1b[7m"+text+resetStyle...)
	uncover = s.appendCells(append(appendPosition([]byte(resetStyle), 0, y), "\x1b[K"...), clip(rows[y], view.Columns))
	return s.appendCursorIn(cover, view), s.appendCursorIn(uncover, view)
}

func (s *Screen) appendCursorIn(out []byte, view Size) []byte {
	if view == s.size {
		return s.appendCursor(out)
	}
	return appendPosition(out, s.cursor.x, s.cursor.y-s.firstVisible(s.page, view))
}
