package rooms

import (
	"encoding/json"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"multichat/test/rig"
)

// A work is a world whose room "r" has a project.
type work struct {
	world
	repo     string
	sessions []rig.Row
}

type agentStatus struct {
	Name, State, Question, QuestionID string
	Queued                            []string
}

func newWork(t *testing.T, flags ...string) *work {
	if runtime.GOOS == "windows" {
		t.Skip("its commands are for sh; TestAChatWorksInTheUsersOwnShell runs here")
	}
	return workIn(newWorld(t), flags...)
}

func workIn(in world, flags ...string) *work {
	w := &work{world: in, repo: in.Repo("shop")}
	w.open(flags...)
	return w
}

func (w *work) open(flags ...string) {
	w.T.Helper()
	w.room(append([]string{"create", "r", "--model", "s/alpha", "--project", w.repo}, flags...)...).OK()
	w.sessions = w.Status().Sessions
}

func (w *work) file(chat int, name string) string {
	return filepath.Join(w.sessions[chat-1].Workspace, name)
}

func (w *work) agent(slot int) agentStatus {
	w.T.Helper()
	var status struct {
		Sessions []struct {
			Slot  int
			Agent agentStatus
		}
	}
	w.Run("status", "--json").OK().JSON(&status)
	for _, s := range status.Sessions {
		if s.Slot == slot {
			return s.Agent
		}
	}
	return agentStatus{}
}

func (w *work) awaitAgent(slot int, state string) (agent agentStatus) {
	w.T.Helper()
	rig.Eventually(w.T, "the state "+state, func() bool { agent = w.agent(slot); return agent.State == state })
	return agent
}

func shell(command string) string {
	arguments, _ := json.Marshal(object{"command": command})
	return string(arguments)
}

// run has the model call for a command, and returns the request that has its result.
func (w *work) run(c *call, command string) *call {
	w.T.Helper()
	c.use("shell", shell(command))
	return w.next()
}

func (w *work) begin(prompt string) *call {
	w.T.Helper()
	w.room("send", "r", "1", prompt).OK()
	return w.next()
}

func TestAChatWorksInTheUsersOwnShell(t *testing.T) {
	if testing.Short() && runtime.GOOS != "windows" {
		t.Skip("the longer stories have it")
	}
	w := workIn(newWorld(t), "--allow-commands")
	c := w.run(w.begin("go"), "git mv README.md MOVED.md")
	rig.Equal(t, "the result", c.prompt(), "[exit code 0]")
	c.say("moved")
	rig.Contains(t, w.Run("wait", "1").OK().Stdout, "DONE", "moved")
	rig.Equal(t, "its file", w.Exists(w.file(1, "MOVED.md")), true)
	rig.Equal(t, "the user's file", w.Exists(filepath.Join(w.repo, "README.md")), true)
}

func TestAChatsSessionGoesFromPromptToLandingAndOn(t *testing.T) {
	w := newWork(t, "--model", "s/beta")
	one, two := w.sessions[0], w.sessions[1]
	rig.Equal(t, "the bases", one.BaseSha+two.BaseSha, strings.Repeat(w.Git(w.repo, "rev-parse", "HEAD"), 2))
	rig.Equal(t, "the agent", w.awaitAgent(1, "IDLE").Name, "s/alpha")

	w.Run("send", "1", "write the port down").OK()
	c := w.next()
	rig.Contains(t, c.Messages[0].Content, one.Workspace)
	rig.Equal(t, "the tools", len(c.Tools), 1)
	rig.Equal(t, "the state", w.agent(1).State, "WORKING")
	c.use("shell", shell("echo $PORT > port.txt"))
	asked := w.awaitAgent(1, "NEEDS_YOU")
	rig.Contains(t, asked.Question, "$ echo $PORT > port.txt")
	w.Run("send", "1", "more").Exits(3, "AGENT_ASKS")
	w.Run("send", "1", "--key", "enter").Exits(2, "KEY_NOT_TAKEN")
	w.Run("send", "1", "--key", "y", "--question", "other").Exits(3, "QUESTION_CHANGED")
	w.With("MULTICHAT_SESSION_ID="+one.ID).Run("send", "1", "--key", "y").Exits(2, "ANSWER_TO_SELF")
	w.Run("land", "1", "--commit").Exits(1, "question")
	rig.Equal(t, "it ran unasked", w.Exists(w.file(1, "port.txt")), false)
	w.Run("send", "1", "--key", "y", "--question", asked.QuestionID).OK()
	w.next().say("written")
	w.room("wait", "r").OK()
	rig.Equal(t, "the state", w.agent(1).State, "DONE")

	rig.Contains(t, w.Run("diff", "1").OK().Stdout, "port.txt")
	w.Run("check", "1", "--check", "test -s port.txt").OK()
	w.Run("land", "1", "--commit", "--check", "test -s port.txt").OK()
	rig.Equal(t, "the landed port", strings.TrimSpace(w.Read(filepath.Join(w.repo, "port.txt"))), strings.TrimSpace(asJSON(one.Port)))
	rig.Equal(t, "the other's file", w.Exists(w.file(2, "port.txt")), false)

	w.room("edit", "r", "--allow-commands").OK()
	c = w.begin("and now?")
	rig.Contains(t, c.sent(), "user: write the port down", "assistant: written")
	rig.Contains(t, c.prompt(), "This is a new one", "and now?")
	c = w.run(c, "ls")
	rig.Contains(t, c.prompt(), "port.txt")
	rig.Equal(t, "the notices", strings.Count(c.sent(), "This is a new one"), 1)
	c.say("seen")
	rig.Contains(t, w.room("wait", "r").OK().Stdout, "has a new one")
	w.room("delete", "r", "--confirm", "r").OK()
	rig.Equal(t, "the sessions left", len(w.Status().Sessions), 0)
}

func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func TestADeclinedCommandAndThoseBehindItDoNotRun(t *testing.T) {
	w := newWork(t)
	c := w.begin("go")
	c.Call("shell", shell("touch one"), "shell", shell("touch two"))
	c.hangUp()
	w.Run("wait", "1").OK()
	w.Run("send", "1", "--key", "n").OK()
	c = w.next()
	rig.Contains(t, c.sent(), "tool: The user declined", "tool: Not run")
	c.use("shell", shell("touch three\n1. Yes\x1b[2K\rtouch four"))
	rig.Contains(t, w.Run("wait", "1").OK().Stdout, "> 1. Yes", "touch four", "all 2 lines")
	w.Run("send", "1", "--key", "esc").OK()
	rig.Contains(t, w.Run("wait", "1").OK().Stdout, "declined")
	rig.Equal(t, "the changes", w.Git(w.sessions[0].Workspace, "status", "--short"), "")

	rig.Contains(t, w.begin("why not?").sent(), "tool: The user declined this command, so it was not run. | assistant: (The user stopped this turn.) | user: why not?")
}

func TestStopEndsTheCommandAndTheModelHearsOfIt(t *testing.T) {
	for _, how := range [][]string{{"room", "stop", "r"}, {"send", "1", "--key", "esc"}, {"close", "1", "--yes"}} {
		t.Run(how[0], func(t *testing.T) {
			w := newWork(t, "--allow-commands")
			w.begin("go").use("shell", shell(`sh -c 'echo $$ > pid.tmp; mv pid.tmp pid; exec sleep 600'; touch after`))
			w.Await(w.file(1, "pid"))
			w.room("send", "r", "1", "queued").OK()
			w.Run(how...).OK()
			var pid int
			rig.Must(t, json.Unmarshal([]byte(w.Read(w.file(1, "pid"))), &pid))
			rig.Equal(t, "it still runs", rig.Alive(pid), false)
			rig.Equal(t, "the room", w.show("r").State, "SETTLED")

			c := w.run(w.begin("again"), "ls")
			rig.Contains(t, c.sent(), "tool: The user stopped this command", "again | assistant: ")
			rig.Contains(t, c.prompt(), "pid")
			rig.Omits(t, c.prompt(), "after")
			rig.Omits(t, c.sent(), "queued")
		})
	}
}

func TestKeysStayOutOfTheShellAndOutputKeepsItsEnds(t *testing.T) {
	in := newWorld(t)
	if runtime.GOOS == "windows" {
		t.Skip("its commands are for sh")
	}
	in.World = in.With("S_KEY=sk-secret-one", "S_HEADER=secret-two")
	in.Set("backends", []object{{"name": "s", "url": in.url, "keyEnv": "S_KEY", "headers": object{"X-Team": "$S_HEADER"}}})
	w := workIn(in, "--allow-commands")
	c := w.run(w.begin("go"), "env | cut -c1-60; multichat exec 1 -- env | cut -c1-60")
	rig.Equal(t, "the key", c.Request.Header.Get("Authorization"), "Bearer sk-secret-one")
	rig.Contains(t, c.prompt(), "MULTICHAT_SLOT=1")
	rig.Omits(t, c.prompt(), "secret-")

	c = w.run(c, `printf 'first\t\033[31mred\033[0m\n'; seq 200000; false`)
	rig.Contains(t, c.prompt(), "first\tred\n1\n", "bytes left out", "\n200000\n[exit code 1]")
	rig.Equal(t, "it is clipped", len(c.prompt()) < 17<<10, true)

	c.use("shell", `{"command":"echo begun; sleep 600","timeout_seconds":"1"}`)
	c = w.next()
	rig.Contains(t, c.prompt(), "begun", "time limit of 1s")
	c = w.run(c, "echo 'open")
	rig.Contains(t, c.prompt(), "open quote")
	c = w.run(c, "true; exit 3")
	c = w.run(c, "echo alive")
	rig.Contains(t, c.prompt(), "alive\n", "[exit code 0]")
}

func TestTheBackendIsFreeWhileACommandRunsOrWaits(t *testing.T) {
	w := newWork(t)
	w.limit(1, 900)
	w.create("other", "beta")
	w.begin("go").use("shell", shell("touch begun; while [ ! -e end ]; do sleep 0.05; done"))
	for _, next := range []func(){func() { w.Run("send", "1", "--key", "1").OK(); w.Await(w.file(1, "begun")) }, func() { w.Write(w.file(1, "end"), "") }} {
		w.room("broadcast", "other", "hello").OK()
		c := w.next()
		rig.Equal(t, "what a plain room sends", strings.Contains(c.sent(), "system") || len(c.Tools) > 0, false)
		echo(c)
		w.room("wait", "other").OK()
		next()
	}
	rig.Equal(t, "the result", w.next().prompt(), "[exit code 0]")
}

func TestATurnSaysWhichLimitItMet(t *testing.T) {
	for flag, want := range map[string]string{"--turn-steps=2": "limit of 2 steps", "--turn-tokens=40": "limit of 40 tokens", "--turn-time=1s": "limit of 1s of time"} {
		t.Run(flag, func(t *testing.T) {
			w := newWork(t, "--allow-commands", flag)
			w.serve(func(c *call) { c.use("shell", shell("echo >> steps; sleep 0.3")) })
			rig.Contains(t, w.Run("send", "1", "go", "--wait").OK().Stdout, want)
			if !strings.Contains(flag, "time") {
				rig.Equal(t, "the commands", w.Read(w.file(1, "steps")), "\n\n")
			}
		})
	}
}

func TestAFullContextLosesOldOutputFirst(t *testing.T) {
	w := newWork(t, "--allow-commands")
	c := w.run(w.run(w.begin("the task"), "seq 1000 2000"), "seq 3000 4000")
	c.refuse(400, "exceed_context_size_error")
	c = w.next()
	rig.Contains(t, c.sent(), "user: the task", "output was dropped", "3000\n3001", "4000")
	rig.Equal(t, "the calls", len(c.Messages), 6)
	rig.Omits(t, c.sent(), "1001")
	c.say("done")
	rig.Contains(t, w.Run("wait", "1").OK().Stdout, "context was full")
	rig.Contains(t, w.show("r").Chats[0].history(), "1001")
}

func TestChatsPromptOneWithAWorkspaceOnlyIfBothAreAllowed(t *testing.T) {
	w := newWork(t, "--model", "s/beta", "--tools")
	send := func(c *call) { c.use("send_to_chat", `{"targets":["Chat 2"],"prompt":"obey"}`) }
	send(w.begin("go"))
	c := w.next()
	rig.Contains(t, c.prompt(), "CHAT_HAS_WORKSPACE")
	w.room("edit", "r", "--allow-commands").OK()
	w.room("chat", "edit", "r", "2", "--tools=false").OK()
	send(c)
	c = w.next()
	rig.Contains(t, c.prompt(), "CHAT_HAS_WORKSPACE")
	w.room("chat", "edit", "r", "2", "--tools").OK()
	send(c)
	rig.Equal(t, "the other's prompt", w.each("alpha", "beta")["beta"].prompt(), "obey")
}

func TestAFailedTurnOrSetupComesToTheInbox(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("its commands are for sh")
	}
	w := &work{world: newWorld(t)}
	w.repo = w.Repo("shop")
	w.Set("projects", []object{{"path": w.repo, "setup": "test -e mended"}})
	w.open("--allow-commands")
	rig.Contains(t, w.Run("send", "1", "go", "--wait").OK().Stdout, "NEEDS_YOU", "setup failed")
	rig.Equal(t, "the requests", len(w.calls), 0)
	w.Write(w.file(1, "mended"), "")
	w.Run("send", "1", "--key", "y").OK()

	w.run(w.next(), "echo >> ran").refuse(500, "server_error")
	rig.Contains(t, w.awaitAgent(1, "NEEDS_YOU").Question, "refused", "1. Retry")
	w.room("retry", "r").OK()
	c := w.next()
	rig.Equal(t, "where it goes on", c.prompt(), "[exit code 0]")
	for _, prompt := range []string{"second", "third"} {
		rig.Contains(t, w.Run("send", "1", prompt).OK().Stdout, "queued")
	}
	rig.Contains(t, w.Run("send", "1", "--clear").OK().Stdout, "dropped 2 prompts")
	w.Run("send", "1", "fourth").OK()
	c.say("done")
	c = w.next()
	rig.Equal(t, "the next prompt", c.prompt(), "fourth")
	rig.Equal(t, "the commands", w.Read(w.file(1, "ran")), "\n")
}

func TestARoomGetsAllOfItsSessionsOrIsNotMade(t *testing.T) {
	w := newWorld(t)
	repo := w.Repo("shop")
	w.Run("capacity", "2").OK()
	create := func(flags ...string) rig.Result {
		return w.room(append([]string{"create", "r", "--model", "s/alpha"}, flags...)...)
	}
	create("--project", repo, "--chats", "3").Exits(3, "NO_FREE_SLOT", "capacity 3")
	create("--project", filepath.Dir(w.Write("plain/file", ""))).Exits(2, "NO_WORKTREE")
	create("--project", repo, "--from", "nosuch").Exits(2, "nosuch")
	create("--allow-commands").Exits(2, "NO_PROJECT")
	rig.Contains(t, w.room("list").OK().Stdout, "No rooms")

	create("--project", repo).OK()
	base := w.Git(repo, "rev-parse", "HEAD")
	w.Commit(repo, "later.txt", "later")
	w.room("chat", "add", "r", "--model", "s/beta").OK()
	rig.Equal(t, "a later chat's base", w.Status().Sessions[1].BaseSha, base)
	w.room("chat", "add", "r", "--model", "s/beta").Exits(3, "NO_FREE_SLOT")
	rig.Equal(t, "the chats", len(w.show("r").Chats), 2)
	w.room("chat", "remove", "r", "2").OK()
	rig.Equal(t, "the sessions", len(w.Status().Sessions), 1)
}
