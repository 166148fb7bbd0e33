package terminal

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"multichat/engine/agent"
	"multichat/engine/host"
	"multichat/engine/plain"
	"multichat/engine/terminal/screen"
)

const (
	// maxBacklog is how far a viewer may fall behind before it is repainted instead.
	maxBacklog = 256 << 10
	// paintPause keeps a viewer that is painted, not passed to, at 25 frames a second.
	paintPause = 40 * time.Millisecond
)

// A client is a viewer as the host knows it. The host's lock guards it.
type client struct {
	conn     *host.Conn
	readOnly bool
	size     Size
	due      chan struct{} // there is something to send, or it has left

	introduced bool
	stale      bool // the backlog was dropped
	alert      bool // and a bell with it
	backlog    []byte
	shown      screen.Modes
	left       bool
	parting    *ending // it is let go, though the session stays
	unfocused  bool

	caption caption
	title   string // as its terminal has it
	uncover []byte // takes the banner off its terminal
}

// queue passes output on as it is only to a terminal of the screen's own size.
func (s *client) queue(effects screen.Effects, size Size) {
	if s.stale || s.size != size || len(s.backlog)+len(effects.Output) > maxBacklog {
		s.alert = s.alert || effects.Alert
		s.outdate()
		return
	}
	s.backlog = append(s.backlog, effects.Output...)
	wake(s.due)
}

func (s *client) outdate() {
	s.stale, s.backlog = true, nil
	wake(s.due)
}

// take returns what brings the viewer up to the screen as it is now.
func (s *client) take(now *screen.Screen) (output []byte, painted bool) {
	switch {
	case !s.introduced:
		output = now.Introduce(s.size)
	case s.stale:
		output, painted = now.Repaint(s.shown, s.size), true
	default:
		output = s.backlog
	}
	output = s.captioned(output, now)
	if s.alert {
		output = append(output, '\a')
	}
	s.introduced, s.stale, s.alert, s.backlog, s.shown = true, false, false, nil, now.Modes()
	return output, painted
}

// captioned puts the viewer's caption around output.
func (s *client) captioned(output []byte, now *screen.Screen) []byte {
	if s.caption.Banner != "" || s.uncover != nil {
		cover, uncover := now.Cover(plain.Line(s.caption.Banner), s.size)
		output, s.uncover = slices.Concat(s.uncover, output, cover), uncover
	}
	if s.caption.Title != "" && (s.title != s.caption.Title || s.shown != now.Modes()) {
		title := strings.TrimSuffix(s.caption.Title+" | "+agent.Title(now.Title()), " | ")
		output, s.title = append(output, ansi.SetWindowTitle(plain.Line(title))...), s.caption.Title
	}
	return output
}

// noteFocus follows the reports that a program may have asked for.
func (s *client) noteFocus(keys []byte, typing bool) {
	in, out := bytes.LastIndex(keys, []byte(ansi.Focus)), bytes.LastIndex(keys, []byte(ansi.Blur))
	s.unfocused = out > in || s.unfocused && in < 0 && !typing
}

// sendTo is the only one that waits for a viewer.
func (r *runner) sendTo(s *client) {
	for range s.due {
		r.mu.Lock()
		output, painted := s.take(r.screen)
		undo, ending, left := slices.Concat(s.uncover, r.screen.Undo()), cmp.Or(r.ending, s.parting), s.left
		r.mu.Unlock()
		// What undoes the output goes with it, so that a viewer can restore its terminal though the host is killed.
		if left || s.conn.SendBytes(undo, []byte{0}, output) != nil {
			return
		}
		if ending != nil {
			_ = s.conn.Send(ending.outcome, ending.err) // one that misses it reads the record
			return
		}
		if painted {
			time.Sleep(paintPause)
		}
	}
}
