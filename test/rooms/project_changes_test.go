package rooms

import (
	"os"
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestACommandForAShellThatHasGoneIsNotRun(t *testing.T) {
	w := newWork(t)
	w.begin("go").use("shell", shell("touch misplaced"))
	w.awaitAgent(1, "NEEDS_YOU")
	host, err := os.FindProcess(w.sessions[0].PID)
	rig.Must(t, err)
	rig.Must(t, host.Kill())
	c := w.next()
	rig.Contains(t, c.prompt(), "Not run", "Your shell was restarted, in "+w.sessions[0].Workspace)
	rig.Equal(t, "the question of the new shell", w.agent(1).Question, "")

	c.use("shell", shell("touch meant"))
	rig.Contains(t, w.awaitAgent(1, "NEEDS_YOU").Question, "touch meant")
	w.KillRunners()
	w.Run("send", "1", "--key", "y").OK()
	c = w.next()
	rig.Equal(t, "the changes", w.Git(w.sessions[0].Workspace, "status", "--short"), "?? meant")
	c.say("done")
	w.settled()
	rig.Equal(t, "the notices", strings.Count(w.begin("more").sent(), "was restarted"), 1)
}

func TestAKeyStaysOutOfAShellThatIsOlderThanItsBackend(t *testing.T) {
	const key = "a-key-that-is-added-late"
	in := newWorld(t)
	in.World = in.With("LATE_KEY="+key, "LATE_HEADER=late-header", "LATE_OTHER=other")
	w := workIn(in, "--allow-commands")
	w.Run("backend", "add", "late", w.url, "--key-env", "LATE_KEY", "--header", "X-Team: $LATE_HEADER").OK()
	w.Write(w.file(1, "profile"), "KEY="+key+"\n")
	c := w.begin("go")
	for name, result := range map[string]string{"LATE_OTHER": "other\n[exit code 0]", "LATE_KEY": "missing environment", "LATE_HEADER": "missing environment"} {
		c = w.run(c, `git "--config-env=a.b=`+name+`" config a.b`) // which reads a variable in any shell
		rig.Contains(t, c.prompt(), result)
	}
	rig.Contains(t, w.Run("exec", "1", "--", "git", "--config-env=a.b=LATE_KEY", "config", "a.b").Stderr, "missing environment")
	c = w.run(c, "git grep --no-index KEY profile")
	rig.Contains(t, c.prompt(), "KEY=***")
}

func TestATurnGetsTheKeyOfWhoeverHasIt(t *testing.T) {
	w := newWork(t)
	w.Run("backend", "edit", "s", "--key-env", "S_KEY").OK()
	rig.Contains(t, w.Run("send", "1", "go", "--wait").OK().Stdout, "S_KEY, which is not set")
	w.With("S_KEY=sender").Run("send", "1", "--key", "y").OK()
	c := w.next()
	rig.Equal(t, "the key", c.Request.Header.Get("Authorization"), "Bearer sender")
	c.say("done")
	w.settled()

	w.Run("close", "1", "--yes").OK()
	w.With("S_KEY=session").Run("resume", w.sessions[0].ID).OK()
	w.Run("send", "1", "again").OK()
	rig.Equal(t, "the key", w.next().Request.Header.Get("Authorization"), "Bearer session")
}

func TestAnArchivedRoomKeepsItsPrompts(t *testing.T) {
	w := newWork(t)
	w.begin("first").refuse(400, "")
	w.room("wait", "r").Exits(1, "ROOM_BLOCKED")
	w.room("send", "r", "1", "second").OK()
	rig.Contains(t, w.room("archive", "r").OK().Stdout, "sessions are closed")
	w.room("restore", "r").OK()
	w.serve(echo)
	w.room("retry", "r", "--wait").OK()
	rig.Contains(t, w.show("r").Chats[0].history(), "first", "alpha on second")
}

func TestWorkFromACommitNeedsABranchToLandOn(t *testing.T) {
	w := newWorld(t)
	repo := w.Repo("shop")
	w.Commit(repo, "later", "")
	create := []string{"create", "--model", "s/alpha", "--project", repo, "--from", "HEAD~1"}
	rig.Contains(t, w.room(append(create, "loose")...).OK().Stdout, "no branch to land on")
	rig.Omits(t, w.room(append(create, "r", "--canonical-ref", w.Git(repo, "branch", "--show-current"))...).OK().Stdout, "no branch")
	w.Write(w.Status().Sessions[1].Workspace+"/work", "")
	w.Run("wait", "2").OK() // its shell may still be starting
	w.Run("land", "2", "--commit", "--check", "git --version").OK()
}

func TestANoticeOutlastsATurnThatIsStoppedOrReplaced(t *testing.T) {
	w := newWork(t)
	w.Run("close", "1", "--yes").OK()
	w.Run("discard", w.sessions[0].ID, "--yes").OK()
	rig.Contains(t, w.begin("one").prompt(), "put away")
	w.Run("close", "1", "--yes").OK()
	c := w.begin("two")
	rig.Contains(t, c.prompt(), "put away", "was restarted")
	c.say("seen")
	w.settled()
	w.room("edit-prompt", "r", "three").OK()
	c = w.next()
	rig.Contains(t, c.prompt(), "put away", "three")
	c.say("seen")
	w.settled()
	rig.Equal(t, "the notices", strings.Count(w.begin("four").sent(), "put away"), 1)
}
