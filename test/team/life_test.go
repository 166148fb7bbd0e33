package team_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestTheSessionOutlivesItsAgent(t *testing.T) {
	w := newTeam(t)
	m := w.start("own", "--prompt", "serve")
	for range 2 {
		w.Run("wait", m.ID).OK()
		child, _ := strconv.Atoi(w.Read(filepath.Join(m.Workspace, "child.txt")))
		w.Run("resume", m.ID).Exits(3, "")
		rig.Contains(t, w.Run("send", m.ID, "exit", "--wait").Exits(1, "").Stdout, "EXITED with code 7", "last words")
		rig.Equal(t, "its exit code", *w.now(m).Agent.ExitCode, 7)
		w.Run("send", m.ID, "anyone?").Exits(1, "AGENT_EXITED")

		w.Run("resume", m.ID).OK()
		w.Run("send", m.ID, "serve", "--wait").OK()
		rig.Equal(t, "what the last run left is alive", rig.Alive(child), false)
	}
	rig.Equal(t, "its runs by the resume command", strings.Count(w.heard(m), `started ["--again"]`), 2)
	rig.Equal(t, "its port", w.now(m).Port, m.Port)
}

func TestAWrongFlagKeepsTheRowAndThePrompt(t *testing.T) {
	w := newTeam(t)
	m := w.await(w.start("wrong", "--prompt", "my long brief"), "EXITED")
	rig.Equal(t, "its code and queue", fmt.Sprint(*m.Agent.ExitCode, m.Agent.Queued), "2 [my long brief]")
	rig.Contains(t, w.Run("wait", m.ID).Exits(1, "").Stdout, "there is no flag --wrong")

	term := w.Terminal(100, 24, "attach", m.ID)
	term.Await("there is no flag --wrong", "Press r")
	term.Press("q")
	term.Await("exited (exit 2)")
	w.AwaitSessions(0)
}

func TestTheStarterGetsItsAgentsExitCode(t *testing.T) {
	w := newTeam(t)
	term := w.Terminal(120, 24, "session", "--agent", "own")
	term.Await("own>", "Ctrl-] leaves", "Ctrl-] detaches")
	term.Enter("exit")
	rig.Equal(t, "the exit code", term.Wait(), 7)
	term.Await("multichat resume CHAT-1", "Ctrl-] detaches") // the banner has cost the terminal none of its own lines
	w.AwaitSessions(1)

	again := w.Terminal(120, 24, "attach", "1")
	again.Await("Press r")
	again.Press("r")
	again.Until("a fresh prompt", func(screen string) bool {
		return strings.Contains(screen, "own>") && !strings.Contains(screen, "Press r")
	})

	// Between pipes nobody could start it again.
	w.Feed("exit\n", "session", "--agent", "own").Exits(7, "")
	w.AwaitSessions(1)
}

func TestThePromptIsOneArgument(t *testing.T) {
	w := newTeam(t)
	w.Set("backends", []map[string]string{{"name": "models", "url": "http://127.0.0.1:1/v1", "keyEnv": "OWN_KEY"}})
	keyed := team{w.With("OWN_KEY=s3")}
	const prompt = "say $(touch ran) `touch ran`; \"it's\"\nall"
	m := keyed.start("placed", "--prompt", prompt)
	rig.Contains(t, w.Run("wait", m.ID).OK().Stdout, "is DONE", `key "s3"`)
	rig.Equal(t, "what it heard", w.heard(m), fmt.Sprintf("started [\"--first\" %q]\nheard %[1]q", prompt))
	rig.Omits(t, w.Run("status", "--json").OK().Stdout, "{prompt}")
	rig.Contains(t, w.Run("wait", keyed.start("own", "--prompt", "and mine").ID).OK().Stdout, `key ""`)

	w.Set("agents", []map[string]any{{"name": "risky", "command": []string{"sh", "-c", "echo {prompt}"}}})
	w.Run("session", "--detach", "--agent", "risky", "--prompt", "$(touch ran)").Exits(2, "AGENT_INVALID")
}

func TestTheQueueOutlivesTheMachine(t *testing.T) {
	w := newTeam(t)
	m := w.start("own", "--prompt", "hold")
	w.await(m, "WORKING")
	rig.Eventually(t, "it to begin", func() bool { return strings.Contains(w.heard(m), "hold") })
	w.Run("send", m.ID, "for tomorrow").OK()
	w.KillAll()
	w.Run("resume", "--all").OK()
	w.Run("wait", m.ID).OK()
	rig.Equal(t, "what it heard", w.heard(m), "started []\nheard \"hold\"\nstarted [\"--again\"]\nheard \"for tomorrow\"")
}

func TestAFailedSetupIsAQuestion(t *testing.T) {
	w := newTeam(t)
	w.Set("projects", []map[string]string{{"path": w.Path("."), "setup": "exit 4"}})
	m := w.await(w.start("own", "--prompt", "go on"), "NEEDS_YOU")
	rig.Contains(t, m.Agent.Question, "setup failed with exit 4", "s to start it anyway")
	w.Run("send", m.ID, "s").Exits(3, "AGENT_ASKS")
	rig.Contains(t, w.Run("send", m.ID, "--key", "s", "--question", m.Agent.QuestionID, "--wait").OK().Stdout, "did 5 bytes")
}

// A stand-in has the name of a real agent, and none of its signals.
func TestAnAgentThatNoLongerReportsIsNeverDone(t *testing.T) {
	w := newTeam(t)
	bin := filepath.Dir(w.Script(filepath.Join(w.Root, "bin", "codex"), `case "$*" in *--no-daemon*) echo "error: unexpected argument '--no-daemon' found"; exit 2; esac
echo "nested: [$CLAUDECODE]"; exec `+own(t)))
	old := team{w.With("PATH="+bin+":"+os.Getenv("PATH"), "CLAUDECODE=1")}
	var m member
	old.Run("session", "--detach", "--json", "--", "codex").OK().JSON(&m)
	rig.Equal(t, "its name", w.await(m, "IDLE").Agent.Name, "codex")
	rig.Contains(t, w.Run("send", m.ID, "some work", "--wait").OK().Stdout, "is IDLE", "did 9 bytes")
	rig.Contains(t, w.Run("logs", m.ID).OK().Stdout, "nested: []")
}

var windowsOwn = rig.Program("windows", "./test/team/testdata/own", "own")

func TestWindowsAgent(t *testing.T) {
	t.Parallel()
	world := rig.New(t).Windows()
	dir := filepath.Dir(world.Write(filepath.Join(world.Root, "my project", "a.txt"), ""))
	w := team{world.In(dir)}
	w.Set("agents", []map[string]any{{"name": "own", "command": []string{rig.WindowsPath(windowsOwn(t))}}})
	m := w.start("own", "--no-worktree", "--prompt", "ask")
	defer w.Run("close", m.ID, "--yes")
	m.Workspace = dir
	w.await(m, "NEEDS_YOU")
	w.Run("send", m.ID, "--key", "y", "enter", "--wait").OK()
	w.Run("send", m.ID, "exit", "--wait").Exits(1, "")
	w.Run("resume", m.ID).OK()
	w.Run("send", m.ID, "one\ntwo", "--wait").OK()
	rig.Equal(t, "what it heard", w.heard(m), "started []\nheard \"ask\"\nanswered \"y\"\nheard \"exit\"\nstarted []\nheard \"one two\"")
}

func TestCodexStartedByHandStaysInItsSession(t *testing.T) {
	w := newTeam(t)
	for help, want := range map[string]string{"--no-daemon  Run alone": "resume --last --no-daemon\nexec hi", "an older version": "resume --last\nexec hi"} {
		bin := filepath.Dir(w.Script(filepath.Join(w.Root, "bin", "codex"), `[ "$1" = --help ] && echo '`+help+`' || echo "$*"`))
		chat := w.With("PATH=" + bin + ":" + os.Getenv("PATH")).Session()
		rig.Equal(t, "its arguments", strings.TrimSpace(chat.Do("codex resume --last; codex exec hi")), want)
	}
}
