// Package plain makes text safe to show: whatever a user, a model or a program
// wrote stays text and never steers the terminal.
package plain

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Line spells out every control character, so the result is one inert line.
func Line(s string) string {
	if IsSimple(s) {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		switch {
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\r':
			b.WriteString(`\r`)
		case r == '\t':
			b.WriteByte(' ')
		case unicode.IsControl(r):
			fmt.Fprintf(&b, `\x%02x`, r)
		case unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// IsSimple reports whether s is printable ASCII: inert, and one cell to a byte.
func IsSimple(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return true
}

// Text is Line for each line of s.
func Text(s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = Line(strings.ReplaceAll(strings.TrimSuffix(line, "\r"), "\t", "    "))
	}
	return strings.Join(lines, "\n")
}

// Output is a program's output as a reader wants it: without its colours, and
// with only the last state of each progress line.
func Output(s string) string {
	lines := strings.Split(strings.ToValidUTF8(s, "\uFFFD"), "\n")
	for i, line := range lines {
		line = strings.TrimRight(ansi.Strip(line), "\r")
		lines[i] = line[strings.LastIndexByte(line, '\r')+1:]
	}
	return Text(strings.Join(lines, "\n"))
}

// Clip is Line, cut to at most width terminal cells.
func Clip(s string, width int) string {
	return ansi.Truncate(Line(s), width, "…")
}

// Duration is d in its one or two largest units: 6s, 4m, 2h05m, 3d.
func Duration(d time.Duration) string {
	switch d = max(d, 0); {
	case d < time.Minute:
		return fmt.Sprintf("%ds", int(d.Seconds()))
	case d < time.Hour:
		return fmt.Sprintf("%dm", int(d.Minutes()))
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh%02dm", int(d.Hours()), int(d.Minutes())%60)
	}
	return fmt.Sprintf("%dd", int(d.Hours())/24)
}

// Count is "1 file" or "3 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Tabbed is Text that keeps its tabs, for text that may be saved or pasted.
func Tabbed(s string) string { return textKeeping(s, "\t") }

// Prose is Tabbed for a file or a clipboard. It keeps the marks of direction that Hebrew and Arabic need, but no override, which reverses letters.
func Prose(s string) string { return textKeeping(s, "\t\u200e\u200f\u061c\u2066\u2067\u2068\u2069") }

// textKeeping is Text, but for the characters in kept.
func textKeeping(s, kept string) string {
	var b strings.Builder
	for {
		i := strings.IndexAny(s, kept)
		if i < 0 {
			return b.String() + Text(s)
		}
		_, size := utf8.DecodeRuneInString(s[i:])
		b.WriteString(Text(s[:i]) + s[i:i+size])
		s = s[i+size:]
	}
}

// Command is a program and its arguments for people to read. It is cut short, since a prompt can be an argument.
func Command(argv []string) string {
	words := slices.Clone(argv)
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\n") {
			words[i] = "'" + word + "'"
		}
	}
	const limit = 500
	line := strings.Join(words, " ")
	if len(line) > limit {
		return strings.ToValidUTF8(line[:limit], "") + "…"
	}
	return line
}

// Bytes is a size as people say it.
func Bytes(n int64) string {
	if n < 1000 {
		return fmt.Sprintf("%d B", n)
	}
	size, units := float64(n)/1000, "kMGTPE"
	for ; size >= 999.95; size /= 1000 {
		units = units[1:]
	}
	return fmt.Sprintf("%.1f %cB", size, units[0])
}

// Listed gives each name a line, up to 50 of them.
func Listed(names []string) string {
	const most = 50
	var text strings.Builder
	for _, name := range names[:min(len(names), most)] {
		text.WriteString("\n  " + Line(name))
	}
	if len(names) > most {
		fmt.Fprintf(&text, "\n  and %d more", len(names)-most)
	}
	return text.String()
}

// Join puts commas between names.
func Join[S ~string](names []S) string {
	words := make([]string, len(names))
	for i, name := range names {
		words[i] = string(name)
	}
	return strings.Join(words, ", ")
}
