package terminal

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"

	"github.com/charmbracelet/x/conpty"
	"golang.org/x/sys/windows"

	"multichat/engine/plain"
	"multichat/engine/proc"
)

const (
	endOfFile = "\x1a\r"
	linePart  = 4096
	// A console paints as if it had the screen from its top corner, and older ones clear it first.
	beginsAtHome = true
)

// A pty is a pseudo-console with a program on it.
type pty struct {
	*conpty.ConPty
	program *os.Process
	group   proc.Group

	mu     sync.Mutex
	closed bool
}

// startPty makes cmd the leader of group. It starts paused, so that it is in
// its job before it can start anything. Echo is the program's affair here.
func startPty(cmd *exec.Cmd, size Size, _ bool, group *proc.Group, _ *exec.Cmd) (*pty, error) {
	if cmd.Err != nil {
		return nil, cmd.Err
	}
	console, err := conpty.New(size.Columns, size.Rows, 0)
	if err != nil {
		return nil, err
	}
	p := &pty{ConPty: console}
	cmd.SysProcAttr.CreationFlags |= windows.CREATE_SUSPENDED
	var pid int
	var handle uintptr
	err = proc.WithCtrlC(func() (err error) {
		pid, handle, err = console.Spawn(cmd.Path, cmd.Args, &syscall.ProcAttr{Dir: cmd.Dir, Env: cmd.Environ(), Sys: cmd.SysProcAttr})
		return err
	})
	if err != nil { // the console goes with the host: closing one that nobody reads can block
		return nil, err
	}
	defer windows.CloseHandle(windows.Handle(handle)) //nolint:errcheck // p.program has its own
	if p.program, err = os.FindProcess(pid); err == nil {
		err = group.AdoptPaused(pid, cmd.Dir)
	}
	if err != nil {
		return nil, errors.Join(err, windows.TerminateProcess(windows.Handle(handle), 1))
	}
	p.group = *group
	// The console has its own copy, and the output cannot end while this one is open.
	_ = windows.CloseHandle(windows.Handle(console.OutPipeWriteFd()))
	return p, nil
}

// wait returns the program's exit code.
func (p *pty) wait() int {
	state, _ := p.program.Wait() // the exit code says it all
	return proc.ExitCode(state)
}

// conclude is for when the program has ended, and reports whether its output will
// end too. A console paints in its own time, and the last of it when it is closed.
// That would end what the program left running, with no time to save.
func (p *pty) conclude() bool {
	if p.group.Outlived() {
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.closed {
		go windows.ClosePseudoConsole(windows.Handle(p.Fd())) // it may wait for the output to be read
	}
	p.closed = true
	return true
}

// close is for when all on the console have been stopped.
func (p *pty) close() { p.conclude() }

// Resize must not touch a console that was closed, whose memory is freed.
func (p *pty) Resize(columns, rows int) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return os.ErrClosed
	}
	return p.ConPty.Resize(columns, rows)
}

// Keep has nothing to do: a console has no leader whose end would close it.
func Keep() {}

// Ctrl-Z pauses nothing here.
func (p *pty) wake() {}

// A console has no limit on a line, and does not tell its mode.
func (p *pty) readsLines() bool { return false }

// Nor does it tell what has been read.
func (p *pty) hasUnread() bool { return false }

// asTyped is piped input as keys: a line ends with Enter.
func asTyped(input []byte) []byte {
	return bytes.ReplaceAll(bytes.ReplaceAll(input, []byte("\r"), nil), []byte("\n"), []byte("\r"))
}

// forPipe leaves out the sequences that the console paints with.
func forPipe(out io.Writer) io.Writer { return plain.NewWriter(out) }

// oneThread does nothing, since each read of a console holds a thread.
func oneThread() (undo func()) { return func() {} }
