package kit

import (
	"strings"

	"multichat/tui/markdown"
)

// Markdown is Markdown as lines. While its text only grows, as an answer's does,
// only the end is laid out again.
type Markdown struct {
	stream markdown.Stream
	source string
	steady string // source, through steady
	width  int
	lines  []Line
}

func (m *Markdown) Render(source string, width int) []Line {
	if source == m.source && width == m.width {
		return m.lines
	}
	added, grown := strings.CutPrefix(source, m.source)
	if !grown {
		m.steady = ""
	}
	m.steady += strings.Map(steady, added)
	rows, unchanged := m.stream.Update(m.steady, width)
	m.source, m.width, m.lines = source, width, m.lines[:unchanged]
	for _, row := range rows[unchanged:] {
		var l Line
		for _, s := range row {
			l = append(l, Style(s.Style).Of(s.Text)...)
		}
		m.lines = append(m.lines, l)
	}
	return m.lines
}
