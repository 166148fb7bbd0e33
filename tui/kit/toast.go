package kit

import (
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"multichat/tui/theme"
)

const toastTime = 6 * time.Second

// The toast says what is being done, and for a while what has just happened.
type toast struct {
	Static
	Doing   []string
	Message string
	style   Style
	serial  int
}

func (t *toast) Say(p Style, message string) tea.Cmd {
	t.style, t.Message = p, message
	t.serial++
	serial := t.serial
	return Later(toastTime, Just(func() {
		if t.serial == serial {
			t.Message = ""
		}
	}))
}

func (t *toast) Actions() []Action { return nil }

func (t *toast) Draw(width, height int) []Line {
	switch {
	case len(t.Doing) > 0:
		return Notice(width, height, Accent, "»", strings.Join(t.Doing, "; ")+"…")
	case t.Message == "":
		return nil
	case t.style == Good:
		return Notice(width, height, Good, "✓", t.Message)
	}
	return Notice(width, height, t.style, "!", t.Message)
}

// Notice is a band across the foot of the screen.
func Notice(width, height int, p Style, sign, message string) []Line {
	lines := p.Of(message).Wrap(width - 4)
	lines = Beside(3, []Line{p.Bolder().Of(" " + sign)}, lines[:min(len(lines), height)])
	for i, l := range lines {
		lines[i] = l.Fit(width).On(theme.Panel)
	}
	return lines
}
