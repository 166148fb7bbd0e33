package terminal

import (
	"time"

	"multichat/engine/host"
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
	if s.alert {
		output = append(output, '\a')
	}
	s.introduced, s.stale, s.alert, s.backlog, s.shown = true, false, false, nil, now.Modes()
	return output, painted
}

// sendTo is the only one that waits for a viewer.
func (r *runner) sendTo(s *client) {
	for range s.due {
		r.mu.Lock()
		output, painted := s.take(r.screen)
		undo, ending, left := r.screen.Undo(), r.ending, s.left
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
