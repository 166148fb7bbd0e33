//go:build unix

// Package exec tells the stories of programs that run beside a session's own.
package exec

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"multichat/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

var devServer = rig.Program("", "./test/rig/devserver", "devserver")

func shop(t *testing.T) *rig.World {
	t.Parallel()
	w := rig.New(t)
	w.Set("autoCleanSafeWorktrees", false)
	return w.In(w.Repo("shop"))
}

// eachKind runs a story beside a chat's shell, a terminal's program and a shell that tools drive, each of them busy.
func eachKind(t *testing.T, story func(*rig.World, rig.Row)) {
	t.Parallel()
	for kind, start := range map[string]func(*rig.World){
		"chat":     func(w *rig.World) { w.Session("--device", "a").Write("sleep 600\n") },
		"terminal": func(w *rig.World) { w.Run("session", "--device", "a", "--detach", "--", "sleep", "600").OK() },
		"tools": func(w *rig.World) {
			session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(w.T.Context(), &mcp.CommandTransport{Command: w.Command("mcp", "--allow-commands")}, nil)
			rig.Must(w.T, err)
			defer session.Close()
			for _, call := range []mcp.CallToolParams{
				{Name: "start_session", Arguments: map[string]any{"device": "a"}},
				{Name: "run_command", Arguments: map[string]any{"session": "1", "command": "sleep 600", "timeoutSeconds": 0}},
			} {
				result, err := session.CallTool(w.T.Context(), &call)
				rig.Equal(w.T, call.Name+" failing", err != nil || result.IsError, false)
			}
		},
	} {
		t.Run(kind, func(t *testing.T) {
			w := shop(t)
			start(w)
			story(w, w.AwaitSessions(1)[0])
			w.Run("close", "1", "--yes")
		})
	}
}

func TestAProgramHasTheSessionsPlaceAndTheCallersStreams(t *testing.T) {
	eachKind(t, func(w *rig.World, s rig.Row) {
		const script = `echo "$PWD $PORT $MULTICHAT_SESSION_ID $ANDROID_SERIAL $TERM"; cat; echo oops >&2; multichat lock android:serial:a --wait 0 -- multichat status --json >status.json; exit 7`
		result := w.With("TERM=mine").Feed("a\x00b\r\n", "exec", "1", "--", "sh", "-c", script).Exits(7)
		rig.Equal(w.T, "the output", result.Stdout, fmt.Sprintf("%s %d %s a mine\na\x00b\r\n", s.Workspace, s.Port, s.ID))
		rig.Equal(w.T, "the errors", result.Stderr, "oops\n")
		var inside struct{ Sessions []struct{ Jobs []string } }
		rig.Must(w.T, json.Unmarshal([]byte(w.Read(filepath.Join(s.Workspace, "status.json"))), &inside))
		rig.Equal(w.T, "the sessions and programs meanwhile", [2]int{len(inside.Sessions), len(inside.Sessions[0].Jobs)}, [2]int{1, 1})
		rig.Contains(w.T, w.Run("status", "--json").Stdout, `"jobs": []`)
		rig.Equal(w.T, "a shell's script", w.Feed("echo $PORT\n", "exec", "1").OK().Stdout, fmt.Sprintln(s.Port))
	})
}

func TestAJobHasALogAndEndsWithTheSession(t *testing.T) {
	eachKind(t, func(w *rig.World, s rig.Row) {
		w.Run("exec", "1", "--detach", "--", "sh", "-c", "echo built; exit 4").OK()
		rig.Contains(w.T, w.Run("job", "wait", "1", "1").Exits(4).Stdout, "built\njob 1 | ended with exit 4")
		for _, end := range [][]string{{"job", "stop", "1", "2"}, {"close", "1", "--yes"}} {
			w.Run("exec", "1", "--detach", "--", devServer(w.T)).OK()
			rig.Get(w.T, s.Port, "/README.md")
			rig.Contains(w.T, w.Run("job", "list", "1").OK().Stdout, "| running")
			w.Run(end...).OK()
			rig.Equal(w.T, "the server", rig.Listening(s.Port), false)
		}
		rig.Equal(w.T, "a log afterwards", w.Run("logs", s.ID, "--job", "1").OK().Stdout, "built\n")
	})
}

func TestHoweverEitherSideEndsNothingIsLeft(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*rig.World, *rig.Session, *rig.Process){
		"closed":        func(w *rig.World, _ *rig.Session, _ *rig.Process) { w.Run("close", "1", "--yes").OK() },
		"host killed":   func(w *rig.World, s *rig.Session, _ *rig.Process) { s.Kill(); w.AwaitSessions(0) },
		"caller killed": func(_ *rig.World, _ *rig.Session, p *rig.Process) { p.Signal(syscall.SIGKILL) },
		"caller asked":  func(_ *rig.World, _ *rig.Session, p *rig.Process) { p.AskToStop() },
	} {
		t.Run(name, func(t *testing.T) {
			w := shop(t)
			s := w.Session()
			p := w.Spawn("exec", "1", "--", "sh", "-c", `trap 'echo saved >saved; exit' TERM; "$0" & wait`, devServer(t))
			rig.Get(t, s.Port, "/README.md")
			end(w, s, p)
			w.Await(filepath.Join(s.Workspace, "saved"))
			rig.Eventually(t, "the server and the caller to end", func() bool { return !rig.Listening(s.Port) && !p.Running() })
		})
	}
}

func TestAChatSeesTheJobsAndItsInterruptSparesThem(t *testing.T) {
	w := shop(t)
	w.Set("replyAfterSeconds", 0.3)
	s := w.Session()
	s.Do(":bg sleep 600")
	s.Write("sleep 600\n")
	s.Read()
	w.Run("exec", "1", "--detach", "--", devServer(t)).OK()
	rig.Get(t, s.Port, "/README.md")
	s.Finish(s.Send(":interrupt"))
	rig.Contains(t, s.Do(":jobs"), "job 1 | running", "job 2 | running")
	rig.Contains(t, s.Do(":stop 2"), "job 2", "stopped")
	rig.Equal(t, "the server", rig.Listening(s.Port), false)
	rig.Contains(t, w.Run("job", "stop", "1", "1").OK().Stdout, "job 1 | stopped")
}

func TestAProgramWaitsForWhatAnotherHolds(t *testing.T) {
	w := shop(t)
	w.Set("resourceRules", []any{map[string]string{"name": "db", "pattern": "^touch "}})
	s, other := w.Session(), w.Session()
	other.Do(":hold db")
	p := w.Spawn("exec", "1", "--", "touch", "front")
	rig.Contains(t, w.Run("exec", "1", "--detach", "--", "touch", "back").OK().Stdout, "waiting for db, held by CHAT-2")
	rig.Eventually(t, "a word on the wait", func() bool { return strings.Contains(p.Stderr(), "waiting for db") })
	rig.Equal(t, "running meanwhile", w.Exists(filepath.Join(s.Workspace, "front")) || w.Exists(filepath.Join(s.Workspace, "back")), false)
	other.Do(":release")
	p.Wait().OK()
	w.Run("job", "wait", "1", "1").OK()
	rig.Equal(t, "the files", s.Do("ls back front"), "back\nfront")
}

func TestAFinishedSessionBorrowsASlotAndStaysAsItEnded(t *testing.T) {
	w := shop(t)
	w.Set("projects", []any{map[string]string{"path": w.Path("."), "setup": "echo up >>steps", "teardown": "echo down >>steps"}})
	s := w.Session("--task", "old")
	s.Write("exit 5\n")
	s.Wait()
	w.Session()
	before := w.Run("history", "--json").OK().Stdout
	rig.Equal(t, "the slot", w.Run("exec", s.ID, "--", "sh", "-c", "echo $MULTICHAT_SLOT; exit 3").Exits(3).Stdout, "2\n")
	rig.Equal(t, "live sessions", len(w.Status().Sessions), 1)

	var several []*rig.Process
	for range 6 {
		several = append(several, w.Spawn("exec", s.ID, "--", "sh", "-c", "echo $MULTICHAT_SLOT"))
	}
	for _, p := range several {
		rig.Equal(t, "a shared slot", p.Wait().OK().Stdout, "2\n")
	}
	w.AwaitSessions(1)

	w.Run("exec", s.ID, "--detach", "--", "sleep", "600").OK()
	w.Run("discard", s.ID, "--yes").Exits(3, "SESSION_LIVE")
	rig.Must(t, syscall.Kill(w.AwaitSessions(2)[1].PID, syscall.SIGKILL))
	w.AwaitSessions(1)
	rig.Equal(t, "the history", w.Run("history", "--json").OK().Stdout, before)
	rig.Equal(t, "the project's commands", w.Read(filepath.Join(s.Workspace, "steps")), "up\ndown\n")
	w.Run("discard", s.ID, "--yes").OK()
	w.Run("exec", s.ID, "--", "true").Exits(1, "IN_TRASH", "multichat restore")
}

func TestBadInputIsRefusedAndLeavesNothing(t *testing.T) {
	w := shop(t)
	live, finished, inPlace := w.Session(), w.Session(), w.Session("--no-worktree")
	finished.Exit()
	inPlace.Exit()
	for _, id := range []string{live.ID, finished.ID} {
		w.Run("exec", id, "--", "no-such-program").Exits(2, "PROGRAM_NOT_FOUND")
		w.Run("exec", id, "--detach", "--", "no-such-program").Exits(2, "PROGRAM_NOT_FOUND")
		w.Run("exec", id, "--detach").Exits(2, "USAGE")
	}
	w.Write(filepath.Join(live.Workspace, "junk"), "\x00")
	rig.Must(t, os.Chmod(filepath.Join(live.Workspace, "junk"), 0o755))
	w.Run("exec", "1", "--detach", "--", "./junk").Exits(1, "PROGRAM_FAILED")
	w.Run("exec", inPlace.ID, "--", "true").Exits(2, "NO_WORKTREE")
	for _, args := range [][]string{{"exec"}, {"exec", "--", "true"}, {"exec", "", "--", "true"}, {"exec", "1", "true"}, {"job", "stop", "1", "x"}} {
		w.Run(args...).Exits(2, "USAGE")
	}
	w.Run("job", "stop", "1", "9").Exits(2, "JOB_UNKNOWN")
	w.AwaitSessions(1)
}

func TestAShellOnATerminalTakesCtrlCAndEndsWithTheSession(t *testing.T) {
	w := shop(t).With("SHELL=/bin/sh")
	s := w.Session()
	term := w.Terminal(120, 20, "exec", "1")
	term.Await("[CHAT-1]", "exit leaves")
	term.Enter("sh -c 'echo be$((1))gun; exec sleep 600'")
	term.Await("be1gun")
	term.Press("C-c")
	term.Enter("echo port=$PORT")
	term.Await(fmt.Sprint("port=", s.Port))
	s.Exit().OK()
	rig.Equal(t, "the exit code", term.Wait(), 128+int(syscall.SIGHUP))
}

func TestAJobKeepsItsNumberAndItsResultOnceTheSlotIsGivenBack(t *testing.T) {
	w := shop(t)
	s := w.Session()
	w.Run("exec", "1", "--detach", "--", "sleep", "600").OK()
	s.Kill()
	w.AwaitSessions(0)
	for _, code := range []string{"4", "5"} {
		w.Run("exec", s.ID, "--detach", "--", "sh", "-c", "echo result $0; exit $0", code).OK()
		w.AwaitSessions(0)
	}
	rig.Contains(t, w.Run("job", "wait", s.ID, "2").Exits(4).Stdout, "result 4")
	rig.Equal(t, "the third log", w.Run("logs", s.ID, "--job", "3").OK().Stdout, "result 5\n")
	w.Run("exec", s.ID, "--detach", "--", "sleep", "600").OK()
	rig.Contains(t, w.Run("status").Stdout, "finished; exec runs sleep")
	w.Run("job", "wait", s.ID, "3").Exits(5)
	var jobs []struct {
		Job   int
		State string
	}
	w.Run("job", "list", s.ID, "--json").OK().JSON(&jobs)
	rig.Equal(t, "the jobs", fmt.Sprint(jobs), "[{1 STOPPED} {2 DONE} {3 DONE} {4 RUNNING}]")
	w.Run("job", "stop", s.ID, "4").OK()
	w.Run("job", "list", s.ID, "--json").OK().JSON(&jobs)
	rig.Equal(t, "the jobs at last", fmt.Sprint(jobs), "[{1 STOPPED} {2 DONE} {3 DONE} {4 STOPPED}]")
	w.Run("job", "wait", s.ID, "5").Exits(2, "JOB_UNKNOWN")
}

func TestTheUsersShellFaresAsWithTheProgramItself(t *testing.T) {
	for _, wrapper := range []string{"exec 2", "lock db"} {
		t.Run(wrapper, func(t *testing.T) {
			w := shop(t)
			w.Run("session", "--no-worktree", "--detach", "--", "sleep", "600").OK()
			w.Session()
			term := w.Terminal(160, 30, "exec", "1", "--", rig.Need(t, "bash"), "--norc")
			term.Enter("for i in 1 2; do multichat " + wrapper + " -- sh -c 'echo round $0; exec sleep 600' $i; done")
			term.Await("round 1")
			term.Press("C-c")
			term.Enter("echo code=$?")
			term.Await("code=130")
			term.Enter("multichat " + wrapper + " -- sh -c 'stty raw -echo; kill $$'; stty -a | grep -c -e -icanon | sed s/^/raw=/")
			term.Await("raw=0")
			w.Run("close", "1", "--yes").OK()
		})
	}
}

func TestSetupAndTeardownTakeWhatTheyNeed(t *testing.T) {
	w := shop(t)
	w.Set("replyAfterSeconds", 0.3)
	w.Set("resourceRules", []any{map[string]string{"name": "db", "pattern": "^touch "}})
	w.Set("projects", []any{map[string]string{"path": w.Path("."), "setup": "touch up", "teardown": "touch down"}})
	holder := w.Session("--no-worktree")
	waits := func(file string, begin func()) {
		holder.Do(":hold db")
		begin()
		row := w.AwaitSessions(2)[1]
		rig.Eventually(t, "the wait to be logged", func() bool {
			_, after, _ := strings.Cut(w.Run("logs", row.ID).Stdout, "touch "+file)
			return strings.Contains(after, "waiting for db, held by CHAT-1")
		})
		rig.Equal(t, file+" running meanwhile", w.Exists(filepath.Join(row.Workspace, file)), false)
		holder.Do(":release")
		w.Await(filepath.Join(row.Workspace, file))
	}
	var s *rig.Session
	waits("up", func() { s = w.SpawnSession() })
	waits("down", func() { s.Kill() })
	w.AwaitSessions(1)
	rig.Equal(t, "the locks", strings.TrimSpace(w.Run("locks", "--json").OK().Stdout), "[]")
}

func TestALeaseOnABorrowedSlotGivesItsOwnPort(t *testing.T) {
	w := shop(t)
	s := w.Session()
	s.Exit()
	w.Session() // which takes its slot and port
	borrowed := w.Run("exec", s.ID, "--", "sh", "-c", "multichat lease new --owner ci >/dev/null; echo $MULTICHAT_SLOT $PORT").OK().Stdout
	leased := w.Run("lease", "run", "--session", s.ID, "--owner", "ci", "--", "sh", "-c", "echo $MULTICHAT_SLOT $PORT").OK().Stdout
	rig.Equal(t, "the slot and port", leased, borrowed)
}
