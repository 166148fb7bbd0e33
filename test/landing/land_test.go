package landing

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestALandingChecksTheMergeAndPutsTheSessionAway(t *testing.T) {
	s := newShop(t)
	for _, name := range []string{"tax", "total"} {
		session := s.worker("add "+name, name+".def", name)
		s.Commit(s.repo, "notes-"+name+".txt", "the user's")
		l := s.land(0, "1")[0]
		passed := s.runs("passed")
		checked := passed[len(passed)-1]
		rig.Equal(t, "the outcome", l, landing{
			Session: session.ID, State: "LANDED", Commit: s.main(), Log: l.Log, Landed: true, Changed: true, Checked: true, Removed: true,
		})
		rig.Equal(t, "the commit that was checked", checked.Commit, s.main())
		rig.Contains(t, strings.Join(checked.Files, " "), name+".def", "notes-"+name+".txt")
		rig.Contains(t, s.Read(l.Log), "all is defined")
		rig.Equal(t, "the user's file", s.Read(name+".def"), name)
		rig.Equal(t, "sessions", len(s.Status().Sessions), 0)
		rig.Contains(t, s.Run("trash", "list").OK().Stdout, "add "+name)
		s.isTidy()
	}
	rig.Equal(t, "the second check's folder", s.runs("began")[1].Dir, s.runs("began")[0].Dir)
}

// This is the least that a landing takes, for Wine, where each start of Git is slow.
func TestARedMergeStaysOutAndAGreenOneLands(t *testing.T) {
	s := mainShop(t)
	s.worker("call", "cart.use", "cost\n")
	rig.Equal(t, "code", s.land(1, "1", "--keep")[0].Code, "LAND_CHECK_FAILED")
	s.Commit(s.repo, "names.def", "cost\n")
	landed := s.land(0, "1", "--keep")[0]
	rig.Equal(t, "main", s.main(), landed.Commit)
	rig.Equal(t, "the commit that passed", s.runs("passed")[0].Commit, landed.Commit)
	s.isTidy()
}

func TestTwoThatPassAloneDoNotBreakMainTogether(t *testing.T) {
	s := newShop(t)
	renames, calls := s.worker("rename", "names.def", "cost\n"), s.worker("call", "cart.use", "price\n")
	s.Run("check", "1").OK()
	s.Run("check", "2").OK()
	head := s.Git(calls.Workspace, "rev-parse", "HEAD")
	result := s.Run("land", "1", "2", "--json").Exits(1, "LAND_CHECK_FAILED", "exit 4", "| undefined: price", "fresh checkout", "multichat sync")
	all := outcome(result)
	rig.Equal(t, "the first", all[0].Session+" "+all[0].Commit, renames.ID+" "+s.main())
	rig.Equal(t, "the second", fmt.Sprint(all[1].Landed, all[1].Code, all[1].Commit), "falseLAND_CHECK_FAILED")
	rig.Contains(t, s.Read(all[1].Log), "undefined: price")
	rig.Equal(t, "its head", s.Git(calls.Workspace, "rev-parse", "HEAD"), head)
	rig.Equal(t, "its row", s.row(calls).Landing.Code, "LAND_CHECK_FAILED")

	s.Write(filepath.Join(calls.Workspace, "cart.use"), "cost\n")
	rig.Equal(t, "uncommitted", s.land(1, "2")[0].Code, "DIRTY")
	rig.Contains(t, s.Run("land", "2", "--commit", "--squash", "-m", "Call it cost").OK().Stdout, "Landed", "passed the check", "in the trash")
	rig.Equal(t, "the squash", s.Git(s.repo, "log", "-1", "--format=%s %p", "main"), "Call it cost "+all[0].Commit[:7])
	s.isTidy()
}

func TestSeveralAreCheckedTogetherAndSplitOnlyOnAFailure(t *testing.T) {
	for _, c := range []struct{ bad, checks int }{{-1, 1}, {0, 4}, {3, 4}} {
		t.Run(strconv.Itoa(c.bad), func(t *testing.T) {
			s := newShop(t)
			var slots []string
			for i := range 4 {
				word := map[bool]string{true: "missing", false: "price"}[i == c.bad]
				slots = append(slots, strconv.Itoa(s.worker("part", fmt.Sprintf("%d.use", i), word).Slot))
			}
			for i, l := range s.land(min(c.bad+1, 1), append(slots, "--keep")...) {
				rig.Equal(t, fmt.Sprint("landed ", i), l.Landed, i != c.bad)
				rig.Equal(t, "on main", s.Exists(fmt.Sprintf("%d.use", i)), i != c.bad)
			}
			if ran := len(s.runs("began")); ran > c.checks {
				t.Errorf("%d checks ran, and %d are enough", ran, c.checks)
			}
			rig.Equal(t, "sessions", len(s.Status().Sessions), 4)
		})
	}
}

func TestAConflictWithOneThatFailsIsNoReasonToRefuse(t *testing.T) {
	s := newShop(t)
	s.worker("bad", "cart.use", "missing\n")
	s.worker("good", "cart.use", "price\n")
	late := s.worker("late", "cart.use", "price price\n")
	s.worker("apart", "other.txt", "x")
	var codes []string
	for _, l := range s.land(1, "1", "2", "3", "4") {
		codes = append(codes, l.Code)
	}
	rig.Equal(t, "codes", strings.Join(codes, ","), "LAND_CHECK_FAILED,,MERGE_CONFLICT,")
	rig.Contains(t, s.Read(s.row(late).Landing.Log), "conflicts with main", "cart.use")
	rig.Equal(t, "its files", s.Git(late.Workspace, "status", "--porcelain"), "")
}

func TestAMergeTakesTheMarkOfAFailedLandingAway(t *testing.T) {
	s := newShop(t)
	bad := s.worker("bad", "cart.use", "missing\n")
	s.land(1, bad.ID)
	rig.Equal(t, "its row", s.row(bad).Landing.Code, "LAND_CHECK_FAILED")
	s.Run("merge", bad.ID).OK()
	rig.Equal(t, "its landing", s.row(bad).Landing, nil)
}

func TestOtherProcessesQueueInOrderAndShareACheck(t *testing.T) {
	s := newShop(t)
	var sessions []*rig.Session
	for _, name := range []string{"first", "second", "third"} {
		sessions = append(sessions, s.worker(name, name+".txt", name))
	}
	s.closeGate()
	waiting := []*rig.Process{s.queue(sessions[0])}
	s.awaitCheck(1)
	waiting = append(waiting, s.queue(sessions[2]), s.queue(sessions[1]))
	rig.Equal(t, "a second time", s.land(1, "2")[0].Code, "LAND_QUEUED")
	listed := outcome(s.Run("landings", "--json").OK())
	rig.Equal(t, "the queue", fmt.Sprint(listed[0].State, listed[1].Session, listed[2].State), "CHECKING"+sessions[2].ID+"QUEUED")
	s.openGate()
	for _, p := range waiting {
		rig.Equal(t, "removed", outcome(p.Wait().OK())[0].Removed, true)
	}
	rig.Equal(t, "checks", len(s.runs("began")), 2)
	rig.Equal(t, "main", s.Git(s.repo, "log", "-3", "--first-parent", "--format=%s"), "Merge: second\nMerge: third\nMerge: first")
	s.isTidy()
}

func TestItChecksAgainIfTheBranchMoved(t *testing.T) {
	for name, c := range map[string]struct {
		use, defined, code string
	}{"the user breaks it": {"price", "cost", "LAND_CHECK_FAILED"}, "the user mends it": {"cost", "price cost", ""}} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			session := s.worker("call", "cart.use", c.use)
			s.closeGate()
			p := s.queue(session)
			s.awaitCheck(1)
			users := s.Commit(s.repo, "names.def", c.defined)
			s.openGate()
			rig.Equal(t, "code", outcome(p.Wait())[0].Code, c.code)
			rig.Equal(t, "checks", len(s.runs("began")), 2)
			rig.Equal(t, "the user's commit", s.Git(s.repo, "rev-parse", map[bool]string{true: "main^", false: "main"}[c.code == ""]), users)
		})
	}
}

func TestWithNoCheckItSaysSo(t *testing.T) {
	s := newShop(t)
	s.project(map[string]any{"check": "", "setup": "judge setup"})
	session := s.worker("call", "cart.use", "missing")
	session.Do("git clean -fq")
	rig.Contains(t, s.Run("land", "1", "--keep").OK().Stdout, "Nothing was checked", "is kept")
	rig.Contains(t, s.Run("land", "1").OK().Stdout, "Nothing to land", "in the trash")
	s.Run("land", "call").Exits(1, "IN_TRASH")
	rig.Equal(t, "setups", len(s.runs("setup")), 1)
}

func TestTheWorkspaceIsPreparedAfreshAndTakesNoSlot(t *testing.T) {
	s := newShop(t)
	s.Commit(s.repo, ".gitignore", ".env\n*.out\n")
	s.Commit(s.repo, ".worktreeinclude", ".env\n")
	s.Write(".env", "KEY=1")
	s.Set("maxSlots", 2)
	bad, good := s.worker("bad", "a.use", "missing"), s.worker("good", "b.use", "price")
	s.project(map[string]any{"setup": "judge setup", "teardown": "judge teardown", "ports": []string{"api"}})
	s.land(1, "1", "2", "--keep")
	var events []string
	for _, r := range s.runs("setup", "began", "teardown") {
		events = append(events, r.Event)
		rig.Equal(t, "the setup's output at "+r.Event, slices.Contains(r.Files, "setup.out"), r.Event != "setup")
		rig.Equal(t, "the included file", slices.Contains(r.Files, ".env"), true)
		ports := []string{r.variable("PORT"), r.variable("PORT_API"), strconv.Itoa(bad.Port), strconv.Itoa(good.Port), ""}
		rig.Equal(t, "different ports", len(slices.Compact(slices.Sorted(slices.Values(ports)))), len(ports))
	}
	rig.Equal(t, "steps", strings.Join(events, " ")+" ", strings.Repeat("setup began teardown ", 3))
	rig.Equal(t, "history", strings.TrimSpace(s.Run("history", "--json").OK().Stdout), "[]")

	s.project(map[string]any{"setup": "git nonsense"})
	checks := len(s.runs("began"))
	rig.Equal(t, "a failed setup", s.land(1, "1")[0].Code, "LAND_SETUP_FAILED")
	rig.Equal(t, "checks after it", len(s.runs("began")), checks)
	s.isTidy()
}

func TestASetupCanAskForAPortAsInASession(t *testing.T) {
	s := newShop(t)
	session := s.worker("cart", "cart.use", "price")
	s.project(map[string]any{"setup": "multichat port db"})
	s.closeGate()
	p := s.queue(session)
	check := s.awaitCheck(1)
	if port := strings.TrimSpace(s.Run("port", "db", "--session", "1").OK().Stdout); check.variable("PORT_DB") == "" || port == check.variable("PORT_DB") || port == check.variable("PORT") {
		t.Errorf("the session got %s, and the check has %s and %s", port, check.variable("PORT"), check.variable("PORT_DB"))
	}
	s.openGate()
	p.Wait().OK()
	claims, _ := filepath.Glob(filepath.Join(s.Claims(), "ports", "*_33_*"))
	rig.Equal(t, "the check's claims on ports", fmt.Sprint(claims), "[]")
}

func TestASessionThatWentOnIsKept(t *testing.T) {
	for why, goOn := range map[string]func(shop, *rig.Session){
		"uncommitted": func(s shop, session *rig.Session) { s.Write(filepath.Join(session.Workspace, "later.txt"), "x") },
		"main":        func(s shop, session *rig.Session) { s.Commit(session.Workspace, "later.txt", "x") },
		"it runs":     func(s shop, session *rig.Session) { s.Run("exec", session.ID, "--detach", "--", devServer(s.T)).OK() },
	} {
		t.Run(why, func(t *testing.T) {
			s := newShop(t)
			first, session := s.worker("first", "first.txt", "x"), s.worker("goes on", "cart.use", "price")
			s.closeGate()
			ahead := s.queue(first, "--keep")
			s.awaitCheck(1)
			p := s.queue(session)
			goOn(s, session)
			s.openGate()
			ahead.Wait().OK()
			l := outcome(p.Wait().OK())[0]
			rig.Contains(t, l.Kept, why)
			rig.Equal(t, "landed, removed, live", fmt.Sprint(l.Landed, l.Removed, session.Running()), "true false true")
			rig.Equal(t, "what came later is on main", s.Exists("later.txt"), false)
		})
	}
}

func TestFilesOfTheUsersHoldUpOnlyTheirSession(t *testing.T) {
	s := newShop(t)
	s.worker("before", "mine.txt", "theirs")
	during := s.worker("during", "late.txt", "theirs")
	s.worker("apart", "other.txt", "x")
	s.Write("mine.txt", "mine")
	s.closeGate()
	p := s.Spawn("land", "--json", "1", "2", "3")
	rig.Omits(t, strings.Join(s.awaitCheck(1).Files, " "), "mine.txt")
	s.Write("late.txt", "mine")
	s.openGate()
	all := outcome(p.Wait())
	rig.Equal(t, "codes", all[0].Code+" "+all[1].Code+" "+all[2].State, "LOCAL_FILES_IN_THE_WAY LOCAL_FILES_IN_THE_WAY LANDED")
	rig.Equal(t, "the user's files", s.Read("mine.txt")+s.Read("late.txt"), "minemine")
	rig.Must(t, os.Remove(s.Path("late.txt")))
	s.land(0, during.ID)
}

func TestAWorkingAgentIsRefused(t *testing.T) {
	s := newShop(t)
	rig.SkipIfRunFromLinux(t)
	s.Set("agents", []map[string]any{{"name": "own", "command": []string{own(t)}}})
	var agent rig.Row
	s.Run("session", "--detach", "--json", "--agent", "own", "--prompt", "hold").OK().JSON(&agent)
	s.Await(filepath.Join(agent.Workspace, "heard.txt"))
	before := s.Git(agent.Workspace, "rev-parse", "HEAD")
	s.Run("send", "1", "more").OK()
	rig.Equal(t, "code", s.land(1, "1", "--commit")[0].Code, "AGENT_WORKING")
	rig.Equal(t, "its head", s.Git(agent.Workspace, "rev-parse", "HEAD"), before)
	s.Write(filepath.Join(agent.Workspace, "go"), "")
	s.Run("wait", "1").OK()
	rig.Equal(t, "removed", s.land(0, "1", "--commit")[0].Removed, true)
}

var (
	own       = rig.Program("", "./test/team/testdata/own", "own")
	devServer = rig.Program("", "./test/rig/devserver", "devserver")
)
