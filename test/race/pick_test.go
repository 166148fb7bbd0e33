package race_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestTheBestOfThreeLands(t *testing.T) {
	k := anyTrack(t)
	k.script("fixer", fixes)
	k.script("breaker", breaks+"; write new.txt its own")
	k.script("cheat", cheats)
	r := k.start("cheat,breaker,fixer", "--wait")
	rig.Equal(t, "the order", r.order(), "fixer:DONE cheat:DONE breaker:DONE")
	rig.Equal(t, "the cheat is marked", r.of("cheat").TouchedTests, true)
	rig.Equal(t, "main before the pick", k.onMain("price.txt"), "10")

	rig.Contains(t, k.Run("race", "pick", "r").OK().Stdout, "which passed the check", "Discarded the others", r.of("breaker").Session)
	rig.Equal(t, "main", k.onMain("price.txt")+k.onMain("tests/price.txt"), "1212")
	rig.Equal(t, "the checkout's changes", k.Git(k.repo, "status", "--porcelain"), "")
	rig.Equal(t, "sessions", len(k.Status().Sessions), 0)
	rig.Equal(t, "afterwards", k.race(0, "show", "r").order(), "fixer:LANDED cheat:DONE breaker:DONE")
	k.Run("race", "pick", "r", "cheat").Exits(1, "RACE_OVER")
	k.Run("restore", r.of("breaker").Session, r.of("cheat").Session).OK()
	rig.Contains(t, k.Run("diff", r.of("breaker").Session).OK().Stdout, "+twelve", "+its\n+own")
	rig.Contains(t, k.Run("diff", r.of("cheat").Session).OK().Stdout, "deleted file")

	var list struct {
		Races []struct{ Name, State, Picked string }
		Tally []struct {
			Who                      string
			Attempts, Passed, Picked int
		}
	}
	k.Run("race", "list", "--json").OK().JSON(&list)
	rig.Equal(t, "the list", fmt.Sprint(list), "{[{r LANDED fixer}] [{fixer 1 1 1} {breaker 1 0 0} {cheat 1 0 0}]}")
}

func TestAPickTakesOnlyWhatWasShown(t *testing.T) {
	k := newTrack(t)
	k.agent("a", fixes)
	k.agent("b", "write price.txt 13 more")
	r := k.start("a,b", "--wait")
	settled := func() {
		rig.Eventually(t, "the race to settle", func() bool { return strings.Contains(k.Run("race", "list").OK().Stdout, "DONE") })
	}
	for _, when := range []string{"live", "closed"} {
		k.Write(k.file(r.of("a"), "price.txt"), "12\n"+when+"\nand unseen\n")
		k.Run("race", "pick", "r", "a").Exits(1, "FILES_CHANGED")
		settled()
		k.Run("race", "pick", "r", "a").Exits(1, "FILES_CHANGED")
		if when == "live" {
			k.Run("race", "pick", "r").Exits(1, "WINNER_CHANGED")
			k.race(0, "show", "r")
			k.Run("close", r.of("a").Session, "--yes").OK()
		}
	}
	rig.Equal(t, "commits made", k.Git(k.repo, "rev-list", "--count", "--all"), "3")
	k.race(0, "show", "r")
	k.Run("race", "pick", "r", "a", "--seen", r.of("a").Tree).Exits(1, "FILES_CHANGED")
	k.race(0, "pick", "r", "a", "--squash", "-m", "Raise it")
	rig.Equal(t, "main", k.onMain("price.txt")+k.Git(k.repo, "log", "-1", "--format=%s"), "12\nclosed\nand unseenRaise it")
}

func TestAPickThatDoesNotLandDiscardsNothing(t *testing.T) {
	k := newTrack(t)
	k.agent("a", fixes, "write price.txt 13")
	k.agent("b", fixesAtLast)
	k.agent("slow", "write notes.txt half; hold never")
	k.start("a,b,slow")
	k.await("two results", func(r report) bool { return r.of("a").Rank*r.of("b").Rank > 0 })
	k.Run("race", "pick", "r", "slow").Exits(3, "no result yet")
	k.Commit(k.repo, "tests/stricter.txt", "13\n")
	r := k.race(1, "pick", "r", "a")
	rig.Equal(t, "after a red landing", r.Landing.Code+" "+r.Picked+" "+r.State, "LAND_CHECK_FAILED  RUNNING")
	rig.Equal(t, "sessions and trash", fmt.Sprint(len(k.Status().Sessions), k.trash()), "3 []")
	rig.Contains(t, k.Run("race", "show", "r").OK().Stdout, "NOT LANDED", "It did not land: the check failed")
	k.race(0, "send", "r", "--failures")
	k.awaitState("a", "DONE")
	rig.Contains(t, k.noted("a.heard"), "could not be landed", "must be 13")

	r = k.race(0, "pick", "r", "a")
	rig.Equal(t, "one that still worked", r.of("slow").State, "STOPPED")
	k.Run("restore", r.of("slow").Session).OK()
	rig.Equal(t, "its file", k.Read(k.file(r.of("slow"), "notes.txt")), "half\n")
}

func TestWithNoTrashTheOthersAreKept(t *testing.T) {
	k := newTrack(t)
	k.Set("trashDays", 0)
	k.script("a", fixes)
	k.script("b", breaks)
	r := k.start("a,b", "--wait")
	rig.Contains(t, k.Run("race", "pick", "r").OK().Stdout, "Kept the worktree of b", "trashDays is 0")
	rig.Equal(t, "its file", k.Read(k.file(r.of("b"), "price.txt")), "twelve\n")
}

func TestAKilledPickIsWholeOrNothing(t *testing.T) {
	k := newTrack(t)
	k.script("a", fixes)
	k.script("b", breaks)
	k.release("go")
	k.start("a,b", "--check", racer(t)+" check go", "--wait")
	rig.Must(t, os.Remove(filepath.Join(k.notes, "go")))
	k.race(0, "pick", "r", "--detach")
	rig.Eventually(t, "the landing's check", func() bool { return strings.Count(k.noted("checks"), "12") == 2 })
	k.Run("race", "pick", "r", "b").Exits(3, "RACE_LANDING")
	k.Run("race", "send", "r", "More").Exits(3, "RACE_LANDING")
	k.KillAll()
	r := k.race(0, "wait", "r")
	rig.Equal(t, "after a kill in the check", fmt.Sprint(r.State, r.Landing.Code, k.trash(), k.onMain("price.txt")), "DONELAND_INTERRUPTED[]10")

	k.release("go")
	k.Script(filepath.Join(k.repo, ".git", "hooks", "post-merge"), `touch "$RACER/moved"; exec sleep 600`)
	k.race(0, "pick", "r", "--detach")
	k.Await(filepath.Join(k.notes, "moved"))
	k.KillAll()
	rig.Equal(t, "after a kill once main had moved", k.race(0, "wait", "r").State, "LANDED")
	rig.Contains(t, fmt.Sprint(k.trash()), r.of("b").Session)
}

func TestAContestantThatIsLandedOrDiscardedByHand(t *testing.T) {
	k := newTrack(t)
	k.script("a", fixes)
	k.script("b", fixesAtLast)
	k.script("c", breaks)
	r := k.start("a,b,c", "--wait")
	k.Run("close", r.of("a").Session, "--yes").OK()
	k.Run("discard", r.of("a").Session, "--yes").OK()
	rig.Equal(t, "without the winner", k.race(0, "wait", "r").order(), "b:DONE c:DONE a:GONE")
	k.Run("race", "pick", "r", "a").Exits(1, "WORKSPACE_MISSING", "restore")
	k.Run("restore", r.of("a").Session).OK()
	rig.Equal(t, "with it back", k.race(0, "wait", "r").Winner, "a")
	k.Run("land", r.of("b").Session, "--commit").OK()
	rig.Equal(t, "after a landing", k.race(0, "wait", "r").order(), "b:LANDED a:DONE c:DONE")
	rig.Equal(t, "sessions that are left", len(k.Status().Sessions), 1)
	k.Run("race", "pick", "r", "a").Exits(1, "RACE_OVER", "multichat land")
	rig.Equal(t, "a pick tidies up", k.race(0, "pick", "r").Picked, "b")
	rig.Equal(t, "in the trash", len(k.trash()), 3)
}

func TestWorkThatIsTakenByHandCountsAsThePickThoughItsSessionStays(t *testing.T) {
	for name, command := range map[string][]string{"land": {"land", "--keep"}, "merge": {"merge"}} {
		t.Run(name, func(t *testing.T) {
			k := newTrack(t)
			k.script("a", fixes)
			k.script("b", fixesAtLast+"; commit")
			b := k.start("a,b", "--wait").of("b")
			k.Run(append(command, b.Session)...).OK()
			r := k.race(0, "wait", "r")
			rig.Equal(t, "the order and the pick", r.order()+" "+r.Picked, "b:LANDED a:DONE b")
			k.Run("race", "pick", "r", "a").Exits(1, "RACE_OVER")
			rig.Contains(t, k.Run("race", "pick", "r").OK().Stdout, "The session is kept")
			rig.Equal(t, "in the trash", strings.Join(k.trash(), " "), r.of("a").Session)
		})
	}
}

func TestALandedContestantIsBackOnceTheBranchLacksItsWork(t *testing.T) {
	k := newTrack(t)
	k.script("a", fixes+"; commit")
	k.script("b", fixesAtLast)
	a := k.start("a,b", "--wait").of("a")
	k.Run("merge", a.Session).OK()
	k.Run("race", "send", "r", "More", "--to", "a").Exits(1, "RACE_OVER")
	k.Git(k.repo, "reset", "--hard", "HEAD~1")
	rig.Equal(t, "with the merge undone", k.race(0, "wait", "r").order(), "a:DONE b:DONE")

	k.Run("land", a.Session, "--keep").OK()
	k.Write(k.file(a, "more.txt"), "more\n")
	k.Run("race", "pick", "r").Exits(1, "FILES_CHANGED")
	rig.Equal(t, "in the trash", len(k.trash()), 0)
	k.race(0, "wait", "r")
	k.race(0, "pick", "r", "a")
	rig.Equal(t, "its later file", k.onMain("more.txt"), "more")
}

func TestAMergeAtWorkCountsAsThePickIfNoMoreWorkFollows(t *testing.T) {
	for name, c := range map[string]struct{ then, want string }{"no more": {"", "a:LANDED a"}, "more": {"; write more.txt more", "a:DONE "}} {
		t.Run(name, func(t *testing.T) {
			k := newTrack(t)
			k.script("a", fixes+"; commit; hold merged"+c.then)
			a := k.start("a").of("a")
			rig.Eventually(t, "its commit", func() bool { return k.Git(k.file(a, ""), "log", "-1", "--format=%s") == "Its own commit" })
			k.Run("merge", a.Session).OK()
			r := k.race(0, "show", "r")
			rig.Equal(t, "the race and its contestant", r.State+" "+r.order(), "RUNNING a:WORKING")
			k.release("merged")
			r = k.race(0, "wait", "r")
			rig.Equal(t, "the contestant and the pick", r.order()+" "+r.Picked, c.want)
			if c.then != "" {
				rig.Contains(t, k.Run("race", "show", "r").OK().Stdout, "a was merged earlier")
				rig.Must(t, os.Remove(k.file(a, "more.txt")))
				rig.Eventually(t, "it to count once it has no more", func() bool { return k.race(0, "wait", "r").Picked == "a" })
			}
		})
	}
}

func TestAMergedContestantThatOnlyTalksStaysThePick(t *testing.T) {
	k := newTrack(t)
	k.agent("a", fixes+"; commit", "hold talked")
	a := k.start("a", "--wait").of("a")
	k.Run("merge", a.Session).OK()
	k.Run("send", a.Session, "Explain").OK()
	rig.Eventually(t, "it to be back at work", func() bool { return k.race(0, "show", "r").order() == "a:WORKING" })
	k.release("talked")
	rig.Equal(t, "the pick", k.race(0, "wait", "r").Picked, "a")
}

func TestAContestantThatHasLostItsFolderIsGone(t *testing.T) {
	k := newTrack(t)
	k.agent("a", fixes)
	k.script("b", fixesAtLast)
	k.script("twin", fixesAtLast)
	k.script("busy", "hold for-ever")
	r := k.start("a,b,twin,busy")
	k.awaitHeard("busy")
	rig.Must(t, os.RemoveAll(k.file(r.of("busy"), "")))
	rig.Equal(t, "with one deleted at work", k.race(0, "wait", "r").of("busy").State, "GONE")
	rig.Equal(t, "its slot", k.race(0, "show", "r").of("busy").Slot, 0)
	k.Run("race", "send", "r", "--failures").Exits(2, "NO_FAILURE")

	folder := k.file(r.of("twin"), "")
	rig.Must(t, os.Rename(folder, k.Path("elsewhere")))
	rig.Equal(t, "with no agreement left", k.race(0, "wait", "r").order(), "a:DONE b:DONE twin:GONE busy:GONE")
	rig.Must(t, os.Rename(k.Path("elsewhere"), folder))
	rig.Equal(t, "who agrees once it is back", strings.Join(k.race(0, "wait", "r").of("b").AgreesWith, " "), "twin")

	rig.Must(t, os.Rename(folder, k.Path("elsewhere")))
	rig.Contains(t, k.Run("race", "pick", "r", "a").OK().Stdout, "Kept the worktree of twin", "may only have been moved")
	rig.Equal(t, "the price", k.onMain("price.txt"), "12")
	rig.Must(t, os.Rename(k.Path("elsewhere"), folder))
	rig.Equal(t, "its work, in a worktree still", k.Git(folder, "diff", "--name-only"), "price.txt")
}

func TestADamagedRaceHidesNoOther(t *testing.T) {
	k := newTrack(t)
	k.script("a", fixes)
	k.start("a", "--wait")
	k.Write(filepath.Join(k.Home, "state", "races", "race-000000000000", "race.json"), "{")
	k.Write(filepath.Join(k.Home, "state", "races", "due", "race-000000000000"), "")
	rig.Contains(t, k.Run("race", "list").Exits(0, "is damaged").Stdout, "a wins")
	rig.Eventually(t, "it to need no runner", func() bool { return !k.Exists(filepath.Join(k.Home, "state", "races", "due", "race-000000000000")) })
}
