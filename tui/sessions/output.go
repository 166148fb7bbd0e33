package sessions

import (
	"context"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/session"
	"multichat/tui/kit"
	"multichat/tui/pane"
)

// How much of a log's end is read.
const (
	previewBytes = 8 << 10
	detailBytes  = 64 << 10
)

// output follows what one session shows: a live terminal's screen, or else the
// end of its log.
type output struct {
	feed  kit.Feed[printed]
	asked session.ID
}

type printed struct {
	id     session.ID
	screen bool
	raw    string
	lines  []kit.Line
}

func (p printed) equals(other printed) bool {
	return p.id == other.id && p.screen == other.screen && p.raw == other.raw
}

func (o *output) poll(c *pane.Context, f session.Facts, size int64) tea.Cmd {
	if o.asked != f.ID {
		o.asked, o.feed.Same = f.ID, printed.equals
		o.feed.Expire()
	}
	v, _ := c.Session(f.ID)
	last, pause := o.feed.Value, c.Pace()
	if v.PID != 0 && o.feed.Follow(c.Window, fmt.Sprint(f.ID, v.PID), func(ctx context.Context, changed func()) { c.Home.WatchOutput(ctx, f.ID, changed) }) {
		pause = c.SlowPace()
	}
	return o.feed.Poll(c.Window, pause, func(ctx context.Context) (printed, error) {
		now := printed{id: f.ID}
		if f.Account != "" {
			now.lines = kit.Muted.Lines("It runs as the restricted account,\nwhose files are never opened.\nWhen it has finished:\nmultichat restricted import " + f.ID.Key())
			return now, nil
		}
		shown, err := ops.GetOutput.Run(ctx, c.Home, ops.OutputRequest{InSession: ops.In(f.ID), Size: size})
		if now.screen, now.raw = shown.IsScreen, shown.Text; err != nil {
			return printed{id: f.ID, raw: err.Error(), lines: kit.Bad.Lines(err.Error())}, nil
		}
		switch {
		case strings.TrimSpace(now.raw) == "":
			now.lines = []kit.Line{kit.Muted.Of("Nothing has been printed.")}
		case now.equals(last):
			now.lines = last.lines
		case now.screen:
			now.lines = kit.ScreenLines(strings.Split(now.raw, "\n"))
		default:
			now.lines = kit.Text.Lines(plain.Output(now.raw))
		}
		return now, nil
	})
}

func (o *output) title(id session.ID) string {
	if o.feed.Value.id == id && o.feed.Value.screen {
		return "Live screen"
	}
	return "Recent output"
}

// all is empty until the session's own output has come.
func (o *output) all(id session.ID) []kit.Line {
	if o.feed.Value.id != id {
		return nil
	}
	return o.feed.Value.lines
}

// window is as much of the end as fits.
func (o *output) window(id session.ID, width, height int) []kit.Line {
	if o.feed.Value.screen {
		return kit.FitScreen(width, height, o.all(id))
	}
	return kit.Indent(1, kit.Last(height, o.all(id)))
}
