package host

import (
	"context"
	"sync/atomic"
	"time"

	"multichat/engine/session"
)

// printPause is the least time between two words of output to a watcher.
const printPause = 50 * time.Millisecond

// A broadcast wakes all who wait for its next event. With none, an event costs nothing.
type broadcast struct{ next atomic.Pointer[chan struct{}] }

func (b *broadcast) wait() <-chan struct{} {
	for {
		if next := b.next.Load(); next != nil {
			return *next
		}
		b.next.CompareAndSwap(nil, new(make(chan struct{})))
	}
}

// Printed tells the watchers that the screen or the log has changed.
func (h *Host) Printed() {
	if next := h.printed.next.Swap(nil); next != nil {
		close(*next)
	}
}

func (h *Host) watch(c *Conn, output bool) {
	left := c.UntilClosed().Done()
	for {
		var printed <-chan struct{}
		if output {
			printed = h.printed.wait()
		}
		if c.Send(nil, nil) != nil {
			return
		}
		paused := time.Now().Add(printPause)
		select {
		case <-printed:
			time.Sleep(time.Until(paused))
		case <-left:
			return
		case <-h.closed:
			return
		}
	}
}

// Follow calls changed once it is connected, and then, if output is set, whenever the
// session has printed. It returns when the host or ctx has ended: with no error if it had connected.
func Follow(ctx context.Context, store *session.Store, id session.ID, output bool, changed func()) error {
	c, err := Dial(ctx, store, id, Watch, output)
	if err != nil {
		return err
	}
	defer c.CloseWith(ctx)()
	for c.Receive(nil) == nil {
		changed()
	}
	return nil
}
