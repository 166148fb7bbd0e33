//go:build linux

package agents

import (
	"slices"
	"strings"
	"testing"
	"time"

	"multichat/test/rig"
)

// A driver works a session by the dashboard's keys alone. It reads the status only to know when to press them.
type driver struct {
	*session
	term *rig.Terminal
}

func TestFromAPromptToALandedCommit(t *testing.T) {
	t.Parallel()
	for _, p := range programs {
		if !slices.Contains([]string{"claude", "codex"}, p.name) {
			continue
		}
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			s := newStage(t, p)
			s.Commit(s.repo, "price.txt", "10\n")
			s.Commit(s.repo, "package.json", `{"scripts": {"test": "grep -qx 14 price.txt"}}`)
			s.World = s.With("npm_config_update_notifier=false")
			rig.Need(t, "npm")

			s.model.Teach("Raise the price", "echo 11 | tee price.txt")
			d := s.startByKeys("Raise the price")
			d.answers("echo 11")

			s.model.Teach("Make it twelve", "echo 12 | tee price.txt")
			d.keys("d", "+11")
			d.term.Press("End")
			d.keys("c", "Comment on price.txt:1", "> 11")
			d.term.Enter("Make it twelve")
			d.term.Await("t send 1")
			d.keys("t", "Send 1 comment")
			d.keys("y", "Sent 1 comment")
			d.back()
			d.answers("echo 12")

			s.Commit(s.repo, "price.txt", "13\n") // by the user, meanwhile
			d.term.Await("will conflict with main in price.txt")
			s.model.Teach("price.txt", "echo 14 | tee price.txt")
			d.keys("S", "Ask its agent")
			d.term.Press("y")
			d.answers("echo 14")

			d.keys("T", "npm test")
			d.keys("Enter", "PASSED")
			d.keys("I", "Land CHAT-1", "into main", "price.txt")
			d.keys("y", "LANDED into main", "0 active")
			rig.Equal(t, "the price on main", s.Git(s.repo, "show", "main:price.txt"), "14")
			rig.Equal(t, "the checkout's changes", s.Git(s.repo, "status", "--porcelain"), "")
			rig.Equal(t, "the worktree is left", s.Exists(d.Workspace), false)
			all := s.model.Exchanges()
			rig.Equal(t, "the prompts of the conversation", len(all[len(all)-1].Prompts), 3)
		})
	}
}

func (s *stage) startByKeys(brief string) driver {
	d := driver{&session{stage: s}, s.Terminal(100, 30)}
	d.term.Await("MultiChat")
	d.keys("n", "Brief")
	d.term.Type(brief)
	d.term.Press("Tab", "C-u")
	d.term.Enter(s.name)
	d.ID = s.AwaitSessions(1)[0].ID
	d.row = d.now()
	s.T.Cleanup(func() {
		if s.T.Failed() {
			d.describe()
		}
		s.Run("close", d.ID, "--yes")
	})
	d.reaches(needsYou, starting)
	d.answer("trust", s.trust...)
	return d
}

func (d driver) keys(key string, then ...string) {
	d.T.Helper()
	d.term.Press(key)
	d.term.Await(then...)
}

func (d driver) back() {
	d.T.Helper()
	d.keys("Escape", "q quit")
}

// answers allows the command, and waits for the turn's end.
func (d driver) answers(command string) {
	d.T.Helper()
	rig.Eventually(d.T, d.name+" to ask about "+command, func() bool { return strings.Contains(d.now().Agent.Question, command) })
	d.answer(command, "enter")
	d.after(needsYou, working)
	d.term.Until("a row at rest", func(screen string) bool {
		return strings.Contains(screen, " 0 need you") && strings.Contains(screen, " 0 working")
	})
}

// answer presses the keys in the inbox, each once it would be taken.
func (d driver) answer(question string, keys ...string) {
	d.T.Helper()
	asked := d.now().Agent.QuestionID
	d.term.Await("a answer")
	d.keys("a", question, "Your keys answer it now")
	if len(keys) > 1 {
		d.term.Press("Down")
	} else {
		d.keys("Enter", "Enter again")
		time.Sleep(300 * time.Millisecond) // a second Enter that comes sooner is taken for a bounce
	}
	d.term.Press("Enter")
	rig.Eventually(d.T, "the answer to be taken", func() bool { return d.now().Agent.QuestionID != asked })
	d.back()
}
