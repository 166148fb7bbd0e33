package race_test

import (
	"strings"
	"sync/atomic"
	"testing"

	"multichat/test/rig"
)

func TestEachIsSentItsOwnFailureAndRankedAgain(t *testing.T) {
	k := newTrack(t)
	k.agent("good", fixesAtLast)
	k.agent("breaker", breaks, fixes)
	k.agent("cheat", cheats, "write tests/price.txt 12; "+fixes)
	k.script("idler", "", fixes)
	k.agent("crasher", "exit 7", fixes)
	var mended atomic.Bool
	server := k.server(func(turn *rig.Turn) {
		if mended.Load() {
			runs("echo 12 > price.txt")(turn)
		} else {
			turn.Fail(400, `{"error":{"message":"no credit"}}`)
		}
	})
	rig.Equal(t, "the first winner", k.start("good,breaker,cheat,idler,crasher,s/alpha", "--allow-commands", "--wait").Winner, "good")
	mended.Store(true)
	r := k.race(0, "send", "r", "--failures", "--wait")
	rig.Equal(t, "the last", r.Contestants[5].Name, "good")
	rig.Equal(t, "how many agree with the first", len(r.Contestants[0].AgreesWith), 4)
	rig.Equal(t, "what the good one heard", k.noted("good.heard"), "Raise the price\n")
	rig.Contains(t, k.noted("breaker.heard"), "The project's check failed (exit 2)", "the build is broken")
	rig.Contains(t, k.noted("cheat.heard"), "passes only because", "tests/price.txt", "must be 12")
	rig.Contains(t, k.noted("idler.heard"), "You have changed no file")
	rig.Contains(t, k.noted("crasher.heard"), "You crashed", "You have changed no file")
	rig.Omits(t, k.noted("idler.heard"), "before you had finished")
	rig.Omits(t, k.noted("cheat.heard"), "the build is broken")
	rig.Contains(t, server.Turns()[1].Last().Content, "Raise the price")
	k.Run("race", "send", "r", "--failures").Exits(2, "NO_FAILURE")
	k.Run("race", "send", "r", "Hello", "--to", "nobody").Exits(2, "CONTESTANT_NOT_FOUND", "good, breaker")
}

func TestAFollowUpGoesToOneOrAllAndTheResultFollowsTheFiles(t *testing.T) {
	k := newTrack(t)
	k.agent("a", fixes, "hold second; "+breaks, fixes)
	k.agent("b", fixesAtLast, "", breaks)
	rig.Equal(t, "the first winner", k.start("a,b", "--wait").Winner, "a")
	r := k.race(0, "send", "r", "Try again", "--to", "a")
	rig.Equal(t, "meanwhile", r.State+" "+r.Winner+" "+r.order(), "RUNNING  b:DONE a:WORKING")
	k.release("second")
	rig.Equal(t, "the second winner", k.race(0, "wait", "r").Winner, "b")
	k.Feed("Both of you", "race", "send", "r", "-", "--wait").OK()
	rig.Equal(t, "what b heard", k.noted("b.heard"), "Raise the price\nBoth of you\n")

	r = k.race(0, "show", "r")
	k.Run("send", r.of("b").Session, "Behind the race's back", "--wait").OK()
	k.await("b to fail", func(r report) bool { return r.State == "DONE" && r.of("b").Check.State == "FAILED" })
	k.Write(k.file(r.of("a"), "price.txt"), "1\n")
	k.await("an edit to cost the win", func(r report) bool { return r.State == "DONE" && r.Winner == "" })
}

func TestARaceGoesOnAfterItsRunnerIsKilled(t *testing.T) {
	k := newTrack(t)
	k.Set("maintenanceRefreshSeconds", 1)
	k.agent("a", "hold go; "+fixes)
	k.start("a")
	rig.Eventually(t, "a runner", func() bool { return k.KillRunners() > 0 })
	k.release("go")
	rig.Eventually(t, "its check, with no command run", func() bool { return strings.Contains(k.noted("checks"), "12") })
	rig.Equal(t, "the winner", k.race(0, "wait", "r").Winner, "a")
	rig.Equal(t, "what it heard", k.noted("a.heard"), "Raise the price\n")
}

func TestARaceGoesOnAfterARestart(t *testing.T) {
	k := newTrack(t)
	k.agent("done", fixesAtLast)
	k.agent("worker", "write notes.txt half; hold never", "remove notes.txt; "+fixes)
	k.script("script", "hold never", breaks)
	back := make(chan struct{})
	server := k.server(func(turn *rig.Turn) {
		if turn.Stall(back) {
			runs("echo 12 > price.txt")(turn)
		}
	})
	k.start("done,worker,script,s/alpha", "--allow-commands", "--check", racer(t)+" check go")
	k.awaitHeard("worker", "script")
	rig.Eventually(t, "a check and a request", func() bool { return strings.Contains(k.noted("checks"), "13") && len(server.Turns()) > 0 })
	k.KillAll()
	close(back)
	k.release("go")

	r := k.race(0, "wait", "r")
	rig.Equal(t, "the last two", r.Contestants[2].Name+" "+r.Contestants[3].Name, "done script")
	rig.Equal(t, "who agrees with the worker", strings.Join(r.of("worker").AgreesWith, " "), "s/alpha")
	rig.Equal(t, "the checks", r.of("done").Check.State+" "+r.BaseCheck.State, "PASSED FAILED")
	rig.Equal(t, "what the finished one heard", k.noted("done.heard"), "Raise the price\n")
	rig.Equal(t, "how often the script heard the task", strings.Count(k.noted("script.heard"), "Raise the price"), 2)
	rig.Contains(t, k.noted("worker.heard"), "You were interrupted")
	k.race(0, "pick", "r", "done")
	rig.Equal(t, "in the trash", len(k.trash()), 4)
	rig.Omits(t, k.Run("status").OK().Stdout, "nterrupted")
	rig.Equal(t, "worktrees", strings.Count(k.Git(k.repo, "worktree", "list"), "\n"), 0)
}

func TestStopKeepsEveryWorktree(t *testing.T) {
	k := newTrack(t)
	k.agent("done", fixesAtLast)
	k.agent("half", "write notes.txt half; hold never", "remove notes.txt; "+fixes)
	k.agent("slow", "hold never")
	k.start("done,half,slow")
	k.await("a result and a size", func(r report) bool { return r.of("done").Rank == 1 && r.of("half").Files == 1 })
	k.Run("race", "delete", "r").Exits(3, "RACE_RUNNING")
	r := k.race(0, "stop", "r")
	rig.Equal(t, "after the stop", r.State+" "+r.Winner+" "+r.order(), "STOPPED done done:DONE half:STOPPED slow:STOPPED")
	rig.Equal(t, "sessions", len(k.Status().Sessions), 0)
	rig.Equal(t, "its file", k.Read(k.file(r.of("half"), "notes.txt")), "half\n")
	rig.Equal(t, "an empty worktree", k.Exists(k.file(r.of("slow"), "price.txt")), true)
	rig.Equal(t, "a second stop", k.race(0, "stop", "r").order(), r.order())

	rig.Equal(t, "after a follow-up", k.race(0, "send", "r", "Go on", "--to", "half", "--wait").Winner, "half")
	rig.Contains(t, k.noted("half.heard"), "Then you were told: Go on")
	k.Run("race", "delete", "r").OK()
	k.Run("race", "show", "r").Exits(2, "RACE_NOT_FOUND")
	rig.Equal(t, "its file afterwards", k.Read(k.file(r.of("half"), "price.txt")), "12\n")
}
