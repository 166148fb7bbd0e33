package screen

import (
	"fmt"
)

// maxPainting bounds a painting: rows that begin beyond it lose their colours.
const maxPainting = 1 << 20

// Introduce draws the scrollback and the screen on a terminal that a shell has
// been using, whose own lines scroll away upward.
func (s *Screen) Introduce(view Size) []byte {
	out := append([]byte("\r"+resetStyle+"\x1b[J"), s.history.text()...)
	if len(s.history.lines) > 0 && out[len(out)-1] != '\n' { // a line that runs on onto the screen
		out = append(out, "\r\n"...)
	}
	rows := s.visible(&s.main, view)
	for y := range min(view.Rows, maxRows) {
		if runsOn(rows, y, view.Columns) {
			out = s.appendCells(out, rows[y].cells)
			continue
		}
		if y < len(rows) {
			cells := clip(rows[y], view.Columns)
			if out = s.appendCells(out, cells); len(cells) < view.Columns {
				out = append(out, "\x1b[K"...) // wrapping may have filled the row with a background
			}
		}
		if y < min(view.Rows, maxRows)-1 {
			out = append(out, "\r\n"...)
		}
	}
	return s.paint(out, Modes{}, view, false)
}

// runsOn reports whether a terminal will wrap from row y into the next by
// itself, so that it knows them for one line when the user copies it.
func runsOn(rows []row, y, columns int) bool {
	return y+1 < len(rows) && rows[y].wrapped && len(rows[y].cells) == columns && len(clip(rows[y+1], columns)) > 0
}

// Repaint draws the screen on a terminal that has fallen out of step, and is in
// the modes shown. One of another size gets the part around the cursor.
func (s *Screen) Repaint(shown Modes, view Size) []byte {
	out := s.paint(make([]byte, 0, s.painted+s.painted/8), shown, view, true) // growing it would leave four times as much garbage
	s.painted = len(out)
	return out
}

func (s *Screen) paint(out []byte, shown Modes, view Size, withMain bool) []byte {
	painting := shown
	painting.set(insert|inLink|noWrap, false)
	painting.set(synchronised|hiddenCursor, true)
	turnTo := func(alt bool) {
		painting.alt = alt
		out, shown = shown.appendChange(out, painting), painting
	}
	out = append(out, resetStyle+"\x1b[r"...)
	if !s.modes.alt || !shown.alt {
		if turnTo(false); withMain {
			out = s.appendPage(out, &s.main, view)
		}
	}
	if s.modes.alt {
		if !shown.alt { // where the cursor comes back to
			out = appendPosition(out, s.main.saved.x, s.main.saved.y-s.firstVisible(&s.main, view))
		}
		turnTo(true)
		out = s.appendPage(out, &s.alt, view)
	}
	if view == s.size {
		out = s.appendMargins(out)
	}
	return shown.appendChange(s.appendCursorIn(out, view), s.modes)
}

func (s *Screen) firstVisible(p *page, view Size) int {
	y := s.cursor.y
	if p != s.page {
		y = p.saved.y
	}
	return min(max(y+1-view.Rows, 0), len(p.rows)-1)
}

func (s *Screen) visible(p *page, view Size) []row {
	rows := p.rows[s.firstVisible(p, view):]
	return rows[:min(len(rows), view.Rows)]
}

func (s *Screen) appendPage(out []byte, p *page, view Size) []byte {
	rows := s.visible(p, view)
	for y, r := range rows {
		out = s.appendCells(append(appendPosition(out, 0, y), "\x1b[2K"...), clip(r, view.Columns))
	}
	if len(rows) < view.Rows {
		out = append(appendPosition(out, 0, len(rows)), "\x1b[J"...)
	}
	return out
}

func clip(r row, columns int) []cell {
	cells := r.used()
	if len(cells) <= columns {
		return cells
	}
	if cells[columns].char == rightHalf {
		columns--
	}
	return cells[:columns]
}

// appendCells begins and ends in the default style.
func (s *Screen) appendCells(out []byte, cells []cell) []byte {
	var inUse style
	coloured := len(out) < maxPainting
	for _, c := range cells {
		if c.style != inUse && coloured {
			inUse = c.style
			out = inUse.append(out)
		}
		out = s.clusters.append(out, c.char)
	}
	if inUse != (style{}) {
		out = append(out, resetStyle...)
	}
	return out
}

func appendPosition(out []byte, x, y int) []byte { return fmt.Appendf(out, "\x1b[%d;%dH", y+1, x+1) }

func (s *Screen) hasMargins() bool { return s.top > 0 || s.bottom < s.size.Rows-1 }

func (s *Screen) appendMargins(out []byte) []byte {
	if !s.hasMargins() {
		return append(out, "\x1b[r"...)
	}
	return fmt.Appendf(out, "\x1b[%d;%dr", s.top+1, s.bottom+1)
}

func (s *Screen) appendCursor(out []byte) []byte {
	c := s.cursor
	if !c.overflow {
		return c.style.append(appendPosition(out, c.x, c.y))
	}
	// Only printing in the last column leaves a terminal about to wrap.
	r := s.row()
	if r.extend(s.size.Columns); r.cells[c.x].char == rightHalf {
		c.x--
	}
	out = r.cells[c.x].style.append(appendPosition(out, c.x, c.y))
	return c.style.append(s.clusters.append(out, r.cells[c.x].char))
}

// Undo gives a terminal that shows the screen back to a shell: in its usual
// modes, with the cursor on a fresh line under the last one in use.
func (s *Screen) Undo() []byte {
	out := append(make([]byte, 0, 32), resetStyle...)
	if s.hasMargins() {
		out = appendPosition(append(out, "\x1b[r"...), s.cursor.x, s.cursor.y)
	}
	out = append(s.modes.appendChange(out, Modes{}), resetStyle...)
	y := s.cursor.y
	if s.modes.alt {
		y = s.main.saved.y
	}
	out = append(out, '\r')
	for range s.main.lastUsed() + 1 - y {
		out = append(out, '\n')
	}
	return out
}

// Lines are the rows down to the last in use, with their colours.
func (s *Screen) Lines() []string {
	var out []byte
	lines := make([]string, s.page.lastUsed()+1)
	for y := range lines {
		start := len(out)
		out = s.appendCells(out, s.page.rows[y].used())
		lines[y] = string(out[start:])
	}
	return lines
}
