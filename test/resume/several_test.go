//go:build unix

package resume

import (
	"fmt"
	"path/filepath"
	"testing"

	"multichat/test/rig"
)

func TestSeveralCloseSideBySide(t *testing.T) {
	s := newShop(t)
	s.Set("stopGraceSeconds", 600)
	// Each ends only once both have been asked to.
	s.setWorker(s.Script(filepath.Join(s.Root, "worker"), `trap 'touch "$0.asked$MULTICHAT_SLOT"' TERM; touch "$0.up$MULTICHAT_SLOT"
until [ -e "$0.asked1" ] && [ -e "$0.asked2" ]; do sleep 0.05; done`))
	one, two, past := s.agent("one"), s.agent("two"), s.finished("past")
	s.Await(filepath.Join(s.Root, "worker.up1"))
	s.Await(filepath.Join(s.Root, "worker.up2"))
	s.Run("close", "one", "nobody", "--yes").Exits(2, "SESSION_NOT_FOUND")
	s.Run("close", "one", "", "--yes").Exits(2, "empty")
	s.Run("close", "one", "two").Exits(2, "CONFIRMATION_REQUIRED", "Close 2 sessions?", `CHAT-1 "one · worker"`, `CHAT-2 "two · worker"`)
	s.AwaitSessions(2)

	closed := list(s.Run("close", "one", "past", "2", "1", "--yes", "--json").Exits(2, `could not close "past"`))
	rig.Equal(t, "the sessions", fmt.Sprint(len(closed), closed[0].Session, closed[1].Session, closed[2].Session), "3"+one.ID+past.ID+two.ID)
	rig.Equal(t, "the outcomes", fmt.Sprint(closed[0].Released, closed[1].Code, closed[2].Released), "trueSESSION_FINISHEDtrue")
	rig.Equal(t, "the live", len(s.Status().Sessions), 0)
}

func TestSeveralAreDiscardedAfterOneQuestionAndRestored(t *testing.T) {
	s := newShop(t)
	one, two := s.finished("one"), s.finished("two")
	s.agent("live")
	term := s.Terminal(160, 30, "discard", "one", "live", "two")
	rig.Omits(t, term.Await("Discard 2 sessions?", `"one" (`+one.ID+"): It has 1 uncommitted file", `"two"`), "live")
	term.Enter("y")
	rig.Equal(t, "the exit code", term.Wait(), 3)
	rig.Equal(t, "the trash", tasks(list(s.Run("trash", "list", "--json").OK())), "two, one")

	again := list(s.Run("discard", "one", "two", "--yes", "--json").Exits(1))
	rig.Equal(t, "a second time", again[0].Code+" "+again[1].Code, "IN_TRASH IN_TRASH")
	for range 2 {
		back := list(s.Run("restore", "one", "two", "--json").OK())
		rig.Equal(t, "the files", s.Read(s.Path(back[0].Workspace, "draft"))+s.Read(s.Path(back[1].Workspace, "draft")), "onetwo")
	}
	var only report
	s.Run("discard", "two", "--yes", "--json").OK().JSON(&only)
	rig.Equal(t, "one session's result", only.Session, two.ID)
	s.Run("close", "live", "--yes").OK()
	rig.Contains(t, s.Run("cleanup").OK().Stdout, "live · worker", `"one" (`+one.ID+"): It has")
	s.Run("merge", "one").Exits(1, `cannot merge "one"`)
}
