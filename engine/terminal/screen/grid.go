package screen

import "slices"

// A cell holds no pointer, so the collector never reads the grid.
type cell struct {
	char  rune // or blank, rightHalf, or a cluster's number
	style style
}

const (
	blank     rune = 0
	rightHalf rune = -1 // of the wide character before it
)

// A row stores its cells only as far as they were used.
type row struct {
	cells   []cell
	wrapped bool   // the text runs on in the next row
	logged  uint64 // the sum of the text that the transcript has of it
}

func (r *row) extend(length int) {
	if missing := length - len(r.cells); missing > 0 {
		r.cells = append(r.cells, make([]cell, missing)...)
	}
}

// used is the row without the blanks at its end.
func (r *row) used() []cell {
	cells := r.cells
	for len(cells) > 0 && cells[len(cells)-1] == (cell{}) {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// cut blanks a wide character that a change beginning or ending at x would halve.
func (r *row) cut(x int) {
	if x > 0 && x < len(r.cells) && r.cells[x].char == rightHalf {
		r.cells[x-1].char, r.cells[x].char = blank, blank
	}
}

func (r *row) truncate(length int) {
	r.cut(length)
	r.cells = r.cells[:min(length, len(r.cells))]
}

func (s *Screen) row() *row { return &s.page.rows[s.cursor.y] }

// erase fills columns from up to to with the cursor's background.
func (s *Screen) erase(r *row, from, to int) {
	fill := cell{style: style{background: s.cursor.style.background}}
	if to >= s.size.Columns {
		to, r.wrapped = s.size.Columns, false
	}
	if fill == (cell{}) && to >= len(r.cells) {
		r.truncate(from)
		return
	}
	r.extend(to)
	r.cut(from)
	r.cut(to)
	for x := from; x < to; x++ {
		r.cells[x] = fill
	}
}

func (s *Screen) eraseRows(rows []row) {
	for y := range rows {
		s.erase(&rows[y], 0, s.size.Columns)
	}
}

// renew is eraseRows for rows that will hold new lines, not new states of the old.
func (s *Screen) renew(rows []row) {
	s.eraseRows(rows)
	for y := range rows {
		rows[y].logged = 0
	}
}

func (s *Screen) insertCells(n int) {
	r, x := s.row(), s.cursor.x
	n = min(n, s.size.Columns-x)
	r.extend(x)
	r.cut(x)
	r.truncate(s.size.Columns - n)
	r.cells = slices.Insert(r.cells, x, make([]cell, n)...)
	s.erase(r, x, x+n)
}

func (s *Screen) deleteCells(n int) {
	r, x := s.row(), s.cursor.x
	n = min(n, s.size.Columns-x)
	r.extend(x + n)
	r.cut(x)
	r.cut(x + n)
	r.cells = slices.Delete(r.cells, x, x+n)
	s.erase(r, s.size.Columns-n, s.size.Columns)
}

// scrollUp moves the rows from top to the bottom margin.
func (s *Screen) scrollUp(top, n int) {
	rows := s.page.rows[top : s.bottom+1]
	for range min(n, len(rows)) {
		gone := rows[0]
		if top == 0 && s.page == &s.main {
			s.retire(&gone)
		}
		copy(rows, rows[1:])
		rows[len(rows)-1] = gone
		s.renew(rows[len(rows)-1:])
	}
}

func (s *Screen) scrollDown(top, n int) {
	rows := s.page.rows[top : s.bottom+1]
	for range min(n, len(rows)) {
		gone := rows[len(rows)-1]
		copy(rows[1:], rows)
		rows[0] = gone
		s.renew(rows[:1])
	}
}

func (s *Screen) moveTo(x, y int) {
	s.cursor.x, s.cursor.y = min(max(x, 0), s.size.Columns-1), min(max(y, 0), s.size.Rows-1)
	s.cursor.overflow = false
}

// moveDown stops at a margin that lies in its way. A negative n moves up.
func (s *Screen) moveDown(n int) {
	y := s.cursor.y + n
	if s.cursor.y >= s.top {
		y = max(y, s.top)
	}
	if s.cursor.y <= s.bottom {
		y = min(y, s.bottom)
	}
	s.moveTo(s.cursor.x, y)
}

func (s *Screen) lineFeed() {
	if s.cursor.y == s.bottom {
		s.scrollUp(s.top, 1)
	}
	s.moveDown(1)
}

// lastUsed is the lowest row that shows something, or -1.
func (p *page) lastUsed() int {
	y := len(p.rows) - 1
	for y >= 0 && len(p.rows[y].used()) == 0 {
		y--
	}
	return y
}
