//go:build unix

package terminal

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"

	"github.com/charmbracelet/x/termios"
	"github.com/charmbracelet/x/xpty"
	"golang.org/x/sys/unix"

	"multichat/engine/environ"
	"multichat/engine/proc"
)

const endOfFile = "\x04"

// A program begins where the cursor is.
const beginsAtHome = false

// A pty is a pseudo-terminal with a program on it.
type pty struct {
	*xpty.UnixPty
	*keeper
	polled    *os.File
	stream    io.ReadWriter
	slavePath string
}

// startPty runs cmd under a keeper, which leads group and starts successor if this process dies.
func startPty(cmd *exec.Cmd, size Size, echo bool, group *proc.Group, successor *exec.Cmd) (*pty, error) {
	opened, err := xpty.NewUnixPty(size.Columns, size.Rows)
	if err != nil {
		return nil, err
	}
	defer opened.Slave().Close() // so that the output ends when the program's side is closed
	p := &pty{UnixPty: opened, slavePath: opened.SlaveName()}
	cmd.Env = environ.OnTerminal(cmd.Env, p.slavePath)
	if err = configure(int(opened.Slave().Fd()), echo); err == nil {
		p.keeper, err = startKeeper(cmd, successor, opened.Master(), opened.Slave())
	}
	if err == nil {
		p.polled, err = polledMaster(opened.Master())
		p.stream = proc.Quiet(p.polled)
	}
	if err != nil {
		_ = opened.Close()
		return nil, err
	}
	return p, group.Adopt(p.cmd.Process.Pid, cmd.Dir)
}

func (p *pty) Read(buffer []byte) (int, error) { return p.stream.Read(buffer) }
func (p *pty) Write(keys []byte) (int, error)  { return p.stream.Write(keys) }

// close is for when the keeper has been stopped.
func (p *pty) close() {
	_, _ = p.orders.Close(), p.Close()
	_, _ = p.polled.Close(), p.cmd.Wait()
}

func configure(fd int, echo bool) error {
	settings, err := termios.GetTermios(fd)
	if err != nil {
		return err
	}
	settings.Iflag |= unix.IUTF8 // so that Backspace takes a whole character
	if !echo {
		settings.Lflag &^= unix.ECHO
	}
	return unix.IoctlSetTermios(fd, setTermios, settings)
}

// conclude reports whether the output is sure to end with the program. A daemon may keep the terminal.
func (p *pty) conclude() bool { return false }

// wake undoes Ctrl-Z. No shell is there to say fg, and a program that has put
// its screen away waits for that.
func (p *pty) wake() { _ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGCONT) }

// readsLines reports whether the terminal collects input a line at a time.
func (p *pty) readsLines() (lines bool) {
	_ = p.Control(func(fd uintptr) {
		settings, err := termios.GetTermios(int(fd))
		lines = err == nil && settings.Lflag&unix.ICANON != 0
	})
	return lines
}

// hasUnread reports whether typed input waits to be read. Only the program's side
// can tell, and that is open for no longer than it takes to ask.
func (p *pty) hasUnread() bool {
	fd, err := unix.Open(p.slavePath, unix.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	poll := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
	_, err = unix.Poll(poll, 0)
	return errors.Is(err, unix.EINTR) || poll[0].Revents == unix.POLLIN
}

// asTyped is piped input as keys.
func asTyped(input []byte) []byte { return input }

// forPipe takes back what the terminal did to the program's line ends.
func forPipe(out io.Writer) io.Writer { return &lineEnds{out: out} }
