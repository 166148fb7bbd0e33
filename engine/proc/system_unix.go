//go:build unix

package proc

import (
	"context"
	"os"
	"os/exec"
	ossignal "os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

type signal = syscall.Signal

const (
	interrupt = syscall.SIGINT
	terminate = syscall.SIGTERM
	hangUp    = syscall.SIGHUP
	pause     = syscall.SIGSTOP
	kill      = syscall.SIGKILL
)

// CanInterrupt is whether a process can be interrupted and live on.
const CanInterrupt = true

func (id Identity) send(s signal) error {
	// Found first and verified after: on Linux that pins the process.
	p, err := os.FindProcess(id.PID)
	if err != nil {
		return err
	}
	defer p.Release() //nolint:errcheck // it only closes a descriptor
	if !id.Alive() {
		return nil
	}
	if err := p.Signal(s); err != nil || s == pause {
		return err
	}
	_ = p.Signal(syscall.SIGCONT) // a paused process hears nothing
	return nil
}

// AskToStop cancels the Stopping context of another multichat process.
func (id Identity) AskToStop() error { return id.send(terminate) }

// Stopping returns a context that ends when this process is asked to stop. It
// also keeps a write to a closed pipe from ending the process on the spot.
func Stopping(parent context.Context, except ...os.Signal) (context.Context, context.CancelFunc) {
	ossignal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := []os.Signal{syscall.SIGINT, syscall.SIGTERM}
	if !ossignal.Ignored(syscall.SIGHUP) { // nohup means what it says
		signals = append(signals, syscall.SIGHUP)
	}
	return ossignal.NotifyContext(parent, without(signals, except)...)
}

// ShuttingDown is always false here, where Stopping hears of a shutdown.
func ShuttingDown() bool { return false }

// ExitCode is a process's end as a shell reports it.
func ExitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

// ReaderGone reports whether nobody can read what is written to file.
func ReaderGone(file *os.File) bool {
	gone := false
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			poll := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLOUT}}
			_, err := unix.Poll(poll, 0)
			gone = err == nil && poll[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
		})
	}
	return gone
}

// AwaitReading returns once all that was written to the socket file has been
// read, and at once where the system cannot tell. Node's "pipes" are sockets.
func AwaitReading(ctx context.Context, file *os.File) {
	raw, err := file.SyscallConn()
	for err == nil && ctx.Err() == nil {
		unread := 0
		if _ = raw.Control(func(fd uintptr) { unread, err = unix.IoctlGetInt(int(fd), unix.TIOCOUTQ) }); unread == 0 {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func ownOSSession() int {
	session, _ := unix.Getsid(0)
	return session
}

func (g *Group) launch(cmd *exec.Cmd, isolated bool) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: isolated}
	if err := cmd.Start(); err != nil {
		return err
	}
	g.lead(cmd.Process.Pid, cmd.Dir, isolated)
	return nil
}

// The Unix session already holds the members together.
func (g *Group) enclose() error { return nil }

func (g Group) roots(all []Process) []Process {
	var inSession, proved []Process
	leaderLives := false
	for _, p := range all {
		if p.Identity == g.Leader {
			leaderLives, proved = true, append(proved, p)
		}
		if g.OSSession == 0 || p.osSession == g.OSSession {
			inSession = append(inSession, p)
		}
	}
	ownsSession := g.OSSession != 0 && g.OSSession == g.Leader.PID
	if ownsSession && leaderLives {
		return inSession
	}
	for _, p := range inSession {
		if p.carries(g.Mark) {
			proved = append(proved, p)
		}
	}
	// With its leader gone, a session's number may have been given out again.
	// One member that is provably ours shows that it was not.
	reused := slices.ContainsFunc(inSession, func(p Process) bool { return p.PID == g.OSSession })
	if ownsSession && !reused && (len(proved) > 0 || slices.ContainsFunc(inSession, g.startedInDir)) {
		return inSession
	}
	return proved
}

func (g Group) startedInDir(p Process) bool {
	cwd, err := p.details().Cwd()
	return err == nil && g.Dir != "" && strings.HasPrefix(cwd+"/", g.Dir+"/") &&
		p.Boot == g.Leader.Boot && p.Start >= g.Leader.Start
}

// KillHalfMade has nothing to do, since a forked child runs whatever becomes of its parent.
func (Identity) KillHalfMade() {}
