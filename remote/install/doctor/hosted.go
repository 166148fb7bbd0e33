package doctor

import (
	"context"
	"io"
	"strings"
	"sync"

	"github.com/charmbracelet/x/xpty"

	"multichat/engine"
	"multichat/engine/proc"
	"multichat/engine/state"
	"multichat/engine/terminal/screen"
)

// typed is what the window types: letters that some keyboard has.
const typed = "café-жук"

// A window stands where the user's terminal would, with multichat attach in it.
type window struct {
	*bench
	pty    xpty.Pty
	viewer *process

	mu     sync.Mutex
	screen *screen.Screen
}

func tryHosting(b *bench) {
	w := &window{bench: b, screen: screen.New(screen.Size{Columns: 90, Rows: 25}, io.Discard)}
	defer w.close()
	const otherwise = "Agents and other programs will not work in session -- PROGRAM. "
	if !b.shows("a program gets a terminal that can be attached to", otherwise+mendTerminal, w.open) {
		b.untried("it sees input and a resize")
		return
	}
	keys := b.shows("it sees what is typed", otherwise+mendReport, w.typeLine)
	size := b.shows("it sees a resize", "Agents will draw for the wrong size. "+mendReport, w.resize)
	if keys && size && b.shows("its session ends with it", "Hosted sessions will keep their slots. "+mendReport, w.leave) {
		b.ok("it gets a terminal, and sees input and a resize")
	}
}

// sees waits until the program reports what is wanted.
func (w *window) sees(awaited literal, wanted func(sight) bool) (seen sight, err error) {
	err = w.until(awaited, w.viewer, func() bool { return state.Read(w.path("sight"), &seen) == nil && wanted(seen) })
	return seen, err
}

func (w *window) open() error {
	var started engine.Started
	if err := w.ask(&started, "session", append([]string{"--detach", "--no-worktree", "--", "multichat"}, probeArgs(probeTerminal, w.path("sight"))...)...); err != nil {
		return err
	}
	seen, err := w.sees("the program's start", func(sight) bool { return true })
	if err != nil {
		return err
	}
	if !seen.Terminal {
		return flawed("its input or output is no terminal")
	}
	size := w.screen.Size()
	pty, err := xpty.NewPty(size.Columns, size.Rows)
	if err != nil {
		return err
	}
	w.pty = pty
	go func() { _, _ = io.Copy(w, pty) }() // until close
	cmd := w.command("attach", string(started.ID))
	leadTerminal(cmd)
	if err := pty.Start(cmd); err != nil {
		return err
	}
	w.viewer = &process{ended: make(chan struct{})}
	go func() {
		_ = xpty.WaitProcess(context.Background(), cmd) // the code says it all
		w.viewer.code = proc.ExitCode(cmd.ProcessState)
		close(w.viewer.ended)
	}()
	return w.draws("its output in the viewer", greeting)
}

// Write draws output, and answers its questions as a terminal would.
func (w *window) Write(output []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if replies := w.screen.Feed(output).Replies; len(replies) > 0 {
		_, _ = w.pty.Write(replies)
	}
	return len(output), nil
}

func (w *window) text() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return strings.Join(w.screen.Lines(), "\n")
}

func (w *window) draws(awaited literal, text string) error {
	if err := w.until(awaited, w.viewer, func() bool { return strings.Contains(w.text(), text) }); err != nil {
		return flawed("%v%v", explain(err), quote(w.text()))
	}
	return nil
}

func (w *window) typeLine() error {
	if _, err := io.WriteString(w.pty, typed+"\r"); err != nil {
		return err
	}
	seen, err := w.sees("the line's arrival", func(seen sight) bool { return seen.Typed != "" })
	if err != nil {
		return err
	}
	if seen.Typed != typed {
		return flawed("the line arrived garbled%v", quote(seen.Typed))
	}
	return w.draws("its answer in the viewer", strings.ToUpper(typed))
}

func (w *window) resize() error {
	size := screen.Size{Columns: 111, Rows: 33}
	w.mu.Lock()
	w.screen.Resize(size)
	w.mu.Unlock()
	if err := w.pty.Resize(size.Columns, size.Rows); err != nil {
		return err
	}
	seen, err := w.sees("the new size", func(seen sight) bool { return seen.Columns == size.Columns && seen.Rows == size.Rows })
	if err != nil {
		return flawed("%v: it has %vx%v for %vx%v", explain(err), seen.Columns, seen.Rows, size.Columns, size.Rows)
	}
	return nil
}

func (w *window) leave() error {
	if _, err := io.WriteString(w.pty, "bye\r"); err != nil {
		return err
	}
	if err := w.until("the viewer's end", nil, w.viewer.hasEnded); err != nil {
		return err
	}
	return expect(w.viewer.code == 0, "the viewer exited with %v%v", w.viewer.code, quote(w.text()))
}

func (w *window) close() {
	if w.pty != nil {
		w.clear() // before Windows 11 24H2, closing a pseudo-console waits for its programs
		_ = w.pty.Close()
	}
}
