package terminal

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"runtime/debug"
	"sync"
	"time"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/session"
	"multichat/engine/terminal/screen"
)

const (
	// heapLimit makes the collector work harder before it lets the heap grow past this.
	heapLimit = 10 << 20
	// starterWait is how long a host waits for the viewer that started it.
	starterWait = time.Minute
)

// Options say how a session's program is hosted.
type Options struct {
	Program Program
	Size    Size
	// SetUp, if set, runs before the program, and shows on its screen.
	SetUp func(context.Context, io.Writer) (exitCode int)
	// Started, if set, is called once the program runs, or earlier if there is
	// a viewer, a slow setup or the user to wait for.
	Started func()
	// AwaitViewer holds the program back until someone sees its first output.
	AwaitViewer bool
	// Streams, if set, get all the output and give the input.
	Streams *Streams
}

type host struct {
	Options
	owner    *session.Owner
	ctx      context.Context
	cancel   context.CancelCauseFunc
	listener net.Listener
	input    chan []byte   // on its way to the program
	stirred  chan struct{} // the activity may have changed
	viewed   chan struct{} // closed when the first viewer has its seat
	senders  sync.WaitGroup

	mu        sync.Mutex
	screen    *screen.Screen
	log       *bufio.Writer
	seats     []*seat // the one that was used last comes last
	pty       *pty
	takeKeys  func(keys []byte) (taken bool) // before the program starts
	printed   time.Time
	needsUser bool
	ending    *ending
}

// Host runs the program until it or the session ends, and finishes the session.
func Host(owner *session.Owner, options Options) (Outcome, error) {
	debug.SetMemoryLimit(heapLimit)
	h := &host{
		Options: options, owner: owner, log: bufio.NewWriter(owner.Log()),
		input: make(chan []byte, 64), stirred: make(chan struct{}, 1), viewed: make(chan struct{}),
	}
	if h.Started == nil {
		h.Started = func() {}
	}
	h.Started = sync.OnceFunc(h.Started)
	h.screen = screen.New(options.Size, h.log)
	h.ctx, h.cancel = context.WithCancelCause(owner.Context())
	var watching sync.WaitGroup
	watching.Go(h.watchActivity)
	end, err := h.run()
	h.cancel(nil)
	watching.Wait()
	return h.finish(end, err)
}

var errReaderGone = errors.New("nobody reads the output")

func (h *host) run() (session.End, error) {
	var err error
	if h.listener, err = listen(h.owner.Folder()); err != nil {
		return session.End{Reason: session.Failed}, fault.Failed("TERMINAL_FAILED", "cannot serve the terminal: %w", err).
			Next("Keep the home on a local disk: see --home.")
	}
	go h.accept()
	if h.AwaitViewer {
		h.Started()
		select {
		case <-h.viewed:
		case <-time.After(starterWait):
			h.cancel(errReaderGone)
		case <-h.ctx.Done():
		}
	}
	if h.SetUp != nil && h.ctx.Err() == nil {
		if code := h.setUp(); code != 0 {
			return session.End{Reason: session.Failed, ExitCode: &code}, nil
		}
	}
	if h.ctx.Err() == nil {
		code, err := h.runProgram()
		if err != nil {
			return session.End{Reason: session.Failed}, err
		}
		if code != nil {
			return session.End{Reason: session.Exited, ExitCode: code}, nil
		}
	}
	return h.cutOff(), nil
}

// cutOff is the end of a session whose context has ended.
func (h *host) cutOff() session.End {
	if errors.Is(context.Cause(h.ctx), errReaderGone) {
		return session.End{Reason: session.ReaderGone}
	}
	return session.End{Reason: h.owner.StopReason()}
}

func (h *host) locked(do func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	do()
}

// show puts output on the screen and on its way to the viewers, none of whom it
// waits for. What they get is appended to passed, unless that is nil.
func (h *host) show(output []byte, passed *[]byte) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.ending != nil {
		return
	}
	effects := h.screen.Feed(output)
	_ = h.log.Flush() // a log's writes never fail
	if len(effects.Replies) > 0 && h.pty != nil {
		select {
		case h.input <- bytes.Clone(effects.Replies):
		default: // it asks without reading the answers
		}
	}
	if len(effects.Output) == 0 {
		return
	}
	if passed != nil {
		*passed = append(*passed, effects.Output...)
	}
	for _, s := range h.seats {
		s.queue(effects, h.screen.Size())
	}
	wasQuiet := time.Since(h.printed) >= quietAfter
	if h.printed = time.Now(); wasQuiet || effects.Alert && !h.needsUser {
		h.needsUser = h.needsUser || effects.Alert
		nudge(h.stirred)
	}
}

func nudge(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// finish tells the viewers last, so that the slot is free when one returns.
func (h *host) finish(end session.End, err error) (Outcome, error) {
	record := h.owner.Record()
	h.owner.BeginEnd(end)
	h.locked(func() {
		if h.screen.Conclude(); err != nil {
			fmt.Fprintln(h.log, plain.Text(err.Error()))
		}
		fmt.Fprintf(h.log, "[%s] %s\n", record.Slot, end)
		_ = h.log.Flush()
		h.log.Reset(io.Discard) // what is being stopped may still print
	})
	err = errors.Join(err, h.owner.Finish(end.Reason, 0))
	end.Killed = h.owner.Record().End.Killed
	outcome := Outcome{Slot: record.Slot, ID: record.ID, Ended: true, End: end}
	if h.listener != nil {
		_ = h.listener.Close()
	}
	h.dismiss(ending{outcome, fault.Pack(err)})
	return outcome, err
}
