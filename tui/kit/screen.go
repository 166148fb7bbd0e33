package kit

import (
	"slices"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

// ScreenLines turns a hosted program's screen into lines that keep its colours.
// Each is taken apart into cells, so that nothing but a colour can come through.
func ScreenLines(rows []string) []Line {
	lines := make([]Line, len(rows))
	for y, row := range rows {
		cells := uv.NewScreenBuffer(ansi.StringWidth(row), 1)
		cells.Method = ansi.GraphemeWidth
		uv.NewStyledString(row).Draw(cells, cells.Bounds())
		var style uv.Style
		var run []byte
		flush := func() {
			lines[y] = append(lines[y], Text.Of(string(run)).each(func(s *span) {
				if !style.IsZero() {
					s.ink = style.String()
				}
			})...)
			run = run[:0]
		}
		used := cells.Line(0)
		for len(used) > 0 && isBlank(used[len(used)-1]) {
			used = used[:len(used)-1]
		}
		for _, cell := range used {
			if cell.Width > 0 && !cell.Style.Equal(&style) {
				flush()
				style = cell.Style
			}
			run = append(run, cell.Content...)
		}
		flush()
	}
	return lines
}

// FitScreen is the end of a screen, in a room of another size. Rows that are too long are wrapped. A screen
// that is too tall loses the rows that repeat the one above, and then those with no text, before it loses its top.
func FitScreen(width, height int, rows []Line) []Line {
	var lines []Line
	for _, l := range rows {
		if l.Width() > width {
			l = l.Cut(0, max(ansi.StringWidth(strings.TrimRightFunc(l.String(), isFrame)), width))
		}
		lines = append(lines, l.Wrap(width)...)
	}
	if len(lines) > height {
		lines = slices.CompactFunc(lines, func(a, b Line) bool { return a.String() == b.String() })
	}
	if len(lines) > height {
		lines = slices.DeleteFunc(lines, func(l Line) bool { return strings.TrimFunc(l.String(), isFrame) == "" })
	}
	return Last(height, lines)
}

// isFrame is true of a space, and of the characters that draw boxes and bars.
func isFrame(r rune) bool { return r == ' ' || r >= '─' && r <= '▟' }

func isBlank(cell uv.Cell) bool {
	return cell.Content == " " && cell.Style.Bg == nil && cell.Style.Attrs&uv.AttrReverse == 0
}
