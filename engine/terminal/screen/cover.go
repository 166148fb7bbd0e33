package screen

import "github.com/charmbracelet/x/ansi"

// Cover lays a line of plain text over the top right corner of a terminal that shows the screen.
// uncover takes it away again, and must come before any more output, which could scroll it into the user's history.
func (s *Screen) Cover(text string, view Size) (cover, uncover []byte) {
	if text == "" || s.modes.has(insert|inLink) {
		return nil, nil
	}
	text = ansi.Truncate(" "+text+" ", view.Columns, "… ")
	from := view.Columns - ansi.StringWidth(text)
	cover = append(appendPosition([]byte(resetStyle), from, 0), "\x1b[7m"+text+resetStyle...)
	uncover = append(appendPosition([]byte(resetStyle), 0, 0), "\x1b[K"...)
	uncover = s.appendCells(uncover, clip(s.visible(s.page, view)[0], view.Columns))
	return s.appendCursorIn(cover, view), s.appendCursorIn(uncover, view)
}

func (s *Screen) appendCursorIn(out []byte, view Size) []byte {
	if view == s.size {
		return s.appendCursor(out)
	}
	return appendPosition(out, s.cursor.x, s.cursor.y-s.firstVisible(s.page, view))
}
