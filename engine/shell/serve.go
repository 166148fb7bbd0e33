package shell

import (
	"context"
	"io"
	"os"
	"time"

	"golang.org/x/term"

	"multichat/engine/config"
	"multichat/engine/host"
	"multichat/engine/proc"
	"multichat/engine/session"
)

// Options are what a session is served with.
type Options struct {
	Shell    Shell
	In, Out  *os.File
	Settings func() config.Settings
	// Start makes the session. Serve calls it, since a slow start has the same
	// deadline as a slow command. It tells placed the slot as soon as it has one, and progress of a slow step.
	Start func(ctx context.Context, placed func(session.Slot), progress func(string)) (*host.Host, error)
	// Paint, if set, colours the slot's name on a terminal.
	Paint func(session.Slot, string) string
}

// Serve starts a session, runs what arrives on In until the session ends, and
// finishes it. The exit code is that of exit, or else of the last command.
func Serve(ctx context.Context, options Options) (exitCode int, err error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	outbox := newOutbox(options.Out, func() { stop(errReaderGone) })
	context.AfterFunc(ctx, outbox.hurry)

	c := &conversation{Options: options, stop: stop, done: make(chan result, 1), waits: make(chan struct{}, 1), asked: make(chan struct{}, 1)}
	c.framer.syntax = options.Shell.Syntax
	c.screen = &pipeScreen{in: options.In, out: outbox}
	if c.live = term.IsTerminal(int(options.In.Fd())) && term.IsTerminal(int(options.Out.Fd())); c.live {
		if c.screen, err = newTerminalScreen(options.In, options.Out, outbox); err != nil {
			outbox.close(ctx)
			return 0, err
		}
	}
	c.out = &transcript{screen: c.screen, log: io.Discard}
	inputs := make(chan input)
	go c.screen.listen(ctx, inputs)

	end := c.converse(ctx, inputs)
	c.tellWhatNeverRan()
	exitCode, err = c.finish(ctx, end)
	c.screen.close()
	flush(ctx, outbox)
	if !c.live && !c.ended {
		linger(ctx, inputs, options.Out)
	}
	return exitCode, err
}

// flush waits for the last words to be read, but only a moment once ctx has ended.
func flush(ctx context.Context, o *outbox) {
	patience, giveUp := context.WithCancel(context.Background())
	defer giveUp()
	context.AfterFunc(ctx, func() { time.AfterFunc(100*time.Millisecond, giveUp) })
	o.close(patience)
}

// linger lets a reader who is still there take the last reply before it sees the
// exit. Desktop Commander 0.2.51 loses what it reads afterwards.
// On a busy machine it may take seconds to get to it.
func linger(ctx context.Context, inputs <-chan input, out *os.File) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	go func() {
		proc.AwaitReading(ctx, out)
		time.AfterFunc(300*time.Millisecond, cancel)
	}()
	for in := (input{}); !in.end && ctx.Err() == nil; {
		select {
		case in = <-inputs:
		case <-ctx.Done():
		}
	}
}
