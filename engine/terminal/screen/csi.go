package screen

import "fmt"

const (
	maxCSI       = 256 // bytes
	maxParameter = 65535
)

// A sequence is a CSI, such as ESC [ ? 25 h.
type sequence struct {
	name   string // all but its parameters: "?h"
	params []param
}

type param struct {
	value int
	isSub bool // it follows a colon
}

// parseCSI keeps the parameters in room, as far as they fit.
func parseCSI(body []byte, room []param) sequence {
	name, params := make([]byte, 0, 8), room[:1]
	params[0] = param{}
	for i, b := range body {
		switch last := &params[len(params)-1]; {
		case b < '0' || b > ';':
			if name = append(name, b); b > ';' && b < '@' && i > 0 {
				return sequence{}
			}
		case b <= '9':
			last.value = min(last.value*10+int(b-'0'), maxParameter)
		default:
			params = append(params, param{isSub: b == ':'})
		}
	}
	return sequence{string(name), params}
}

// at is a parameter, with fallback for one that is missing or 0.
func (q sequence) at(i, fallback int) int {
	if i >= len(q.params) || q.params[i].value == 0 {
		return fallback
	}
	return q.params[i].value
}

// csi drops a sequence that it does not know, which might be a question.
func (s *Screen) csi(q sequence) {
	switch {
	case s.move(q) || s.edit(q):
		s.passSequence()
	case s.place(q):
		s.passCursor()
	default:
		s.configure(q)
		s.answer(q)
	}
}

// move handles the motions that any terminal makes alike.
func (s *Screen) move(q sequence) bool {
	c, n := &s.cursor, q.at(0, 1)
	switch q.name {
	case "A":
		s.moveDown(-n)
	case "B":
		s.moveDown(n)
	case "C":
		s.moveTo(c.x+n, c.y)
	case "D":
		s.moveTo(c.x-n, c.y)
	case "E":
		c.x = 0
		s.moveDown(n)
	case "F":
		c.x = 0
		s.moveDown(-n)
	case "G", "`":
		s.moveTo(n-1, c.y)
	case "H", "f", "d":
		return !c.origin && s.place(q)
	default:
		return false
	}
	return true
}

// place handles the motions that are passed on as the position they end at.
func (s *Screen) place(q sequence) bool {
	c, n := &s.cursor, q.at(0, 1)
	switch q.name {
	case "H", "f":
		s.address(q.at(1, 1)-1, n-1)
	case "d":
		s.address(c.x, n-1)
	case "a":
		s.moveTo(c.x+n, c.y)
	case "e":
		s.moveDown(n)
	case "I":
		s.tab(n)
	case "Z":
		s.tab(-n)
	case "L", "M":
		if c.y < s.top || c.y > s.bottom {
			break
		}
		if q.name == "L" {
			s.scrollDown(c.y, n)
		} else {
			s.scrollUp(c.y, n)
		}
		s.moveTo(0, c.y)
		s.passSequence()
	case "r":
		if top, bottom := n-1, min(q.at(1, s.size.Rows), s.size.Rows)-1; top < bottom {
			s.top, s.bottom = top, bottom
			s.address(0, 0)
			s.effects.Output = s.appendMargins(s.effects.Output)
		}
	default:
		return false
	}
	return true
}

func (s *Screen) address(x, y int) {
	if s.cursor.origin {
		y = min(s.top+y, s.bottom)
	}
	s.moveTo(x, y)
}

func (s *Screen) edit(q sequence) bool {
	c, n := &s.cursor, q.at(0, 1)
	switch q.name {
	case "m":
		c.style.apply(q.params)
	case "J", "?J":
		s.eraseInPage(q.at(0, 0))
	case "K", "?K":
		s.eraseInRow(q.at(0, 0))
	case "X":
		s.erase(s.row(), c.x, c.x+n)
	case "@":
		s.insertCells(n)
	case "P":
		s.deleteCells(n)
	case "S":
		s.scrollUp(s.top, n)
	case "T":
		if len(q.params) > 1 { // it starts a kind of mouse tracking
			return false
		}
		s.scrollDown(s.top, n)
	case "b":
		s.repeat(min(n, s.size.Columns))
		return false
	default:
		return false
	}
	return true
}

func (s *Screen) repeat(n int) {
	if s.last == 0 {
		return
	}
	for range n {
		s.put(s.last)
	}
	// The character goes first, since a redraw may have come after it.
	if s.pass(string(s.last)); n > 1 {
		s.pass(fmt.Sprintf("\x1b[%db", n-1))
	}
}

func (s *Screen) eraseInRow(part int) {
	switch c := s.cursor; {
	case part == 0 && !c.overflow:
		s.erase(s.row(), c.x, s.size.Columns)
	case part == 1:
		s.erase(s.row(), 0, c.x+1)
	case part == 2:
		s.erase(s.row(), 0, s.size.Columns)
	}
}

func (s *Screen) eraseInPage(part int) {
	switch c := s.cursor; {
	case part == 2, part == 0 && c.x == 0 && c.y == 0:
		s.clear()
	case part == 0:
		s.eraseInRow(part)
		s.eraseRows(s.page.rows[c.y+1:])
	case part == 1:
		s.eraseInRow(part)
		s.eraseRows(s.page.rows[:c.y])
	case part == 3:
		s.history = history{}
	}
}
