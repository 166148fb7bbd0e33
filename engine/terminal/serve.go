package terminal

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"time"

	"multichat/engine/fault"
	"multichat/engine/host"
	"multichat/engine/session"
)

const (
	maxViewers = 16
	// dismissWait is how long a slow viewer keeps the host of an ended session.
	dismissWait = 5 * time.Second
	// wakeDelay lets a program finish what it does on Ctrl-Z.
	wakeDelay = 300 * time.Millisecond
)

// A hello is a viewer's request to attach. It then sends keys as bytes, and a viewing as a value.
// The host sends output as bytes, and last the Outcome.
type hello struct {
	ReadOnly bool `json:"readOnly,omitempty"`
	Size     Size `json:"size"`
	// The rest is what the terminal that starts a program has said of itself.
	Row        int    `json:"row,omitempty"` // from 1
	Foreground string `json:"foreground,omitempty"`
	Background string `json:"background,omitempty"`
}

// A viewing is a viewer's new size, or else its new caption.
type viewing struct {
	Size
	Caption *caption `json:"caption,omitempty"`
}

type ending struct {
	outcome Outcome
	err     error
}

// Preview is a hosted program's screen at one moment.
type Preview struct {
	// Lines end with the last row in use. Their only sequences are colours, and
	// each leaves the terminal in its default style.
	Lines []string `json:"lines"`
	Title string   `json:"title"`
}

func (r *runner) preview(context.Context, struct{}) (preview Preview, _ error) {
	r.locked(func() { preview = Preview{r.screen.Lines(), r.screen.Title()} })
	return preview, nil
}

func (r *runner) serve(conn *host.Conn, greeting hello) {
	s, err := r.admit(conn, greeting)
	if err != nil {
		_ = conn.Send(nil, err)
		return
	}
	defer r.remove(s)
	r.tracking(r.track.markSeen)
	for {
		var told viewing
		switch keys, err := conn.Next(&told); {
		case err != nil:
			return
		case keys == nil:
			r.locked(func() {
				if wake(s.due); told.Caption != nil {
					s.caption = *told.Caption
					return
				}
				s.size = known(told.Size)
				s.outdate()
				r.follow(s)
			})
		case !s.readOnly:
			r.key(bytes.Clone(keys), s)
		}
	}
}

// known is the usual size for a terminal that does not tell its own.
func known(size Size) Size {
	if size.Columns <= 0 || size.Rows <= 0 {
		return size.Fit()
	}
	return size
}

func (r *runner) admit(conn *host.Conn, greeting hello) (*client, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch record := r.owner.Record(); {
	case r.ending != nil:
		return nil, session.HasFinished(record.ID)
	case len(r.clients) == maxViewers:
		return nil, fault.Busy("TOO_MANY_VIEWERS", "%s already has %d viewers", record.Slot, maxViewers).Next("Detach one of them.")
	}
	s := &client{conn: conn, readOnly: greeting.ReadOnly, size: known(greeting.Size), due: make(chan struct{}, 1)}
	r.clients = append(r.clients, s)
	r.follow(s)
	select {
	case <-r.viewed:
	default:
		r.startFor(s, greeting)
	}
	wake(s.due)
	r.senders.Go(func() { r.sendTo(s) })
	return s, nil
}

// startFor lets a program that waits for its viewer begin as it would have
// in that terminal: under the prompt, and knowing the colours.
func (r *runner) startFor(s *client, greeting hello) {
	if r.AwaitViewer && greeting.Row > 0 && s.size == r.screen.Size() {
		r.screen.StartAt(greeting.Row - 1)
		s.introduced, s.stale = true, false
	}
	r.screen.Foreground = cmp.Or(greeting.Foreground, r.screen.Foreground)
	r.screen.Background = cmp.Or(greeting.Background, r.screen.Background)
	close(r.viewed)
}

// follow gives the program the size of the viewer that was used last.
func (r *runner) follow(s *client) {
	if s.readOnly {
		return
	}
	r.clients = append(slices.DeleteFunc(r.clients, func(other *client) bool { return other == s }), s)
	size := s.size.Fit()
	if size == r.screen.Size() {
		return
	}
	if r.screen.Resize(size); r.pty != nil {
		_ = r.pty.Resize(size.Columns, size.Rows) // it fails once the program has gone
	}
	for _, each := range r.clients {
		each.outdate()
	}
}

func (r *runner) remove(s *client) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s.left = true
	wake(s.due)
	r.clients = slices.DeleteFunc(r.clients, func(other *client) bool { return other == s })
	for _, other := range slices.Backward(r.clients) {
		if !other.readOnly && r.ending == nil {
			r.follow(other)
			return
		}
	}
}

// release lets go those who were typing to an agent that has exited, as the end of any program does.
func (r *runner) release(exitCode int) {
	record := r.owner.Record()
	r.locked(func() {
		for _, s := range r.clients {
			if !s.readOnly {
				s.parting = &ending{outcome: Outcome{Slot: record.Slot, ID: record.ID, AgentExit: &exitCode}}
				wake(s.due)
			}
		}
	})
}

func (r *runner) dismiss(last ending) {
	r.locked(func() {
		r.ending = &last
		for _, s := range r.clients {
			_ = s.conn.SetWriteDeadline(time.Now().Add(dismissWait))
			wake(s.due)
		}
	})
	r.senders.Wait()
}
