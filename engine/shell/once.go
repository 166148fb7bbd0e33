package shell

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"multichat/engine/classify"
	"multichat/engine/plain"
	"multichat/engine/proc"
)

// Once is a command for a shell of its own, with no input.
type Once struct {
	Command string
	// Strict ends a Command of several lines at the first that fails.
	Strict bool
	Dir    string
	Env    []string
	// Group is an empty group for the shell to lead. Track, if set, is given it
	// before the command starts.
	Group proc.Group
	Track func(proc.Group) error
	// Stop stops what the command has started, if that is cut short. Without it, that is killed.
	Stop func(find, bystanders proc.Finder)
	// Out gets the output, also of what the command leaves running.
	Out io.Writer
}

// Run runs one command and returns its exit code. Ending ctx stops the command
// and all that it has started.
func (s Shell) Run(ctx context.Context, once Once) (int, error) {
	scratch, err := os.MkdirTemp("", "multichat-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(scratch)
	at := place{shell: s, dir: once.Dir, env: once.Env, scratch: scratch, group: once.Group, track: once.Track, forget: func(proc.Group) {}, stop: once.Stop, consoles: &proc.Consoles{}}
	defer at.consoles.Close()
	if at.track == nil {
		at.track = func(proc.Group) error { return nil }
	}
	if at.stop == nil {
		at.stop = func(find, _ proc.Finder) { _ = proc.Stop(find, 0) }
	}
	d, err := newDriver(at, state{}, once.Out)
	if err != nil {
		return 0, err
	}
	defer d.close(ctx)
	if err := d.ready(ctx); err != nil {
		return 0, err
	}
	running, stop := closingWith(ctx)
	defer stop()
	nobody := questionRoute{absent: func() bool { return true }, tell: func(screen string) { showScreen(d.output.File, screen) }}
	var end outcome
	script := strings.ReplaceAll(once.Command, "\r\n", "\n") + "\n"
	for rest, since := script, proc.Now(); rest != "" && err == nil && end == (outcome{}); {
		text, after, complete := classify.Next(s.Syntax, rest)
		if !once.Strict || !complete {
			text, after = rest, ""
		}
		end, err = d.run(running, command{text: text, questions: nobody}, since)
		if rest = after; end.code != 0 && !end.interrupted && strings.TrimSpace(text) != strings.TrimSpace(script) {
			fmt.Fprintf(once.Out, "%sit ended at: %s\n", notePrefix, plain.Clip(plain.Mask(strings.TrimSpace(text)), 200))
		}
	}
	if end.unanswered {
		err = errUnanswered
	} else if end.interrupted {
		err = ctx.Err()
	}
	return end.code, err
}

// closingWith returns a context that ends with ctx or by stop, with errClosing as its cause.
func closingWith(ctx context.Context) (_ context.Context, stop func()) {
	closing, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	detach := context.AfterFunc(ctx, func() { cancel(errClosing) })
	return closing, func() {
		detach()
		cancel(errClosing)
	}
}
