//go:build unix

package commit_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"multichat/test/rig"
)

var own = rig.Program(runtime.GOOS, "./test/team/testdata/own", "own")

// agent starts one that notes its prompts in heard.txt, and works on "hold" until there is a file "go".
func (s shop) agent(args ...string) work {
	s.T.Helper()
	s.Write(filepath.Join(s.repo, ".git", "info", "exclude"), "heard.txt\ngo\n")
	s.Set("agents", []map[string]any{{"name": "own", "command": []string{own(s.T), "--pastes"}}})
	w := work{shop: s}
	s.Run(append([]string{"session", "--detach", "--json", "--agent", "own", "--project", s.repo}, args...)...).OK().JSON(&w.Header)
	s.Run("wait", w.ID).OK()
	return w
}

func (w work) awaitHeard(parts ...string) {
	w.T.Helper()
	rig.Eventually(w.T, "the agent to hear "+parts[0], func() bool { return strings.Contains(w.read("heard.txt"), parts[0]) })
	rig.Contains(w.T, w.read("heard.txt"), parts...)
}

func TestAnAgentIsAskedButNeverDisturbed(t *testing.T) {
	s := newShop(t)
	w := s.agent()
	w.write("app.txt", "the session's\n")
	s.Commit(s.repo, "app.txt", "main's\n")
	w.Run("send", w.ID, "hold on").OK()
	w.awaitHeard("hold on")
	w.refuses(3, "sync --ask", "AGENT_WORKING")
	w.write("go", "")
	w.Run("wait", w.ID).OK()
	rig.Equal(t, "asked", w.sync("--ask").Asked, true)
	w.awaitHeard("A merge of main", `\n  app.txt\n`, "git commit")
}

func TestAChatsCommandIsWorkUnlessItAsks(t *testing.T) {
	s := newShop(t)
	chat := s.Session("--project", s.repo)
	w := work{s, chat.Header}
	s.Commit(s.repo, "other.txt", "other\n")
	started, over := s.Path("started"), s.Path("over")
	chat.Write("touch " + started + "; until [ -e " + over + " ]; do sleep 0.05; done\n")
	s.Await(started)
	w.refuses(3, "sync", "AGENT_WORKING", "running a command")
	s.Write(over, "")
	chat.Finish(chat.Read())
	rig.Contains(t, chat.Do("multichat sync"), "Merged main")
	s.Commit(s.repo, "other.txt", "more\n")
	rig.Equal(t, "a sync at rest", w.sync().Changed, true)
}

func TestACommitThatIsCutShort(t *testing.T) {
	s := newShop(t)
	w := s.finished()
	cut := func(hook string, signal syscall.Signal) {
		t.Helper()
		pidFile := s.Path(hook + signal.String())
		s.hook(hook, `echo $$ $PPID > "`+pidFile+`.new"; mv "`+pidFile+`.new" "`+pidFile+`"; exec sleep 600`)
		commit := w.Command("commit", w.ID)
		rig.Must(t, commit.Start())
		s.Await(pidFile)
		var hookPID, gitPID int
		_, err := fmt.Sscan(s.Read(pidFile), &hookPID, &gitPID)
		rig.Must(t, err)
		rig.Must(t, commit.Process.Signal(signal))
		_ = commit.Wait() // it was told to fail
		if signal == syscall.SIGKILL {
			rig.Must(t, errors.Join(syscall.Kill(gitPID, signal), syscall.Kill(hookPID, signal)))
		}
		rig.Must(t, errors.Join(os.Remove(pidFile), os.Remove(filepath.Join(s.repo, ".git", "hooks", hook))))
	}
	w.write("new.txt", "new\n")
	before := w.state()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		cut("pre-commit", signal)
		rig.Equal(t, "the session after "+signal.String(), w.state(), before)
	}
	cut("post-commit", syscall.SIGINT)
	rig.Equal(t, "a commit that was made", w.message()+w.status(), "Add new.txt")

	w.write("next.txt", "next\n")
	cut("post-commit", syscall.SIGKILL)
	rig.Equal(t, "the next one has more to commit", w.commit().Changed, false)
	rig.Equal(t, "a commit that was made", w.message()+w.status(), "Add next.txt")

	w.write("last.txt", "last\n")
	cut("post-commit", syscall.SIGKILL)
	w.Write(w.admin("index.lock"), "multichat commit") // as a kill leaves it a moment later, when no hook can hold the commit
	w.sync()
	rig.Equal(t, "a commit that was made", w.message()+w.status(), "Add last.txt")

	w.write("final.txt", "final\n")
	cut("post-commit", syscall.SIGKILL)
	w.write("staged.txt", "staged\n")
	w.git("add", "staged.txt")
	w.sync()
	rig.Contains(t, w.status(), "A  staged.txt")
}

func TestTwoCommitsAtOnceMakeOne(t *testing.T) {
	s := newShop(t)
	w := s.finished()
	w.write("new.txt", "new\n")
	first, second := w.Command("commit", w.ID), w.Command("commit", w.ID)
	rig.Must(t, errors.Join(first.Start(), second.Start()))
	rig.Must(t, errors.Join(first.Wait(), second.Wait()))
	rig.Equal(t, "the commits", w.git("rev-list", "--count", "main..")+w.status(), "1")
}
