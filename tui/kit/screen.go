package kit

import (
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

func isBlank(cell uv.Cell) bool {
	return cell.Content == " " && cell.Style.Bg == nil && cell.Style.Attrs&uv.AttrReverse == 0
}
