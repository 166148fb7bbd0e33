//go:build unix

package resume

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"multichat/test/rig"
)

func TestACleanShutdownInterrupts(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			s := newShop(t)
			s.agent("agent")
			s.Run("session", "--detach", "--task", "program", "--", "sleep", "600").OK()
			s.cutOff(signal)
			waiting := s.interrupted()
			rig.Equal(t, "the interrupted", tasks(waiting), "agent, program")
			rig.Equal(t, "the reason", waiting[0].Reason, "signalled")
			s.resume("--all").OK()
			rig.Contains(t, s.Run("status", "--json").OK().Stdout, `"program": "sleep 600"`)
		})
	}
}

// A child that keeps the terminal holds the host back, so that its signal comes between the program's end and the session's.
func TestAProgramThatTheShutdownReachesFirstIsInterruptedToo(t *testing.T) {
	s := newShop(t)
	script := s.Script(filepath.Join(s.Root, "program"), `until [ -s "$0.host" ]; do sleep 0.05; done
trap '' HUP
(sleep 0.1; kill "$(cat "$0.host")"; sleep 5) &
exit 143`)
	var started report
	s.Run("session", "--detach", "--json", "--task", "program", "--", script).OK().JSON(&started)
	pid, _ := json.Marshal(s.Status().Sessions[0].PID)
	s.Write(script+".host", string(pid))
	s.AwaitSessions(0)
	rig.Equal(t, "the interrupted", tasks(s.interrupted()), "program")
}

func TestAProgramBetweenPipesIsNotInterrupted(t *testing.T) {
	s := newShop(t)
	p := s.Spawn("session", "--", "sh", "-c", "touch draft; echo up; exec sleep 600")
	p.AwaitOutput("up")
	p.Kill()
	s.AwaitSessions(0)
	rig.Equal(t, "the interrupted", len(s.interrupted()), 0)
	rig.Contains(t, s.history()[0].Resume, "multichat session --resume ")
}

func TestResumeStartsAnAgentThatHasExitedAgain(t *testing.T) {
	s := newShop(t)
	s.setWorker("sh", "-c", "echo run >> runs; [ $(wc -l < runs) -gt 1 ] && exec sleep 600")
	started := s.agent("flaky")
	rig.Eventually(t, "the agent to exit", func() bool { return strings.Contains(s.Run("status", "--json").Stdout, `"EXITED"`) })
	rig.Equal(t, "its place", place(list(s.resume("flaky").OK())[0]), place(started))
	rig.Eventually(t, "a second run", func() bool { return s.Read(s.Path(started.Workspace, "runs")) == "run\nrun\n" })
	if again := s.resume("flaky"); again.Code == 0 || list(again)[0].Resumed {
		t.Errorf("an agent that runs was resumed: %s", again.Stdout)
	}
	s.Session("--task", "chat")
	rig.Equal(t, "the refusal of a live shell", list(s.resume("chat").Exits(3))[0].Code, "SESSION_LIVE")
}

func TestLookingAgainRunsNoGitUntilSomethingChanges(t *testing.T) {
	s := newShop(t)
	started := s.agent("work")
	s.reboot()
	rig.Equal(t, "its changes", s.interrupted()[0].Git.Summary, "Clean")
	calls := filepath.Join(s.Root, "calls")
	s.Script(filepath.Join(s.Root, "bin", "git"), `echo "$*" >> `+calls+"\nexec "+rig.Need(t, "git")+` "$@"`)
	watched := shop{s.With("PATH=" + filepath.Join(s.Root, "bin") + ":" + os.Getenv("PATH"))}
	watched.interrupted()
	watched.history()
	rig.Equal(t, "whether Git ran", s.Exists(calls), false)
	s.Commit(started.Workspace, "feature", "work")
	rig.Equal(t, "its changes after a commit", watched.interrupted()[0].Git.Summary, "ahead 1")
	rig.Contains(t, s.Read(calls), "status")
}

func TestAutomaticCleanupLeavesAnInterruptedAgentOverTheWeekend(t *testing.T) {
	s := newShop(t)
	kept, dismissed := s.agent("kept"), s.agent("dismissed")
	s.cutOff(syscall.SIGTERM)
	s.Run("close", "dismissed").OK()
	for _, id := range []string{kept.ID, dismissed.ID} {
		path := filepath.Join(s.Home, "state", "sessions", id, "record.json")
		var record map[string]any
		rig.Must(t, json.Unmarshal([]byte(s.Read(path)), &record))
		record["end"].(map[string]any)["at"] = time.Now().Add(-72 * time.Hour)
		text, _ := json.Marshal(record)
		s.Write(path, string(text))
	}
	s.Set("autoCleanSafeWorktrees", true)
	s.Run("chores").OK()
	rig.Equal(t, "the trash", tasks(list(s.Run("trash", "list", "--json").OK())), "dismissed")
	rig.Equal(t, "the interrupted", tasks(s.interrupted()), "kept")
}
