package terminal

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"sync"
	"time"

	"multichat/engine/agent"
	"multichat/engine/host"
	"multichat/engine/plain"
	"multichat/engine/proc"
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
	Program host.Program
	Launch  agent.Launch
	// Prompt is an agent's first. With Continues, those that its last run left queued come before it.
	Prompt    string
	Continues bool
	Size      Size
	// SetUp, if set, runs before the program, and shows on its screen.
	SetUp func(context.Context, io.Writer) (exitCode int)
	// Started, if set, is called once the program runs, or earlier if there is
	// a viewer, a slow setup or the user to wait for.
	Started func()
	// AwaitViewer holds the program back until someone sees its first output.
	AwaitViewer bool
	// Streams, if set, get all the output and give the input.
	Streams *host.Streams
}

// A runner is a hosted program, with its screen and its viewers.
type runner struct {
	Options
	owner   *host.Host
	ctx     context.Context
	cancel  context.CancelCauseFunc
	input   chan []byte   // on its way to the program
	changed chan struct{} // the activity may have changed
	viewed  chan struct{} // closed when the first viewer has come
	stirred chan struct{} // the agent's state may have
	senders sync.WaitGroup

	receiving sync.Mutex // held while a message is typed
	track     tracked

	mu        sync.Mutex
	screen    *screen.Screen
	log       *bufio.Writer
	clients   []*client // the one that was used last comes last
	pty       *pty
	group     proc.Group                     // of its program
	takeKeys  func(keys []byte) (taken bool) // while no program runs
	printed   time.Time
	needsUser bool
	ending    *ending
}

// Run runs the program until it or the session ends, and finishes the session.
func Run(owner *host.Host, options Options) (Outcome, error) {
	debug.SetMemoryLimit(heapLimit)
	defer oneThread()()
	r := &runner{
		Options: options, owner: owner, log: bufio.NewWriter(owner.Log()),
		input: make(chan []byte, 64), changed: make(chan struct{}, 1), viewed: make(chan struct{}), stirred: make(chan struct{}, 1),
		track: tracked{launch: options.Launch, looked: make(chan struct{}), since: time.Now()},
	}
	if r.Started == nil {
		r.Started = func() {}
	}
	r.Started = sync.OnceFunc(r.Started)
	r.screen = screen.New(options.Size, r.log)
	r.ctx, r.cancel = context.WithCancelCause(owner.Context())
	var watching sync.WaitGroup
	r.openQueue()
	r.tracking(func() {})
	watching.Go(r.watchActivity)
	watching.Go(r.trackAgent)
	end, err := r.run()
	r.cancel(nil)
	watching.Wait()
	return r.finish(end, err)
}

var errReaderGone = errors.New("nobody reads the output")

func (r *runner) run() (session.End, error) {
	r.owner.Serve(map[host.Request]host.Handler{
		host.Attach: host.Handle(r.serve), host.Screen: host.Answer(r.preview),
		host.Send: host.Answer(r.receive), host.Await: host.Answer(r.await), host.Seen: host.Answer(r.seen), host.Restart: host.Answer(r.restart),
	})
	if r.AwaitViewer {
		r.Started()
		select {
		case <-r.viewed:
		case <-time.After(starterWait):
			r.cancel(errReaderGone)
		case <-r.ctx.Done():
		}
	}
	if r.SetUp != nil && r.ctx.Err() == nil {
		if code := r.setUp(); code != 0 {
			return session.End{Reason: session.Failed, ExitCode: &code}, nil
		}
	}
	return r.runLaunch()
}

// cutOff is the end of a session whose context has ended.
func (r *runner) cutOff() session.End {
	if errors.Is(context.Cause(r.ctx), errReaderGone) {
		return session.End{Reason: session.ReaderGone}
	}
	return session.End{Reason: r.owner.StopReason()}
}

func (r *runner) locked(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
}

// show puts output on the screen and on its way to the viewers, none of whom it
// waits for. What they get is appended to passed, unless that is nil.
func (r *runner) show(output []byte, passed *[]byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ending != nil {
		return
	}
	effects := r.screen.Feed(output)
	_ = r.log.Flush() // a log's writes never fail
	if len(effects.Replies) > 0 && r.pty != nil {
		select {
		case r.input <- bytes.Clone(effects.Replies):
		default: // it asks without reading the answers
		}
	}
	if len(effects.Output) == 0 {
		return
	}
	r.owner.Printed()
	if passed != nil {
		*passed = append(*passed, effects.Output...)
	}
	for _, s := range r.clients {
		s.queue(effects, r.screen.Size())
	}
	wasQuiet := time.Since(r.printed) >= agent.Silence
	if r.printed = time.Now(); wasQuiet || effects.Alert && !r.needsUser {
		r.needsUser = r.needsUser || effects.Alert
		wake(r.changed)
		wake(r.stirred)
	}
}

func wake(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// finish tells the viewers last, so that the slot is free when one returns.
func (r *runner) finish(end session.End, err error) (Outcome, error) {
	record := r.owner.Record()
	r.owner.BeginEnd(end)
	if !end.Abnormal() { // after an interruption they wait for the resume
		r.track.Lock()
		r.track.queue.given, r.track.queue.typing = false, false
		r.logUnsent(r.track.queue.clear())
		r.track.Unlock()
	}
	r.locked(func() {
		if r.screen.Conclude(); err != nil {
			fmt.Fprintln(r.log, plain.Text(err.Error()))
		}
		fmt.Fprintf(r.log, "[%s] %s\n", record.Slot, end)
		_ = r.log.Flush()
		r.log.Reset(io.Discard) // what is being stopped may still print
	})
	err = errors.Join(err, r.owner.Finish(end.Reason, 0))
	end.Killed = r.owner.Record().End.Killed
	outcome := Outcome{Slot: record.Slot, ID: record.ID, Ended: true, End: end}
	r.dismiss(ending{outcome, err})
	return outcome, err
}
