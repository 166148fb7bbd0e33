package terminal

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"multichat/engine/fault"
	"multichat/engine/host"
	"multichat/engine/session"
)

const (
	pushTitle = "\x1b[22;0t"
	popTitle  = "\x1b[23;0t"

	// escapeWait tells the Esc key from the start of a sequence.
	escapeWait = 15 * time.Millisecond
	// partingWait is how long either side may hold up a detach.
	partingWait = 2 * time.Second
	// maxUnsent is how many reads of input wait for a program that is not reading.
	maxUnsent = 16384
)

func (v *Viewer) attach(ctx context.Context) error {
	c, err := openConsole(v.in, v.out)
	if err != nil {
		return err
	}
	defer c.close()
	defer oneThread()()
	greeting := hello{ReadOnly: v.readOnly}
	var typed []byte
	if v.Starts {
		typed = c.probe(&greeting)
	}
	greeting.Size = SizeOf(v.out)
	conn, err := host.Dial(ctx, v.store, v.outcome.ID, host.Attach, greeting)
	if err != nil {
		return err
	}
	defer conn.Close()

	var last *ending
	shown := make(chan struct{})
	go func() {
		defer close(shown)
		last = v.display(conn, c.screen)
	}()
	looking, enough := context.WithCancel(ctx)
	defer enough()
	if v.relay(ctx, c, conn, v.company.look(looking, v.outcome.ID), typed, shown) {
		_ = conn.Close()
		select {
		case <-shown:
		case <-time.After(partingWait): // the terminal takes no output
		}
		return ctx.Err()
	}
	if last != nil {
		v.outcome = last.outcome
		return last.err
	}
	wait, cancel := context.WithTimeout(ctx, dismissWait)
	defer cancel()
	if v.store.Await(wait, v.outcome.ID) != nil {
		return fault.Failed("TERMINAL_LOST", "the connection to %s broke", v.outcome.Slot).Next("Attach again.")
	}
	v.readEnd(ctx)
	return nil
}

// display shows the host's output until the connection ends, and then undoes
// its modes. It returns the host's last word, if there was one.
func (v *Viewer) display(conn *host.Conn, screen io.Writer) *ending {
	var undo []byte
	_, _ = v.out.WriteString(pushTitle)
	defer func() { _, _ = v.out.Write(slices.Concat(undo, []byte(popTitle))) }()
	for {
		var last ending
		var frame []byte
		if frame, last.err = conn.Next(&last.outcome); errors.Is(last.err, host.ErrClosed) {
			return nil
		} else if frame == nil {
			return &last
		}
		latest, output, _ := bytes.Cut(frame, []byte{0})
		undo = append(undo[:0], latest...)
		v.write(screen, output)
	}
}

// write keeps a notification from landing inside a sequence.
func (v *Viewer) write(screen io.Writer, output []byte) {
	v.writing.Lock()
	defer v.writing.Unlock()
	_, _ = screen.Write(output) // a terminal that is gone ends the input too
}

// relay sends keys and sizes until the user leaves, which it reports, or the
// host does. It never waits for the host, so Ctrl-] always works.
func (v *Viewer) relay(ctx context.Context, c *console, conn *host.Conn, others *lookout, typed []byte, hostGone <-chan struct{}) (detached bool) {
	unsent, sent := make(chan func(), maxUnsent), make(chan struct{})
	go func() {
		defer close(sent)
		for write := range unsent {
			write()
		}
	}()
	defer func() {
		close(unsent)
		_ = conn.SetWriteDeadline(time.Now().Add(partingWait))
		<-sent
	}()
	send := func(write func()) {
		select {
		case unsent <- write:
		default:
		}
	}
	watcher := keyWatcher{keepsJump: v.keepsJump}
	var said caption
	var next session.ID
	for keys, detach := watcher.feed(typed); ; {
		if pressed := keys; len(pressed) > 0 {
			send(func() { _ = conn.SendBytes(pressed) })
		}
		if keys = nil; detach {
			if watcher.jumped {
				v.next = next
			}
			return true
		}
		var pause <-chan time.Time
		if watcher.holds() {
			pause = time.After(escapeWait)
		}
		select {
		case input, open := <-c.input:
			keys, detach = watcher.feed(input)
			detach = detach || !open
		case <-pause:
			keys = watcher.flush()
		case <-c.resized:
			size := SizeOf(v.out)
			send(func() { _ = conn.Send(viewing{Size: size}, nil) })
		case <-others.changed:
			now, oldest, notifications := others.read()
			if next, watcher.mayJump = oldest, oldest != ""; now != said {
				said = now
				told := viewing{SizeOf(v.out), &now} // an earlier release's host reads only the size
				send(func() { _ = conn.Send(told, nil) })
			}
			watcher.keepsJump = watcher.keepsJump || watcher.mayJump
			if notifications != "" {
				go v.write(c.screen, []byte(notifications))
			}
		case <-ctx.Done():
			return true
		case <-hostGone:
			return false
		}
	}
}
