package screen

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// lineDrawing is what the DEC special set shows for the characters from ` to ~.
var lineDrawing = []rune("◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·")

func (s *Screen) print(r rune) {
	if unicode.IsControl(r) { // some terminals would obey a C1 control
		return
	}
	if s.cursor.drawing[s.cursor.shift] && r >= '`' && r <= '~' {
		r = lineDrawing[r-'`']
	}
	s.effects.Output = utf8.AppendRune(s.effects.Output, r)
	s.put(r)
}

// printRun prints the ASCII that output begins with, as far as the row has room, and returns its length.
// It is print for what nearly all output is, several times as fast.
func (s *Screen) printRun(output []byte) (n int) {
	c := &s.cursor
	if s.scanner.state != inText || c.overflow || c.drawing[c.shift] || s.modes.has(insert) {
		return 0
	}
	for room := min(len(output), s.size.Columns-1-c.x); n < room && output[n] >= ' ' && output[n] < ansi.DEL; {
		n++
	}
	if n == 0 {
		return 0
	}
	row := s.row()
	row.extend(c.x + n)
	row.cut(c.x)
	row.cut(c.x + n)
	cells, style := row.cells[c.x:c.x+n], c.style
	for i, b := range output[:n] {
		if cells[i].char, cells[i].style = rune(b), style; b == ' ' {
			cells[i].char = blank
		}
	}
	s.effects.Output = append(s.effects.Output, output[:n]...)
	s.last, c.x = rune(output[n-1]), c.x+n
	return n
}

func (s *Screen) put(r rune) {
	width := 1
	if r >= utf8.RuneSelf {
		if width = min(ansi.StringWidthWc(string(r)), 2); s.join(r, width) || width == 0 {
			return
		}
	}
	c, wraps := &s.cursor, !s.modes.has(noWrap)
	if fits := c.x+width <= s.size.Columns; wraps && (c.overflow || !fits) {
		s.row().wrapped, c.x = true, 0
		s.lineFeed()
	} else if !fits {
		return
	}
	if s.modes.has(insert) {
		s.insertCells(width)
	}
	row := s.row()
	row.extend(c.x + width)
	row.cut(c.x)
	row.cut(c.x + width)
	if s.last = r; r == ' ' {
		r = blank
	}
	row.cells[c.x] = cell{r, c.style}
	if width == 2 {
		row.cells[c.x+1] = cell{rightHalf, c.style}
	}
	c.overflow = wraps && c.x+width == s.size.Columns
	c.x = min(c.x+width, s.size.Columns-1)
}

// join adds r to the character before the cursor, if it belongs there.
func (s *Screen) join(r rune, width int) bool {
	cells, x := s.row().cells, s.cursor.x
	if !s.cursor.overflow {
		x--
	}
	if x < 0 || x >= len(cells) {
		return false
	}
	wide := cells[x].char == rightHalf
	if wide {
		x--
	}
	isSkinTone := r >= 0x1F3FB && r <= 0x1F3FF
	continuesEmoji := wide && (isSkinTone || strings.HasSuffix(s.clusters.text(cells[x].char), "\u200d"))
	if width > 0 && !continuesEmoji {
		return false
	}
	cells[x].char = s.clusters.add(cells[x].char, r)
	return true
}

const (
	maxClusterLength = 32 // bytes; a family of four takes 25
	maxClusters      = 8192
)

// clusters numbers the characters that take several runes, downward from
// rightHalf. Marks beyond its limits are left out of a redraw.
type clusters struct {
	texts   []string
	numbers map[string]rune
}

func (c *clusters) text(char rune) string { return string(c.append(nil, char)) }

// append is small enough to be inlined.
func (c *clusters) append(out []byte, char rune) []byte {
	if uint32(char-1) < utf8.RuneSelf-1 {
		return append(out, byte(char))
	}
	return c.appendOther(out, char)
}

func (c *clusters) appendOther(out []byte, char rune) []byte {
	switch {
	case char == blank:
		return append(out, ' ')
	case char == rightHalf:
		return out
	case char < rightHalf:
		return append(out, c.texts[rightHalf-1-char]...)
	}
	return utf8.AppendRune(out, char)
}

func (c *clusters) add(char, mark rune) rune {
	text := utf8.AppendRune(c.append(make([]byte, 0, 2*maxClusterLength), char), mark)
	if number, ok := c.numbers[string(text)]; ok {
		return number
	}
	if len(text) > maxClusterLength || len(c.texts) == maxClusters {
		return char
	}
	if c.numbers == nil {
		c.numbers = map[string]rune{}
	}
	kept := string(text)
	c.texts = append(c.texts, kept)
	c.numbers[kept] = rightHalf - rune(len(c.texts))
	return c.numbers[kept]
}
