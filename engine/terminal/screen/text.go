package screen

import "bytes"

const faint = 1 << 2

// Text is a screen without its colours, for telling what its program is doing.
type Text struct {
	// Lines is the rows down to the last in use. Bright is the same without faint text.
	Lines, Bright []string
	Row           int    // the cursor's
	Before        string // the text to its left
}

// Text reads the page that shows.
func (s *Screen) Text() Text {
	used := s.page.lastUsed() + 1
	text := Text{Lines: make([]string, used), Bright: make([]string, used), Row: s.cursor.y}
	var all, bright []byte
	for y := range used {
		all, bright = all[:0], bright[:0]
		for _, c := range s.page.rows[y].cells {
			if all = s.clusters.append(all, c.char); c.style.attributes&faint == 0 {
				bright = s.clusters.append(bright, c.char)
			}
		}
		text.Lines[y] = string(bytes.TrimRight(all, " "))
		if text.Bright[y] = text.Lines[y]; len(bright) < len(all) {
			text.Bright[y] = string(bytes.TrimRight(bright, " "))
		}
	}
	all = all[:0]
	for x, cells := 0, s.row().cells; x < s.cursor.x; x++ {
		if x < len(cells) {
			all = s.clusters.append(all, cells[x].char)
		} else {
			all = append(all, ' ')
		}
	}
	text.Before = string(all)
	return text
}

// ShowsProgress reports whether the program has asked for a progress bar.
func (m Modes) ShowsProgress() bool { return m.has(showsProgress) }

// TakesPastes reports whether it has asked for bracketed paste.
func (m Modes) TakesPastes() bool { return m.has(bracketedPaste) }

// TakesFocus reports whether it has asked to be told of the window's focus.
func (m Modes) TakesFocus() bool { return m.has(focusEvents) }

// CursorKeys reports whether it has asked for the arrows' other spelling.
func (m Modes) CursorKeys() bool { return m.has(cursorKeys) }

// MidFrame reports whether it has said that the screen is half drawn.
func (m Modes) MidFrame() bool { return m.has(synchronised) }

// Leave is output that puts the modes back as a shell wants them, and keeps the last screen in sight.
func (s *Screen) Leave() []byte {
	out := s.Undo()
	if s.modes.alt {
		for _, line := range s.Lines() {
			out = append(append(out, line...), "\r\n"...)
		}
	}
	return out
}
