package review

import "strings"

// LineKind is what a line of a patch is.
type LineKind int

const (
	Context LineKind = iota
	Header
	Hunk
	Added
	Removed
)

// Patch tells the lines of a patch apart, for colouring.
type Patch struct{ inHunk bool }

// Kind must be given each line in order: "--- a" may be a header or a removed "-- a".
func (p *Patch) Kind(line string) LineKind {
	switch {
	case strings.HasPrefix(line, "diff "):
		p.inHunk = false
	case strings.HasPrefix(line, "@@"):
		p.inHunk = true
		return Hunk
	}
	switch {
	case !p.inHunk:
		return Header
	case strings.HasPrefix(line, "+"):
		return Added
	case strings.HasPrefix(line, "-"):
		return Removed
	}
	return Context
}
