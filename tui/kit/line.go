package kit

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"multichat/engine/plain"
	"multichat/tui/theme"
)

// A Line is one row of the screen. Its text can only come from a Style, which
// spells out control characters, so nothing on the screen can steer the terminal.
type Line []span

type span struct {
	text    string
	width   int
	style   theme.Style
	ink     string // a hosted program's own colours, over the style
	link    string // for the terminal to open
	onClick func() tea.Cmd
}

// A Style writes in one style.
type Style theme.Style

var (
	Text   = Style{}
	Strong = Style{Bold: true}
	Muted  = Style{Tone: theme.Muted}
	Rule   = Style{Tone: theme.Rule}
	Accent = Style{Tone: theme.Accent}
	Good   = Style{Tone: theme.Good}
	Warn   = Style{Tone: theme.Warn}
	Bad    = Style{Tone: theme.Bad}
)

func (p Style) Bolder() Style { p.Bold = true; return p }
func (p Style) Filled() Style { p.Solid = true; return p }

func (p Style) Of(s string) Line {
	width := len(s)
	if !plain.IsSimple(s) {
		s = strings.Map(steady, plain.Line(s))
		width = ansi.StringWidth(s)
	}
	return Line{{text: s, width: width, style: theme.Style(p)}}
}

func (p Style) F(format string, args ...any) Line { return p.Of(fmt.Sprintf(format, args...)) }

// Repeat is for the dashboard's own one-cell characters.
func (p Style) Repeat(cell string, n int) Line {
	n = max(n, 0)
	return Line{{text: strings.Repeat(cell, n), width: n, style: theme.Style(p)}}
}

// Lines is of for each line of s.
func (p Style) Lines(s string) []Line {
	var lines []Line
	for part := range strings.SplitSeq(plain.Text(strings.TrimRight(s, "\r\n")), "\n") {
		lines = append(lines, p.Of(part))
	}
	return lines
}

// steady drops what joins or restyles emoji. Terminals disagree on how wide the
// result is, which would push the rest of a row out of its columns.
func steady(r rune) rune {
	if r == '\u200d' || r == '\ufe0f' || r >= 0x1f3fb && r <= 0x1f3ff {
		return -1
	}
	return r
}

func Gap(n int) Line { return Text.Repeat(" ", n) }

func Join(parts ...Line) Line { return slices.Concat(parts...) }

func (l Line) Width() int {
	width := 0
	for _, s := range l {
		width += s.width
	}
	return width
}

func (l Line) String() string {
	var b strings.Builder
	for _, s := range l {
		b.WriteString(s.text)
	}
	return b.String()
}

// Cut is the cells from up to to. Half a wide character becomes a space.
func (l Line) Cut(from, to int) Line {
	var kept Line
	for _, s := range l {
		start, end := max(from, 0), min(to, s.width)
		from, to = from-s.width, to-s.width
		if start >= end {
			continue
		}
		if end-start < s.width {
			s.text, s.width = cutText(s.text, start, end), end-start
		}
		kept = append(kept, s)
	}
	return kept
}

func cutText(s string, from, to int) string {
	var b strings.Builder
	for at := 0; s != "" && at < to; {
		cluster, width := ansi.FirstGraphemeCluster(s, ansi.GraphemeWidth)
		if at >= from && at+width <= to {
			b.WriteString(cluster)
		} else {
			b.WriteString(strings.Repeat(" ", max(min(at+width, to)-max(at, from), 0)))
		}
		s, at = s[len(cluster):], at+width
	}
	return b.String()
}

// Clip ends a line that is too long with an ellipsis.
func (l Line) Clip(width int) Line {
	if l.Width() <= width {
		return l
	}
	last := l.Cut(width-1, width)
	for i := range last {
		last[i].text = "…"
	}
	return Join(l.Cut(0, width-1), last)
}

// Fit clips or pads to exactly width.
func (l Line) Fit(width int) Line {
	l = l.Clip(width)
	return Join(l, Gap(width-l.Width()))
}

func (l Line) each(change func(*span)) Line {
	l = slices.Clone(l)
	for i := range l {
		change(&l[i])
	}
	return l
}

// On puts the parts that have no surface of their own on one.
func (l Line) On(surface theme.Surface) Line {
	return l.each(func(s *span) { s.style.Surface = max(s.style.Surface, surface) })
}

func (l Line) Clickable(run func() tea.Cmd) Line {
	return l.each(func(s *span) { s.onClick = run })
}

// Linked makes it a hyperlink, where the terminal has those.
func (l Line) Linked(url string) Line {
	return l.each(func(s *span) { s.link = plain.Line(url) })
}

func (l Line) Click(x int) tea.Cmd {
	if hit := l.Cut(x, x+1); len(hit) > 0 && hit[0].onClick != nil {
		return hit[0].onClick()
	}
	return nil
}
