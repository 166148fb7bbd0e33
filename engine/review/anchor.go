package review

import (
	"hash/crc32"
	"strings"
	"unicode"
)

const (
	neighbourReach = 12 // lines, in which to find them
	distinctive    = 20 // a line of this many bytes is seldom written twice by chance
)

// An Anchor tells a commented line from others that read the same.
type Anchor struct {
	Above neighbours `json:"above"`
	Below neighbours `json:"below"`
	// Twins is whether there were such others, and Rival the most neighbours that one of them shared.
	Twins bool `json:"twins,omitempty"`
	Rival int  `json:"rival,omitempty"`
}

// neighbours are sums of the nearest lines that have a word in them, since a brace or a blank tells nothing. 0 is for none.
type neighbours [3]uint32

// neighboursOf stays in the line's hunk, and on its side of the change.
func (s *Sheet) neighboursOf(index, by int) (found neighbours) {
	otherSide := Removed
	if s.Lines[index].Kind == Removed {
		otherSide = Added
	}
	file := s.Files[s.Lines[index].File]
	for i, n, seen := index+by, 0, 0; i > file.First && i < file.End && s.Lines[i].Kind != Hunk && n < len(found) && seen < neighbourReach; i += by {
		if line := s.Lines[i]; line.Number > 0 && line.Kind != otherSide {
			if seen++; strings.ContainsFunc(line.Text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
				found[n], n = crc32.ChecksumIEEE([]byte(strings.TrimSpace(line.Text)))|1, n+1
			}
		}
	}
	return found
}

// shared counts from the nearest. They agree if they differ only in where they end.
func (n neighbours) shared(other neighbours) (count int, agree bool) {
	for ; count < len(n) && n[count] != 0 && other[count] != 0; count++ {
		if n[count] != other[count] {
			return count, false
		}
	}
	return count, true
}

// A match is a line that reads as a comment's quote.
type match struct {
	index, shared int
	agrees        bool
}

// matches also gives the heading of the comment's file, or -1.
func (s *Sheet) matches(c Comment) (heading int, all []match) {
	heading = -1
	for _, file := range s.Files {
		if file.Path != c.File {
			continue
		}
		if heading < 0 {
			heading = file.First
		}
		for i := file.First; i < file.End && c.Line > 0; i++ {
			if line := s.Lines[i]; line.Number > 0 && (line.Kind == Removed) == c.Removed && quoted(line) == c.Quote {
				above, up := c.Anchor.Above.shared(s.neighboursOf(i, -1))
				below, down := c.Anchor.Below.shared(s.neighboursOf(i, 1))
				all = append(all, match{i, above + below, up && down})
			}
		}
	}
	return heading, all
}

// anchored ties a comment to a line that reads as its quote.
func (s *Sheet) anchored(c Comment, index int) Comment {
	c.Line, c.Anchor = int(s.Lines[index].Number), Anchor{Above: s.neighboursOf(index, -1), Below: s.neighboursOf(index, 1)}
	_, all := s.matches(c)
	for _, m := range all {
		if m.index != index {
			c.Anchor.Twins, c.Anchor.Rival = true, max(c.Anchor.Rival, m.shared)
		}
	}
	return c
}

// Find is where a comment belongs: at its line, if that can be told from all that read the same,
// and failing that at the file's heading. With no such file it is -1.
func (s *Sheet) Find(c Comment) (index int, exact bool) {
	heading, all := s.matches(c)
	if len(all) == 0 {
		return heading, heading >= 0 && c.Line == 0
	}
	best, tied := all[0], false
	for i, m := range all {
		switch {
		case m.agrees && int(s.Lines[m.index].Number) == c.Line:
			return m.index, true
		case m.shared > best.shared:
			best, tied = m, false
		case m.shared == best.shared && i > 0:
			tied = true
		}
	}
	alone := len(all) == 1 && !c.Anchor.Twins
	if !tied && best.shared > c.Anchor.Rival || alone && len(strings.TrimSpace(c.Quote)) >= distinctive {
		return best.index, true
	}
	return heading, false
}

// Follow gives a comment the number and the neighbours that its line has here, or marks it as outdated.
func (s *Sheet) Follow(c Comment) Comment {
	index, exact := s.Find(c)
	if c.Outdated = !exact; exact && c.Line > 0 {
		return s.anchored(c, index)
	}
	return c
}
