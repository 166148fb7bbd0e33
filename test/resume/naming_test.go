package resume

import (
	"fmt"
	"strings"
	"testing"

	"multichat/test/rig"
)

func (s shop) named(name string) string {
	s.T.Helper()
	var found struct{ Path string }
	s.Run("path", name, "--json").OK().JSON(&found)
	return found.Path
}

func TestRenameShowsAtOnceAndLasts(t *testing.T) {
	s := newShop(t)
	chat, agent, past := s.Session("--task", "chat"), s.agent("agent"), s.finished("past")
	for _, task := range []string{"first", "second"} {
		s.Run("rename", chat.ID, "  chat "+task+" ").OK()
		s.Run("rename", "2", "agent "+task).OK()
		s.Run("rename", past.Branch, "past "+task).OK()
		live := s.Status().Sessions
		rig.Equal(t, "the tasks", live[0].Task+", "+live[1].Task+", "+tasks(s.history()), fmt.Sprintf("chat %s, agent %[1]s, past %[1]s", task))
		rig.Equal(t, "the branch", live[1].Branch, agent.Branch)
	}
	chat.Do("multichat rename 1 inside")
	chat.Kill()
	s.Run("close", "agent second", "--yes").OK()
	s.AwaitSessions(0)
	rig.Contains(t, tasks(s.history()), "inside", "agent second")

	s.Run("discard", "past second", "--yes").OK()
	rig.Contains(t, s.Run("rename", "past second", "red \x1b[31m").OK().Stdout, `Renamed "past second"`, "[31m")
	text := s.Run("trash", "list").OK().Stdout + s.Run("history").OK().Stdout + s.Run("restore", past.ID).OK().Stdout
	rig.Equal(t, "the mentions of the new task", strings.Count(text, "[31m"), 3)
	rig.Omits(t, text, "\x1b")
	s.Run("rename", past.ID, " ").Exits(2, "TASK_EMPTY")
	s.Run("rename", past.ID, strings.Repeat("é", 4001)).Exits(2, "TASK_TOO_LONG")
}

func TestASessionThatOnlyALeaseKeepsIsRenamed(t *testing.T) {
	s := newShop(t)
	chat := s.Session("--task", "before")
	chat.Do("multichat lease new --owner robot")
	chat.Exit().OK()
	s.Run("rename", "before", "after").OK()
	rig.Equal(t, "the task", s.Status().Sessions[0].Task, "after")
}

func TestATaskNamesASessionIfItIsUnique(t *testing.T) {
	s := newShop(t)
	old := s.finished("Fix Login")
	rig.Equal(t, "in any case", s.named(" fix login "), old.Workspace)
	s.Run("path", "fix").Exits(2, "SESSION_NOT_FOUND")
	s.Run("path", " ").Exits(2, "SESSION_NOT_FOUND")
	rig.Contains(t, s.Run("__complete", "close", "Fi").OK().Stdout, "Fix Login\t")

	live := s.agent("fix login")
	rig.Equal(t, "as it is shown", s.named("fix login · worker"), live.Workspace)
	s.Run("discard", "fix login", "--yes").Exits(2, "SESSION_AMBIGUOUS", old.ID, live.ID)
	s.Run("discard", old.ID, "--yes").OK()
	rig.Equal(t, "with the other in the trash", s.named("fix login"), live.Workspace)
	rig.Contains(t, s.Run("restore", "fix login").OK().Stdout, old.ID)
	rig.Contains(t, s.Run("close", "fix login", "--yes").OK().Stdout, `Closed CHAT-1 "fix login · worker" (`+live.ID)
}

func TestATaskGivesWayToSlotsIDsAndBranches(t *testing.T) {
	s := newShop(t)
	real, mimic := s.Session("--task", "real"), s.Session()
	key := strings.TrimPrefix(real.ID, "session-")
	for _, name := range []string{"1", "chat-1", real.ID, key[:8], real.Branch} {
		s.Run("rename", mimic.ID, name).OK()
		rig.Equal(t, name, s.named(name), real.Workspace)
	}
	for _, name := range []string{"42", "1234567890123"} {
		s.Run("rename", mimic.ID, name).OK()
		rig.Equal(t, name, s.named(name), mimic.Workspace)
	}
	s.Run("rename", mimic.ID, "3").OK()
	s.Run("close", "3", "--yes").Exits(2, "no session holds CHAT-3")
	s.Run("rename", mimic.ID, key[:6]).OK()
	s.Run("close", key[:6], "--yes").Exits(2, "SESSION_AMBIGUOUS", real.ID, mimic.ID)
	s.AwaitSessions(2)
}
