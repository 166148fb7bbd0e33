package kit

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Wrap breaks a line at spaces where it can.
func (l Line) Wrap(width int) []Line {
	width = max(width, 2)
	if l.Width() <= width {
		return []Line{l}
	}
	var lines []Line
	rest := l.String()
	for at := 0; rest != ""; {
		size, cells := firstRow(rest, width)
		lines = append(lines, l.Cut(at, at+cells))
		rest, at = rest[size:], at+cells
		if strings.HasPrefix(rest, " ") {
			rest, at = rest[1:], at+1
		}
	}
	return lines
}

// firstRow measures, in bytes and in cells, what of s goes on its first row.
func firstRow(s string, width int) (size, cells int) {
	wordSize, wordCells := 0, 0
	for size < len(s) {
		cluster, w := ansi.FirstGraphemeCluster(s[size:], ansi.GraphemeWidth)
		if cluster == " " {
			wordSize, wordCells = size, cells
		}
		if cells+w > width && size > 0 {
			if wordCells > width/3 {
				return wordSize, wordCells
			}
			break
		}
		size, cells = size+len(cluster), cells+w
	}
	return size, cells
}

func WrapAll(width int, lines []Line) []Line {
	var wrapped []Line
	for _, l := range lines {
		wrapped = append(wrapped, l.Wrap(width)...)
	}
	return wrapped
}

// Exactly cuts or pads a block to height lines.
func Exactly(height int, lines []Line) []Line {
	block := make([]Line, max(height, 0))
	copy(block, lines)
	return block
}

// Last is the end of a block.
func Last(height int, lines []Line) []Line { return lines[max(len(lines)-max(height, 0), 0):] }

// AtMost cuts a list to height lines, the last of which then counts the rest.
func AtMost(height int, lines []Line) []Line {
	if height = max(height, 1); len(lines) <= height {
		return lines
	}
	return append(Exactly(height-1, lines), Muted.F("and %d more", len(lines)-height+1))
}

func Indent(n int, lines []Line) []Line {
	moved := make([]Line, len(lines))
	for i, l := range lines {
		moved[i] = Join(Gap(n), l)
	}
	return moved
}

func widest(lines []Line) int {
	width := 0
	for _, l := range lines {
		width = max(width, l.Width())
	}
	return width
}

// Centre puts a block, still flush left in itself, a little above the middle.
func Centre(width, height int, lines []Line) []Line {
	return append(Exactly((height-len(lines))*2/5, nil), Indent((width-widest(lines))/2, lines)...)
}

// Spread puts left and right at the two ends of a line. Left gives way.
func Spread(width int, left, right Line) Line {
	return Join(left.Fit(width-right.Width()), right)
}

// Beside puts the block right after the block left, which is made width wide.
func Beside(width int, left, right []Line) []Line {
	height := max(len(left), len(right))
	left, right = Exactly(height, left), Exactly(height, right)
	for i := range left {
		left[i] = Join(left[i].Fit(width), right[i])
	}
	return left
}

// Box frames lines, which get width-4 cells each.
func Box(width int, border Style, title Line, lines []Line) []Line {
	if title != nil {
		title = Join(Gap(1), title.Clip(width-6), Gap(1))
	}
	framed := []Line{Join(border.Of("╭─"), title, border.Repeat("─", width-3-title.Width()), border.Of("╮"))}
	left, right := border.Of("│ "), border.Of(" │")
	for _, l := range lines {
		framed = append(framed, Join(left, l.Fit(width-4), right))
	}
	return append(framed, Join(border.Of("╰"), border.Repeat("─", width-2), border.Of("╯")))
}

// Heading is a title with a rule after it.
func Heading(width int, title Line) Line {
	title = Join(Gap(1), title.Clip(width-4), Gap(1))
	return Join(title, Rule.Repeat("─", width-title.Width()-1))
}

// A Fact is a labelled value.
type Fact struct {
	Label string
	Value Line
}

// ListFacts lines up the facts that have a value. A long one is wrapped if
// whole is set, and otherwise clipped.
func ListFacts(width int, whole bool, facts []Fact) []Line {
	const labelWidth = 11
	var lines []Line
	for _, f := range facts {
		if f.Value.Width() == 0 {
			continue
		}
		value := []Line{f.Value.Clip(width - labelWidth)}
		if whole {
			value = f.Value.Wrap(width - labelWidth)
		}
		lines = append(lines, Beside(labelWidth, []Line{Muted.Of(f.Label)}, value)...)
	}
	return lines
}
