package resume

import (
	"fmt"
	"net"
	"os"
	"testing"

	"multichat/test/rig"
)

func place(r report) string { return fmt.Sprint(r.ID, " ", r.Slot, " ", r.Port, " ", r.AgentName) }

func TestATeamCarriesOnAfterEachReboot(t *testing.T) {
	s := mainShop(t)
	gap := s.agent("gap", "--no-worktree")
	login, docs := s.agent("fix login"), s.agent("docs", "--no-worktree")
	s.Run("close", gap.ID, "--yes").OK()
	s.Write(s.Path(login.Workspace, "draft"), "work")
	s.Run("rename", "docs", "write docs").OK()
	for range 2 {
		s.reboot()
		waiting := s.interrupted()
		rig.Equal(t, "the interrupted", tasks(waiting), "fix login, write docs")
		rig.Equal(t, "its changes, and the way back", waiting[0].Git.Summary+"; "+waiting[0].Resume, "1 new; multichat resume "+login.ID)
		rig.Contains(t, s.Run("status").OK().Stdout, "2 sessions interrupted", "1 new", "fix login · worker", "multichat resume --all")
		rig.Contains(t, s.Run("history").OK().Stdout, "INTERRUPTED: its owner died")

		back := list(s.resume("--all").OK())
		rig.Equal(t, "the places", place(back[0])+place(back[1]), place(login)+place(docs))
		rig.Equal(t, "the live and the interrupted", fmt.Sprint(len(s.Status().Sessions), len(s.interrupted())), "2 0")
		rig.Equal(t, "a second time", s.Run("resume", "--all").OK().Stdout, "No session is interrupted.\n")
	}
	s.Run("close", "fix login", "write docs", "--yes").OK()
	rig.Equal(t, "the interrupted after a close", tasks(s.interrupted()), "")
}

func TestAProgramThatEndsByItselfIsNotInterrupted(t *testing.T) {
	s := mainShop(t)
	s.Run("session", "--detach", "--no-worktree", "--", "git", "version").OK()
	s.AwaitSessions(0)
	ended := s.history()[0]
	rig.Equal(t, "its end", fmt.Sprint(ended.Reason, " ", ended.Interrupted), "exited false")
}

func TestOneThatMustMoveTakesNoOthersPlace(t *testing.T) {
	s := newShop(t)
	first, second, third := s.agent("first"), s.agent("second"), s.agent("third")
	s.reboot()
	rig.Equal(t, "a newcomer's slot", s.agent("newcomer").Slot, first.Slot)
	outsider, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", third.Port))
	rig.Must(t, err)
	defer outsider.Close()

	back := list(s.resume("--all").OK())
	rig.Equal(t, "the second's place", place(back[1]), place(second))
	rig.Equal(t, "the others' slots", fmt.Sprint(back[0].Slot, back[2].Slot), "4 3")
	rig.Contains(t, back[0].notes(), "CHAT-1 was not free, so it has moved to CHAT-4", fmt.Sprint("Port ", first.Port, " was not free"))
	rig.Contains(t, back[2].notes(), fmt.Sprint("its port is now ", back[2].Port))
	rig.Omits(t, back[1].notes(), "not free")
}

func TestWithTooFewSlotsThoseWithTheirOwnComeBack(t *testing.T) {
	s := newShop(t)
	s.Run("capacity", "2").OK()
	s.agent("first")
	second := s.agent("second")
	s.reboot()
	s.agent("newcomer")
	back := list(s.resume("--all").Exits(3))
	rig.Equal(t, "the outcomes", fmt.Sprint(back[0].Code, back[0].Resumed, back[1].Resumed), "NO_FREE_SLOTfalse true")
	rig.Equal(t, "the second's place", place(back[1]), place(second))
	rig.Contains(t, s.Run("resume", "first").Exits(3).Stdout, `Could not resume "first · worker"`, "multichat capacity 3")
	rig.Equal(t, "still interrupted", tasks(s.interrupted()), "first")
}

func TestResumesAtOnceStartNothingTwice(t *testing.T) {
	s := newShop(t)
	s.agent("one")
	s.agent("two")
	s.cutOff(os.Kill)
	var resumed []report
	for _, p := range []*rig.Process{s.Spawn("resume", "--all", "--json"), s.Spawn("resume", "--all", "--json"), s.Spawn("resume", "--all", "--json")} {
		resumed = append(resumed, list(p.Wait().OK())...)
	}
	rig.Equal(t, "the resumed", tasks(resumed), "one, two")
	rig.Equal(t, "the live", len(s.Status().Sessions), 2)
}

func TestAnEmptySlotNamesItsInterruptedSessionOnlyForResume(t *testing.T) {
	s := newShop(t)
	older := s.agent("older")
	s.reboot()
	newer := s.agent("newer")
	s.reboot()
	s.Run("discard", "1", "--yes").Exits(2, "SESSION_NOT_FOUND")
	s.resume("1").Exits(2, "SESSION_AMBIGUOUS", older.ID, newer.ID)
	s.resume("2").Exits(2, "SESSION_NOT_FOUND")
	s.resume().Exits(2, "USAGE", "--all")
	s.resume("--all", "older").Exits(2, "USAGE")
	back := list(s.resume("--all").OK())
	rig.Equal(t, "the slots", fmt.Sprint(tasks(back), back[0].Slot, back[1].Slot), "older, newer2 1")
	s.reboot()
	rig.Equal(t, "the session of CHAT-2", tasks(list(s.resume("chat-2").OK())), "older")
}

func TestAChatsShellCountsWhileItHasUnmergedWork(t *testing.T) {
	s := newShop(t)
	s.Session("--task", "clean")
	s.Session("--task", "in place", "--no-worktree")
	dirty, ahead := s.Session("--task", "dirty"), s.Session("--task", "ahead")
	s.Write(s.Path(dirty.Workspace, "draft"), "work")
	s.Write("draft", "the user's")
	s.Commit(ahead.Workspace, "feature", "work")
	s.reboot()
	rig.Equal(t, "the interrupted", tasks(s.interrupted()), "dirty, ahead")
	rig.Contains(t, s.Run("merge", "ahead", "--squash").OK().Stdout, `Merged "ahead"`)
	rig.Equal(t, "the interrupted after a squash", tasks(s.interrupted()), "dirty")
	s.Run("exec", "dirty", "--", "git", "add", "draft").OK()
	s.AwaitSessions(0)
	rig.Equal(t, "the interrupted after an exec", tasks(s.interrupted()), "dirty")

	rig.Contains(t, s.Run("resume", "--all").OK().Stdout, `Left "dirty"`, "multichat session --resume "+dirty.ID)
	rig.Equal(t, "the live", len(s.Status().Sessions), 0)
	back := list(s.resume("dirty").OK())[0]
	rig.Equal(t, "what naming it gives", fmt.Sprint(back.Kind, " ", back.Workspace, " ", back.Slot), fmt.Sprint("terminal ", dirty.Workspace, " ", dirty.Slot))
	rig.Contains(t, back.notes(), "runs your shell")
}

func TestWhatEndsAnInterruption(t *testing.T) {
	s := newShop(t)
	dismissed := s.agent("dismissed")
	s.agent("discarded")
	byHand, lost := s.agent("by hand"), s.agent("lost")
	s.reboot()
	rig.Contains(t, s.Run("close", "dismissed").OK().Stdout, `Dismissed "dismissed · worker"`, dismissed.Workspace)
	s.Run("close", "dismissed").Exits(2, "SESSION_FINISHED")
	s.Run("discard", "discarded", "--yes").OK()
	s.Run("restore", "discarded").OK()
	shell := s.Session("--resume", "by hand")
	rig.Contains(t, shell.Banner, "It ran worker", "multichat resume "+byHand.ID)
	shell.Exit().OK()
	rig.Contains(t, s.Run("session", "--detach", "--resume", "by hand").OK().Stderr, "multichat resume "+byHand.ID)
	s.Run("close", "by hand", "--yes").OK()
	rig.Must(t, os.RemoveAll(lost.Workspace))
	rig.Equal(t, "the interrupted", tasks(s.interrupted()), "")
	rig.Omits(t, s.Run("history").OK().Stdout, "INTERRUPTED")

	back := list(s.resume("lost", "dismissed", "by hand").Exits(1))
	rig.Equal(t, "the outcomes", fmt.Sprint(back[0].Code, " ", back[1].AgentName, " ", back[2].AgentName), "WORKSPACE_MISSING worker worker")
	s.reboot()
	rig.Equal(t, "the interrupted after another reboot", tasks(s.interrupted()), "dismissed, by hand")
}

func TestAResumedSessionHoldsItsDeviceAgain(t *testing.T) {
	s := newShop(t)
	s.agent("on a phone", "--device", "R5CT")
	s.reboot()
	rival := s.Session("--device", "R5CT")
	rig.Contains(t, s.Run("resume", "--all").Exits(3).Stdout, "RESOURCE_BUSY", "once R5CT is free")
	rival.Exit().OK()
	rig.Contains(t, s.Run("resume", "--all").OK().Stdout, "R5CT is held")
	s.Run("lock", "android:serial:R5CT", "--wait", "0", "--", "git", "version").Exits(3, "held by CHAT-1")
}
