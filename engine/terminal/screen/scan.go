package screen

import (
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// maxSequence leaves room for a copy to the clipboard. A longer sequence is dropped.
const maxSequence = 128 << 10

type scanState int

const (
	inText scanState = iota
	inCharacter
	inEscape
	inCSI
	inOSC
	inOtherString // DCS, APC, PM or SOS, which are dropped
)

// A scanner cuts output into characters, controls and sequences. The parser of
// x/ansi will not do: it ends a string at the byte 0x9C, which in UTF-8 is part
// of many characters, the ✳ of Claude Code's title among them.
type scanner struct {
	state  scanState
	held   []byte // the unfinished character or sequence
	params [16]param
}

func (c *scanner) begin(state scanState, b byte) { c.state, c.held = state, append(c.held[:0], b) }

func (c *scanner) hold(b byte) {
	if len(c.held) < maxSequence {
		c.held = append(c.held, b)
	}
}

// end reports whether the sequence was kept whole.
func (c *scanner) end() bool {
	c.state = inText
	return len(c.held) < maxSequence
}

func (s *Screen) scan(b byte) {
	c := &s.scanner
	switch {
	case c.state == inText && b >= ' ' && b < ansi.DEL:
		s.print(rune(b))
	case c.state == inCharacter:
		s.scanCharacter(b)
	case b == ansi.CAN || b == ansi.SUB:
		c.end()
	case b == ansi.ESC:
		if c.state == inOSC && c.end() {
			s.command("\x1b\\")
		}
		c.begin(inEscape, b)
	case c.state == inOSC && b == ansi.BEL:
		if c.end() {
			s.command("\a")
		}
	case c.state == inOtherString, b == ansi.DEL:
	case c.state == inOSC:
		if b >= ' ' {
			c.hold(b)
		}
	case b < ' ':
		s.control(b)
	case b > ansi.DEL:
		c.state, c.held = inCharacter, c.held[:0]
		s.scanCharacter(b)
	default:
		s.scanSequence(b)
	}
}

func (s *Screen) scanCharacter(b byte) {
	c := &s.scanner
	if c.hold(b); !utf8.FullRune(c.held) {
		return
	}
	c.end()
	r, size := utf8.DecodeRune(c.held)
	cutShort := size < len(c.held)
	s.print(r)
	if cutShort {
		s.scan(b)
	}
}

func (s *Screen) scanSequence(b byte) {
	c := &s.scanner
	c.hold(b)
	opens := c.state == inEscape && len(c.held) == 2
	switch {
	case opens && b == '[':
		c.state = inCSI
	case opens && b == ']':
		c.state = inOSC
	case opens && (b == 'P' || b == 'X' || b == '^' || b == '_'):
		c.state = inOtherString
	case c.state == inEscape && b >= '0':
		c.end()
		s.escape(string(c.held[1:]))
	case c.state == inCSI && b >= '@':
		if c.end(); len(c.held) <= maxCSI {
			s.csi(parseCSI(c.held[2:], c.params[:]))
		}
	}
}
