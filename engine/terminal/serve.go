package terminal

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"net"
	"slices"
	"time"

	"multichat/engine/fault"
)

const (
	maxViewers = 16
	helloWait  = time.Minute
	// dismissWait is how long a slow viewer keeps the host of an ended session.
	dismissWait = 5 * time.Second
	// wakeDelay lets a program finish what it does on Ctrl-Z.
	wakeDelay = 300 * time.Millisecond
)

func (h *host) accept() {
	for {
		switch conn, err := h.listener.Accept(); {
		case err == nil:
			go h.serve(conn)
		case errors.Is(err, net.ErrClosed):
			return
		default: // such as too many open files, which passes
			time.Sleep(time.Second)
		}
	}
}

func (h *host) serve(conn net.Conn) {
	defer conn.Close()
	in := bufio.NewReader(conn)
	var greeting hello
	_ = conn.SetDeadline(time.Now().Add(helloWait))
	if k, payload, err := readFrame(in, maxViewerFrame); err != nil || k != helloFrame || json.Unmarshal(payload, &greeting) != nil {
		return
	}
	if greeting.Preview {
		var preview Preview
		h.locked(func() { preview = Preview{h.screen.Lines(), h.screen.Title()} })
		_ = writeValue(conn, previewFrame, preview)
		return
	}
	_ = conn.SetDeadline(time.Time{})
	s, err := h.admit(conn, greeting)
	if err != nil {
		_ = writeValue(conn, endFrame, ending{Failure: fault.Pack(err)})
		return
	}
	defer h.unseat(s)
	for {
		k, payload, err := readFrame(in, maxViewerFrame)
		var size Size
		switch {
		case err != nil:
			return
		case k == keysFrame && !s.readOnly:
			h.typed(s, payload)
		case k == sizeFrame && json.Unmarshal(payload, &size) == nil:
			h.locked(func() {
				s.size = known(size)
				s.outdate()
				h.follow(s)
			})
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

func (h *host) admit(conn net.Conn, greeting hello) (*seat, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch record := h.owner.Record(); {
	case greeting.Protocol != protocol:
		return nil, fault.Failed("VERSION_MISMATCH", "%s was started by another version of MultiChat", record.Slot).
			Next("Attach with that version, or close the session and resume it.")
	case h.ending != nil:
		return nil, finished(record.ID)
	case len(h.seats) == maxViewers:
		return nil, fault.Busy("TOO_MANY_VIEWERS", "%s already has %d viewers", record.Slot, maxViewers).Next("Detach one of them.")
	}
	s := &seat{conn: conn, readOnly: greeting.ReadOnly, size: known(greeting.Size), due: make(chan struct{}, 1)}
	h.seats = append(h.seats, s)
	h.follow(s)
	select {
	case <-h.viewed:
	default:
		h.welcomeFirst(s, greeting)
	}
	nudge(s.due)
	h.senders.Go(func() { h.sendTo(s) })
	return s, nil
}

// welcomeFirst lets a program that waits for its viewer begin as it would have
// in that terminal: under the prompt, and knowing the colours.
func (h *host) welcomeFirst(s *seat, greeting hello) {
	if h.AwaitViewer && greeting.Row > 0 && s.size == h.screen.Size() {
		h.screen.StartAt(greeting.Row - 1)
		s.introduced, s.stale = true, false
	}
	h.screen.Foreground = cmp.Or(greeting.Foreground, h.screen.Foreground)
	h.screen.Background = cmp.Or(greeting.Background, h.screen.Background)
	close(h.viewed)
}

// follow gives the program the size of the viewer that was used last.
func (h *host) follow(s *seat) {
	if s.readOnly {
		return
	}
	h.seats = append(slices.DeleteFunc(h.seats, func(other *seat) bool { return other == s }), s)
	size := s.size.Fit()
	if size == h.screen.Size() {
		return
	}
	if h.screen.Resize(size); h.pty != nil {
		_ = h.pty.Resize(size.Columns, size.Rows) // it fails once the program has gone
	}
	for _, each := range h.seats {
		each.outdate()
	}
}

func (h *host) typed(s *seat, keys []byte) {
	h.mu.Lock()
	p, takeKeys := h.pty, h.takeKeys
	if isTyping(keys) {
		h.follow(s)
		h.attend()
	}
	h.mu.Unlock()
	if takeKeys != nil && takeKeys(keys) {
		return
	}
	if h.send(keys); p != nil && isControl(keys, 'z') {
		time.AfterFunc(wakeDelay, p.wake)
	}
}

func (h *host) unseat(s *seat) {
	h.mu.Lock()
	defer h.mu.Unlock()
	s.left = true
	nudge(s.due)
	h.seats = slices.DeleteFunc(h.seats, func(other *seat) bool { return other == s })
	for _, other := range slices.Backward(h.seats) {
		if !other.readOnly && h.ending == nil {
			h.follow(other)
			return
		}
	}
}

func (h *host) dismiss(last ending) {
	h.locked(func() {
		h.ending = &last
		for _, s := range h.seats {
			_ = s.conn.SetWriteDeadline(time.Now().Add(dismissWait))
			nudge(s.due)
		}
	})
	h.senders.Wait()
}
