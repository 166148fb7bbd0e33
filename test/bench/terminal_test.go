//go:build linux

package bench

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/xpty"

	"multichat/test/rig"
)

// A window is a terminal that draws nothing, so all of the time is the program's.
type window struct {
	b *testing.B
	*xpty.UnixPty
	buffer []byte
}

func openWindow(b *testing.B, cmd *exec.Cmd) *window {
	pty, err := xpty.NewUnixPty(160, 45)
	rig.Must(b, err)
	cmd.Env = append(cmd.Env, "TERM=xterm-256color")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = pty.Slave(), pty.Slave(), pty.Slave()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	rig.Must(b, errors.Join(cmd.Start(), pty.Slave().Close()))
	b.Cleanup(func() {
		_, _, _ = cmd.Process.Kill(), cmd.Wait(), pty.Close()
	})
	return &window{b, pty, make([]byte, 64<<10)}
}

func (w *window) press(key string) {
	_, err := w.Write([]byte(key))
	rig.Must(w.b, err)
}

func (w *window) await(text string) {
	for kept := 0; ; {
		n, err := w.Read(w.buffer[kept:])
		rig.Must(w.b, err)
		seen := w.buffer[:kept+n]
		if bytes.Contains(seen, []byte(text)) {
			return
		}
		kept = copy(w.buffer, seen[max(len(seen)-len(text), 0):])
	}
}

// tmuxIn is a tmux with no status line, and a server of its own.
func tmuxIn(b *testing.B, w *rig.World) func(args ...string) *exec.Cmd {
	tmux, config := rig.Need(b, "tmux"), w.Write("tmux.conf", "set -g status off\nset -s escape-time 0\n")
	command := func(args ...string) *exec.Cmd {
		return w.Program(tmux, append([]string{"-u", "-f", config, "-S", w.Path("tmux")}, args...)...)
	}
	b.Cleanup(func() { _ = command("kill-server").Run() })
	return command
}

// attached runs a script, which prints "ready", under tmux and in a session.
func attached(b *testing.B, w *rig.World, script string) (tmux, ours *window) {
	tmux = openWindow(b, tmuxIn(b, w)("new-session", "sh", "-c", script))
	w.Run("session", "--no-worktree", "--detach", "--", "sh", "-c", script).OK()
	b.Cleanup(func() { w.Run("close", "1", "--yes") })
	ours = openWindow(b, w.Command("attach", "1"))
	tmux.await("ready")
	ours.await("ready")
	time.Sleep(time.Second)
	return tmux, ours
}

func BenchmarkEcho(b *testing.B) {
	tmux, ours := attached(b, rig.New(b), "stty raw -echo; echo ready; exec cat")
	echo := func(w *window) func() time.Duration {
		return func() time.Duration {
			time.Sleep(10 * time.Millisecond) // as between a person's keys, everything falls asleep
			return timed(func() {
				w.press("%")
				w.await("%")
			})()
		}
	}
	took := medians(1001, echo(tmux), echo(ours))
	compare(b, "A key's echo through an attached session", took[1], "tmux", took[0], 1.1)
}

func BenchmarkFlood(b *testing.B) {
	w := rig.New(b)
	var lines strings.Builder
	for i := 0; lines.Len() < 24e6; i++ {
		fmt.Fprintf(&lines, "\x1b[32mPASS\x1b[0m \x1b[1;34msrc/shop/cart_%d.ts\x1b[0m adds an item to the cart and totals it \x1b[2m(%d ms)\x1b[0m\n", i, i%97)
	}
	w.Write("lines", lines.String())
	tmux, ours := attached(b, w, "echo ready; while read go; do clear; cat lines; echo @$go@; done")
	flood := func(w *window) func() time.Duration {
		round := 0
		return timed(func() {
			round++
			w.press(fmt.Sprint(round, "\r"))
			w.await(fmt.Sprint("@", round, "@"))
		})
	}
	took := medians(7, flood(tmux), flood(ours))
	compare(b, "24 MB of coloured lines to an attached 160×45 viewer", took[1], "tmux", took[0], 1)
}

// BenchmarkSpinners counts the hosts and their keepers against tmux's server, and not the programs.
func BenchmarkSpinners(b *testing.B) {
	w := rig.New(b)
	tmux := tmuxIn(b, w)
	const spinner = `exec 3<> <(:); while :; do for c in ⠋ ⠙ ⠹ ⠸; do printf '\r\e[2K\e[36m%s\e[0m Thinking… (%ds)' $c $SECONDS; read -t 0.1 -u 3; done; done`
	for range 8 {
		rig.Must(b, tmux("new-session", "-d", "bash", "-c", spinner).Run())
		slot := strings.TrimSpace(w.Run("session", "--no-worktree", "--detach", "--", "bash", "-c", spinner).OK().Stdout)
		b.Cleanup(func() { w.Run("close", slot, "--yes") })
	}
	time.Sleep(15 * time.Second)
	before := spentIn(w)
	time.Sleep(time.Minute)
	after := spentIn(w)
	compare(b, "CPU for a minute of 8 detached programs that each redraw a spinner 10 times a second", after.hosts-before.hosts, "tmux", after.tmux-before.tmux, 1)
}

func BenchmarkChange(b *testing.B) {
	w := rig.New(b)
	w.Set("maxSlots", 32)
	repo := w.Repo("shop")
	l := dial(b, w, repo)
	for range 31 {
		dial(b, w, repo)
	}
	dashboard := openWindow(b, w.Command())
	dashboard.await("CHAT-9")
	var all []time.Duration
	took := medians(41, func() time.Duration {
		time.Sleep(time.Duration(200+17*len(all)%100) * time.Millisecond) // out of step with its frames
		defer dashboard.await("FREE")
		defer l.read()
		all = append(all, timed(func() {
			_, _ = io.WriteString(l.in, "sleep 1.2\n")
			dashboard.await("WORKING")
		})())
		return all[len(all)-1]
	})
	bound("From a change in one of 32 sessions to the dashboard's screen", took[0].Seconds()*1000, 100, " ms")
	bound("The slowest of those", slices.Max(all[1:]).Seconds()*1000, 100, " ms")
	b.ReportMetric(0, "ns/op")
}
