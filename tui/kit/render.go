package kit

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"multichat/tui/theme"
)

// Overlay centres a dialog on the frame, which fades and takes no clicks.
func Overlay(frame, dialog []Line, width int) []Line {
	x, y := max(width-widest(dialog), 0)/2, max(len(frame)-len(dialog), 0)/2
	for i, l := range frame {
		l = l.each(func(s *span) {
			s.onClick, s.link, s.ink, s.style = nil, "", "", theme.Style{Tone: theme.Rule, Surface: min(s.style.Surface, theme.Panel)}
		})
		if i >= y && i-y < len(dialog) {
			l = Join(l.Cut(0, x), dialog[i-y].On(theme.Panel), l.Cut(x+dialog[i-y].Width(), width)).Cut(0, width)
		}
		frame[i] = l
	}
	return frame
}

func Render(colours *theme.Theme, frame []Line) string {
	var b strings.Builder
	for i, l := range frame {
		if i > 0 {
			b.WriteByte('\n')
		}
		current := ""
		for _, s := range l {
			if code := colours.Code(s.style) + s.ink; code != current && s.width > 0 {
				b.WriteString(ansi.ResetStyle)
				b.WriteString(code)
				current = code
			}
			if s.link == "" {
				b.WriteString(s.text)
			} else {
				b.WriteString(ansi.SetHyperlink(s.link) + s.text + ansi.ResetHyperlink())
			}
		}
		b.WriteString(ansi.ResetStyle)
	}
	return b.String()
}
