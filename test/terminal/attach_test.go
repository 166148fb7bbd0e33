//go:build unix

package terminal_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/shirou/gopsutil/v4/process"

	"multichat/test/rig"
)

func TestAttachRedrawsAndPassesInputThrough(t *testing.T) {
	s := newStage(t)
	s.awaitLog(s.detached(s.actor, "screen").ID, "painted once")
	term := s.inShell("attach", "CHAT-1")
	term.Await("painted once 日本", "size 100x20.")
	term.AwaitFormat(modeFlags, actorModes)
	term.AwaitColours("\x1b[1m\x1b[31mpainted")
	term.AwaitFormat("#{pane_title}", "CHAT-1 shop | ✳ Actor")

	term.Press("a", "Up", "C-c")
	term.Click(4, 2)
	term.Tmux("set-buffer", "p\x1dq")
	term.Tmux("paste-buffer", "-p")
	term.Await(`input "a\x1bOA\x03\x1b[<0;5;3M\x1b[<0;5;3m\x1b[200~p\x1dq\x1b[201~"`)
	term.Resize(90, 15)
	term.Await("size 90x15.", "painted once")

	term.Press("C-]")
	term.Await("Detached from CHAT-1", "restored, exit 0.")
	term.AwaitFormat(modeFlags, usualModes)
	rig.Contains(t, term.Tmux("capture-pane", "-p", "-S", "-"), "earlier line")
	term.Enter("next")
	term.Await("then read next.")
	rig.Equal(t, "live sessions", len(s.Status().Sessions), 1)
}

func viewerIn(t testing.TB, term *rig.Terminal) int {
	children, err := (&process.Process{Pid: int32(term.PID())}).Children()
	rig.Must(t, err)
	return int(children[0].Pid)
}

func TestTheTerminalIsRestoredHoweverViewingEnds(t *testing.T) {
	t.Parallel()
	signalViewer := func(signal syscall.Signal) func(*stage, *rig.Terminal, string) {
		return func(_ *stage, term *rig.Terminal, _ string) { rig.Must(t, syscall.Kill(viewerIn(t, term), signal)) }
	}
	for name, c := range map[string]struct {
		end  func(s *stage, term *rig.Terminal, id string)
		want string
	}{
		"the program exits":     {func(_ *stage, term *rig.Terminal, _ string) { term.Type("!") }, "CHAT-1 has ended: exited (exit 7)"},
		"the session is closed": {func(s *stage, _ *rig.Terminal, id string) { s.Run("close", id, "--yes").OK() }, "closed by the user"},
		"the host is killed": {func(s *stage, _ *rig.Terminal, id string) {
			rig.Must(s.T, syscall.Kill(s.hostPID(id), syscall.SIGKILL))
		}, "its owner died"},
		"the host hangs": {func(s *stage, term *rig.Terminal, id string) {
			host := s.hostPID(id)
			rig.Must(s.T, syscall.Kill(host, syscall.SIGSTOP))
			s.T.Cleanup(func() { _ = syscall.Kill(host, syscall.SIGCONT) })
			term.Tmux("load-buffer", s.Write(filepath.Join(s.Root, "paste"), strings.Repeat("x", 1<<20)))
			term.Tmux("paste-buffer")
			term.Press("C-]")
		}, "Detached"},
		"a kitty Ctrl-]": {func(_ *stage, term *rig.Terminal, _ string) { term.Type("\x1b[93;5u") }, "Detached"},
		"SIGTERM":        {signalViewer(syscall.SIGTERM), "exit 1."},
		"SIGHUP":         {signalViewer(syscall.SIGHUP), "exit 1."},
		"SIGQUIT":        {signalViewer(syscall.SIGQUIT), "exit 1."},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			id := s.detached(s.actor, "screen").ID
			term := s.inShell("attach", id)
			term.Await("size 100x20.")
			c.end(s, term, id)
			term.Await(c.want, "restored")
			term.AwaitFormat(modeFlags, usualModes)
		})
	}
}

func TestSeveralViewers(t *testing.T) {
	s := newStage(t)
	s.detached(s.actor, "screen")
	first := s.Terminal(80, 20, "attach", "1")
	first.Await("size 80x20.")
	watcher := s.Terminal(16, 10, "attach", "1", "--read-only")
	watcher.Await("size 80x20.")
	watcher.Type("!")
	watcher.Resize(40, 10)
	second := s.Terminal(60, 15, "attach", "1")
	first.Await("size 60x15.")

	first.Type("a^")
	for _, term := range []*rig.Terminal{first, second, watcher} {
		term.Await("size 80x20.", `input "a\x1b[0n`)
	}
	second.Type("b")
	first.Await("size 60x15.", `input "a\x1b[0nb"`) // one answer, not four
	second.Close()
	watcher.Await("size 80x20.", "painted once 日本")
}

func TestAStalledViewerHoldsUpNobodyAndIsRedrawn(t *testing.T) {
	s := newStage(t)
	s.detached(s.actor, "screen")
	stalled, active := s.inShell("attach", "1"), s.Terminal(100, 20, "attach", "1")
	stalled.Await("size 100x20.")
	active.Await("size 100x20.")
	viewer := viewerIn(t, stalled)
	rig.Must(t, syscall.Kill(viewer, syscall.SIGSTOP))
	active.Type("%x")
	active.Await("flood over", `input "x"`)
	rig.Must(t, syscall.Kill(viewer, syscall.SIGCONT))
	stalled.Until("the same screen", func(screen string) bool { return screen == active.Screen() })
}

func TestAnAttachedScreenIsWhatTheTerminalItselfWouldShow(t *testing.T) {
	s := newStage(t)
	vim := rig.Need(t, "vim")
	file := s.Write(filepath.Join(s.Root, "a.c"), strings.Repeat("int main(void) { return puts(\"日本語 é\"); } /* "+strings.Repeat("long ", 12)+"*/\n\tif (x) {}\n", 40))
	program := []string{"env", "TERM=xterm-256color", "LC_ALL=C.UTF-8", vim, "--clean", "-n", "-c", "set number background=dark", file}
	direct := s.TerminalOf(80, 24, program...)
	s.detached(program...)
	typist := s.Terminal(80, 24, "attach", "1")
	for _, term := range []*rig.Terminal{direct, typist} {
		term.Await("int main")
		term.Type("\x06\x05\x05\x19ddOtyped here\x1c\x0e:vsplit\r5j:echo 'all' 'done'\r")
		term.Await("all done")
	}
	late := s.Terminal(80, 24, "attach", "1", "--read-only")
	const cursor = "#{cursor_x},#{cursor_y}"
	for _, term := range []*rig.Terminal{typist, late} {
		term.Until("this screen:\n"+direct.Screen(), func(screen string) bool {
			return screen == direct.Screen() && term.Format(cursor) == direct.Format(cursor)
		})
	}
}

func TestAttachBringsTheScrollback(t *testing.T) {
	s := newStage(t)
	s.awaitLog(s.detached("sh", "-c", "seq 500; read line").ID, "500")
	term := s.Terminal(80, 10, "attach", "1")
	term.Await("500")
	rig.Contains(t, term.Tmux("capture-pane", "-p", "-S", "-"), s.Exec("seq", "500").Stdout)
}

func TestAttachingToAPipedSessionFollowsIt(t *testing.T) {
	s := newStage(t)
	chat := s.Session()
	chat.Do("echo before-$((1+1))")
	term := s.inShell("attach", "1")
	term.Await("read-only", "before-2")
	term.Enter("touch typed")
	chat.Do(`printf '\033[?1049hafter-%s\n' 3`)
	term.Await("after-3")
	term.AwaitFormat(modeFlags, usualModes)
	term.Press("C-]")
	term.Await("restored, exit 0.")
	rig.Omits(t, chat.Do("ls"), "typed")

	piped := s.Spawn("attach", "1")
	piped.AwaitOutput("after-3")
	chat.Exit()
	rig.Contains(t, piped.Wait().OK().Stderr, "CHAT-1 has ended")
}

func TestAttachRefusals(t *testing.T) {
	s := newStage(t)
	session := s.detached("env", "PS1=ready>", "sh")
	s.Run("attach", "2").Exits(2, "SESSION_NOT_FOUND")
	s.Run("attach", "1").Exits(2, "TERMINAL_REQUIRED", "ssh -t")
	term := s.inShell("attach", "1")
	term.Await("ready>")
	term.Enter("multichat attach 1")
	term.Await("ATTACH_TO_SELF")
	term.Enter("exit")
	term.Await("exited (exit 2)", "restored, exit 0.")
	s.Run("attach", session.ID).Exits(2, "SESSION_FINISHED", "multichat logs")
}

func TestTheSocketIsPrivateHoweverLongTheHome(t *testing.T) {
	rig.Need(t, "tmux") // before a session starts in a home that the rig does not close
	s := newStage(t)
	home := filepath.Join(s.Root, strings.Repeat("a long name ", 15), "home")
	var session started
	s.Run("--home", home, "session", "--detach", "--json", "--", s.actor, "screen").OK().JSON(&session)
	term := s.Terminal(80, 20, "--home", home, "attach", "1")
	term.Await("painted once")
	socket := filepath.Join(home, "state", "sessions", session.ID, "scratch", "socket")
	for path, want := range map[string]os.FileMode{socket: os.ModeSocket | 0o600, filepath.Dir(socket): os.ModeDir | 0o700} {
		info, err := os.Stat(path)
		rig.Must(t, err)
		rig.Equal(t, path, info.Mode(), want)
	}
	term.Type("!")
	term.Await("has ended")
	rig.Equal(t, "the socket is left", s.Exists(socket), false)
}
