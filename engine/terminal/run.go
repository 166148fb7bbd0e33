package terminal

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"multichat/engine/agent"
	"multichat/engine/fault"
	"multichat/engine/host"
	"multichat/engine/plain"
	"multichat/engine/proc"
)

const (
	// Output need not end with its program: a console stays open, and on Unix a
	// daemon may keep the terminal. So it has ended after this long a silence,
	lastOutputWait = 300 * time.Millisecond
	// or after more bytes than a terminal can have held.
	maxLastOutput = 1 << 20
	// closedOutputWait is for output that ought to end, so that only a fault spends it.
	closedOutputWait = 5 * time.Second
)

// runProgram returns the exit code, or nil if the session ended first.
func (r *runner) runProgram(run *agent.Run) (*int, error) {
	p, err := r.start(run)
	if fault.Is(err, "PROGRAM_NOT_FOUND") {
		return nil, err
	} else if err != nil {
		return nil, fault.Failed("PROGRAM_FAILED", "cannot start %s: %w", r.Program.Args[0], err).Next("Check that it runs by itself.")
	}
	r.began(run)
	r.Started()
	wake(r.changed)
	exited := make(chan int, 1)
	go func() { exited <- p.wait() }()
	running, stopped := context.WithCancel(r.ctx)
	defer stopped()
	go r.writeInput(running, p)
	go r.deliverPrompts(running, p)
	deliver := func(output []byte) { r.show(output, nil) }
	if r.Streams != nil {
		var restore func()
		deliver, restore = r.connectStreams(p)
		defer restore()
	}
	output := pump{ended: make(chan struct{})}
	go output.run(p, deliver)
	select {
	case code := <-exited:
		stopped()
		silence := lastOutputWait
		if p.conclude() {
			silence = closedOutputWait
		}
		// A shutdown signals the program and its host at once, and the program may be the quicker.
		if output.drain(r.ctx, silence); r.owner.Context().Err() != nil && r.Streams == nil {
			return nil, nil
		}
		return &code, nil
	case <-r.ctx.Done():
		r.owner.BeginEnd(r.cutOff())
		r.owner.Stop(proc.Foreground(r.owner.Record().Groups), nil)
		output.settle()
		return nil, nil
	}
}

func (r *runner) start(run *agent.Run) (*pty, error) {
	group := r.owner.NewGroup()
	program := host.Program{Args: slices.Clone(run.Args), Path: run.Path}
	if program.Args[0] == agent.Shimmed { // its profile has done what its shim would
		path, err := program.PastShims(run.Env)
		if err != nil {
			return nil, err
		}
		program.Args[0], program.Path = path, path
	}
	cmd := program.Command(r.owner.Owner, run.Env)
	if cmd.Err != nil {
		return nil, cmd.Err
	}
	cmd.Env = append(terminalEnv(cmd.Env), group.Mark)
	if r.Streams != nil && !isTerminal(r.Streams.Out) {
		cmd.Env = append(cmd.Env, "PAGER=cat", "GIT_PAGER=cat") // nobody is there to turn the page
	}
	if beginsAtHome {
		var scroll []byte
		r.locked(func() { scroll = r.screen.ScrollHome() })
		r.show(scroll, nil)
	}
	r.mu.Lock() // so that no resize falls between the two terminals
	defer r.mu.Unlock()
	r.screen.Transcribe(true)
	fmt.Fprintf(r.log, "[%s] %s\n", r.owner.Record().Slot, plain.Line(r.Program.String()))
	_ = r.log.Flush()
	p, err := startPty(cmd, r.screen.Size(), r.Streams == nil, &group, r.owner.Successor())
	if err != nil {
		return nil, err
	}
	if r.pty, r.group = p, group; r.isAgent() {
		r.printed = time.Now() // its silence counts from here
	}
	r.owner.Relay.Hosts(group)
	return p, r.owner.Track(group)
}

func (r *runner) writeInput(ctx context.Context, p *pty) {
	for {
		select {
		case keys := <-r.input:
			_, _ = p.Write(keys) // it fails once the program has gone
		case <-ctx.Done():
			return
		}
	}
}

// send waits for room in the program's input, and reports whether it still runs.
func (r *runner) send(keys []byte) bool {
	select {
	case r.input <- keys:
		return true
	case <-r.ctx.Done():
		return false
	}
}

// A pump reads the program's output for as long as this process lives.
type pump struct {
	ended      chan struct{}
	count      atomic.Int64
	delivering atomic.Bool
}

func (p *pump) run(from io.Reader, deliver func([]byte)) {
	defer close(p.ended)
	buffer := make([]byte, 4096)
	for {
		n, err := from.Read(buffer)
		p.delivering.Store(true)
		deliver(buffer[:n])
		p.count.Add(int64(n))
		p.delivering.Store(false)
		if err != nil {
			return
		}
	}
}

// drain waits for the last output, however slowly a pipe takes it.
func (p *pump) drain(ctx context.Context, silence time.Duration) {
	const steps = 10 // so that one stall of this process is not taken for a silence
	first, deadline := p.count.Load(), time.Now().Add(10*silence)
	for seen, silent := first, 0; silent < steps && seen-first < maxLastOutput; {
		select {
		case <-p.ended:
			return
		case <-ctx.Done():
			return
		case <-time.After(silence / steps):
		}
		switch {
		case p.delivering.Load():
			silent, deadline = 0, deadline.Add(silence/steps)
		case p.count.Load() == seen || time.Now().After(deadline):
			silent++
		default:
			silent = 0
		}
		seen = p.count.Load()
	}
}

// settle gives the last words of a program that was stopped a moment to arrive.
func (p *pump) settle() {
	select {
	case <-p.ended:
	case <-time.After(lastOutputWait / 10):
	}
}

// terminalEnv describes the host's terminal, and not the one that started it.
func terminalEnv(env []string) []string {
	env = slices.DeleteFunc(env, func(pair string) bool {
		name, value, _ := strings.Cut(pair, "=")
		return slices.Contains([]string{"TERM", "COLUMNS", "LINES"}, name) ||
			name == "TERM_PROGRAM" && value == "tmux"
	})
	return append(env, "TERM=xterm-256color")
}
