package review

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// A sheet keeps this much of a patch. Past that it only counts each file's lines.
const (
	largestSheet = 4 << 20
	longestLine  = 2000
	mostFiles    = 20000
)

// A Sheet is a patch taken apart, for a page. The patch is written to it.
type Sheet struct {
	Lines          []Line
	Files          []FilePart
	Added, Removed int
	Cut            bool // some lines are left out
	Clipped        bool // the ends of some lines are

	reader   Patch
	pending  []byte
	size     int
	old, new int32 // the numbers of the next lines
	full     bool  // it takes no more files
}

// Line is a line of a file, a hunk's heading, or a fact about a file. Each file's first is its path.
type Line struct {
	Text string // without its sign
	Kind LineKind
	File int32
	// Number is its place in the file as it is, or for a removed line as it was. Only a file's lines have one.
	Number int32
}

// Fate is what became of a file, if more than an edit.
type Fate string

// The fates.
const (
	Created  Fate = "new"
	Deleted  Fate = "deleted"
	Renamed  Fate = "renamed"
	Replaced Fate = "replaced" // by another kind of thing, such as a link
)

// FilePart is one file's part of a sheet.
type FilePart struct {
	Path           string
	Fate           Fate
	Binary, Cut    bool
	NewMode        bool
	Added, Removed int
	First, End     int // its lines
}

func (s *Sheet) Write(data []byte) (int, error) {
	for part := range bytes.Lines(data) {
		room := max(4*longestLine-len(s.pending), 0) // a heading has two paths
		if s.pending = append(s.pending, part[:min(len(part), room)]...); part[len(part)-1] == '\n' {
			s.add(strings.TrimSuffix(string(s.pending), "\n"))
			s.pending = s.pending[:0]
		}
	}
	return len(data), nil
}

func (s *Sheet) add(raw string) {
	line := Line{Text: raw, Kind: s.reader.Kind(raw)}
	if paths, starts := strings.CutPrefix(raw, "diff --git "); starts {
		s.begin(paths)
		return
	}
	if s.full || len(s.Files) == 0 {
		return
	}
	file := &s.Files[len(s.Files)-1]
	switch {
	case line.Kind == Header:
		if !s.note(file, raw) {
			return
		}
	case line.Kind == Hunk:
		var old, now string
		_, _ = fmt.Sscanf(raw, "@@ -%s +%s", &old, &now) // Git wrote it
		s.old, s.new = firstNumber(old), firstNumber(now)
	case line.Kind == Added:
		line.Number = s.new
		s.new, s.Added, file.Added = s.new+1, s.Added+1, file.Added+1
	case line.Kind == Removed:
		line.Number = s.old
		s.old, s.Removed, file.Removed = s.old+1, s.Removed+1, file.Removed+1
	case strings.HasPrefix(raw, `\`): // no newline at the end
		line.Kind = Header
	default:
		line.Number = s.new
		s.old, s.new = s.old+1, s.new+1
	}
	if s.size > largestSheet {
		s.Cut, file.Cut = true, true
		return
	}
	if line.Number > 0 && raw != "" {
		line.Text = raw[1:]
	}
	if len(line.Text) > longestLine {
		line.Text, s.Clipped = strings.ToValidUTF8(line.Text[:longestLine], "")+"…", true
	}
	s.keep(line)
}

func (s *Sheet) keep(line Line) {
	line.File = int32(len(s.Files) - 1)
	s.Lines, s.size = append(s.Lines, line), s.size+len(line.Text)+2
	s.Files[line.File].End = len(s.Lines)
}

// begin takes "a/PATH b/PATH". The two differ only in a rename, which names the new one again.
func (s *Sheet) begin(paths string) {
	if s.full = len(s.Files) == mostFiles; s.full {
		s.Cut = true
		return
	}
	path := strings.TrimPrefix(unquoted(paths[min(len(paths)/2+1, len(paths)):]), "b/")
	if last := len(s.Files) - 1; last >= 0 && s.Files[last].Path == path && s.Files[last].Fate == Deleted { // Git writes that as two files
		s.Files[last].Fate = Replaced
		return
	}
	s.Files = append(s.Files, FilePart{Path: path, First: len(s.Lines)})
	s.keep(Line{Text: path, Kind: Header})
}

// note reads a line of a file's header, and reports whether it says more than the FilePart does.
func (s *Sheet) note(file *FilePart, header string) (worthShowing bool) {
	word, rest, _ := strings.Cut(header, " ")
	switch {
	case word == "index" || word == "---" || word == "+++" || word == "similarity":
		return false
	case strings.HasPrefix(header, "new file"):
		file.Fate = cmp.Or(file.Fate, Created)
		return !strings.HasSuffix(header, "100644")
	case strings.HasPrefix(header, "new mode"):
		file.NewMode = true
	case word == "deleted":
		file.Fate = Deleted
		return false
	case strings.HasPrefix(header, "rename to "):
		file.Fate, file.Path = Renamed, unquoted(strings.TrimPrefix(rest, "to "))
		s.Lines[file.First].Text = file.Path
		return false
	case word == "Binary":
		file.Binary = true
	}
	return true
}

func unquoted(path string) string {
	if text, err := strconv.Unquote(path); err == nil && path[0] == '"' {
		return text
	}
	return path
}

func firstNumber(span string) int32 {
	first, _, _ := strings.Cut(span, ",")
	n, _ := strconv.ParseInt(first, 10, 32)
	return int32(n)
}
