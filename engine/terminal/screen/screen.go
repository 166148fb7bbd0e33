// Package screen is the terminal that a hosted program believes it prints to.
// It keeps what is shown, answers the program's questions, and says what to
// send to a real terminal so that it shows the same. It does no I/O of its own,
// and its memory is bounded whatever it is fed.
package screen

import (
	"fmt"
	"io"
	"strings"
)

// Size is a terminal's, in cells.
type Size struct {
	Columns int `json:"columns"`
	Rows    int `json:"rows"`
}

const (
	maxColumns = 1000
	maxCells   = 64_000
	maxRows    = 500
)

// Fit is the nearest size that a screen can have. An unknown size is 80 by 24.
func (z Size) Fit() Size {
	if z.Columns <= 0 || z.Rows <= 0 {
		return Size{80, 24}
	}
	columns := min(max(z.Columns, 2), maxColumns)
	return Size{columns, min(z.Rows, maxRows, maxCells/columns)}
}

// Effects are what some output brought about. The slices last until the next Feed.
type Effects struct {
	// Output keeps a terminal that showed the screen in step with it. It holds
	// only whole sequences, and none that a terminal would answer.
	Output []byte
	// Replies are the program's input: the answers to its questions.
	Replies []byte
	// Alert reports a bell or a notification.
	Alert bool
}

type cursor struct {
	x, y     int
	overflow bool // the last column is filled, so the next character wraps
	style    style
	origin   bool    // rows count from the top margin
	drawing  [2]bool // whether G0 and G1 hold the line-drawing set
	shift    int     // which of them is in use
}

// A page is the main screen or the alternate one.
type page struct {
	rows     []row
	saved    cursor
	keyboard []int // the kitty flags that were pushed aside
	flags    int
}

// Screen is not safe for concurrent use.
type Screen struct {
	// Foreground and Background are the answers to a question about colours.
	Foreground, Background string

	size        Size
	main, alt   page
	page        *page
	cursor      cursor
	top, bottom int // the rows that scroll; bottom is the last of them
	tabs        []bool
	modes       Modes
	savedTitle  string
	last        rune // the character that REP repeats
	painted     int  // the size of the last repaint

	scanner    scanner
	clusters   clusters
	history    history
	transcript transcript
	effects    Effects
}

// New is an empty screen. What it shows is written to log as plain text.
func New(size Size, log io.Writer) *Screen {
	s := &Screen{Foreground: "rgb:ffff/ffff/ffff", Background: "rgb:0000/0000/0000", size: size.Fit()}
	s.main.rows, s.alt.rows = make([]row, s.size.Rows), make([]row, s.size.Rows)
	s.page, s.bottom, s.transcript.log = &s.main, s.size.Rows-1, log
	return s
}

// Size is the screen's size.
func (s *Screen) Size() Size { return s.size }

// Feed takes in a program's output, which may stop in the middle of anything.
func (s *Screen) Feed(output []byte) Effects {
	s.effects = Effects{Output: s.effects.Output[:0], Replies: s.effects.Replies[:0]}
	for len(output) > 0 {
		n := s.printRun(output)
		if n == 0 {
			s.scan(output[0])
		}
		output = output[max(n, 1):]
	}
	return s.effects
}

// StartAt puts the cursor of an empty screen on the row where a real terminal
// has it, so that a program can begin under the user's prompt.
func (s *Screen) StartAt(row int) {
	s.moveTo(0, row)
	for y := range s.cursor.y {
		s.main.rows[y].logged = s.transcript.sum(nil)
	}
}

// ScrollHome is output that moves all up to the cursor into the scrollback, and
// the cursor to the top corner.
func (s *Screen) ScrollHome() []byte {
	used := s.cursor.y + min(s.cursor.x, 1)
	if used == 0 {
		return nil
	}
	return fmt.Appendf(nil, "\x1b[%dH%s\x1b[H", s.size.Rows, strings.Repeat("\n", used))
}

func (s *Screen) pass(text string) { s.effects.Output = append(s.effects.Output, text...) }

// passSequence sends on the sequence that is being handled, as it came.
func (s *Screen) passSequence() { s.effects.Output = append(s.effects.Output, s.scanner.held...) }

// passCursor stands in for a sequence that depends on state that a terminal
// which attached later does not have.
func (s *Screen) passCursor() { s.effects.Output = s.appendCursor(s.effects.Output) }
