package landing

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"multichat/test/rig"
)

func (s shop) awaitState(session *rig.Session, state string) {
	s.T.Helper()
	rig.Eventually(s.T, "the check to be "+state, func() bool {
		check := s.row(session).Check
		return check != nil && check.State == state
	})
}

func TestTheRowShowsACheckUntilTheFilesChange(t *testing.T) {
	s := mainShop(t)
	session := s.worker("cart")
	rig.Equal(t, "before any check", s.row(session).Check, nil)
	file := s.Write(filepath.Join(session.Workspace, "cart.use"), "cost")
	rig.Contains(t, s.Run("check", "1").Exits(1).Stdout, "undefined: cost", "exit 4")
	check := s.row(session).Check
	rig.Equal(t, "the row", check.State+" "+check.Commit, "FAILED "+s.main())
	rig.Contains(t, s.Read(check.Log), "undefined: cost")
	rig.Equal(t, "its port", s.runs("began")[0].variable("PORT"), strconv.Itoa(session.Port))

	s.Write(file, "price")
	s.awaitState(session, "STALE")
	rig.Contains(t, s.Run("check", "cart").OK().Stdout, "all is defined", "The check passed.")
	rig.Equal(t, "at once", s.row(session).Check.State, "PASSED")
	s.Write(file, "price price")
	s.awaitState(session, "STALE")
	s.Write(file, "price")
	s.awaitState(session, "PASSED")
	s.Run("commit", "1").OK()
	rig.Equal(t, "after a commit of the same files", s.row(session).Check.State, "PASSED")
}

func TestAnEditDuringACheckMakesItStaleAndItsOwnOutputDoesNot(t *testing.T) {
	s := newShop(t)
	session := s.worker("cart", "cart.use", "price")
	for range 2 {
		rig.Contains(t, s.Run("check", "1", "--check", "judge report").OK().Stdout, "report.out")
		rig.Equal(t, "after its own output", s.row(session).Check.State, "PASSED")
	}
	s.closeGate()
	p := s.Spawn("check", "1")
	s.awaitCheck(1)
	rig.Equal(t, "meanwhile", s.row(session).Check.State, "RUNNING")
	s.Write(filepath.Join(session.Workspace, "cart.use"), "missing")
	s.openGate()
	rig.Contains(t, p.Wait().OK().Stdout, "have changed")
	rig.Equal(t, "after an edit", s.row(session).Check.State, "STALE")
}

func TestACheckIsJoinedReplacedAndStopped(t *testing.T) {
	s := newShop(t)
	session := s.worker("cart", "cart.use", "price")
	s.Run("check", "1").OK()
	s.closeGate()
	rig.Contains(t, s.Run("check", "1", "--detach").OK().Stdout, "is running")
	first := s.awaitCheck(2)
	s.Run("check", "1", "--detach").OK()
	rig.Equal(t, "the same files' check is alive", rig.Alive(first.PID), true)
	s.Write(filepath.Join(session.Workspace, "cart.use"), "price price")
	p := s.Spawn("check", "1")
	second := s.awaitCheck(3)
	rig.Equal(t, "the older files' check is alive", rig.Alive(first.PID), false)
	s.Run("check", "1", "--stop").OK()
	p.Wait().Exits(1, "CHECK_STOPPED")
	rig.Equal(t, "a stopped check is alive", rig.Alive(second.PID), false)
	s.awaitState(session, "STALE")
	s.Run("check", "1", "--stop").Exits(2, "NOT_CHECKING")

	p = s.Spawn("check", "1")
	third := s.awaitCheck(4)
	p.AskToStop()
	p.Wait()
	rig.Equal(t, "an interrupted check is alive", rig.Alive(third.PID), false)
}

func TestAFinishedSessionIsCheckedInABorrowedSlot(t *testing.T) {
	s := newShop(t)
	session := s.worker("cart", "cart.use", "missing")
	s.closeGate()
	s.Run("check", "1", "--detach").OK()
	check := s.awaitCheck(1)
	s.Run("close", "1", "--yes").OK()
	rig.Equal(t, "its check is alive", rig.Alive(check.PID), false)
	s.openGate()
	for range 2 {
		rig.Contains(t, s.Run("check", "cart").Exits(1).Stdout, "undefined: missing")
		rig.Equal(t, "sessions", len(s.Status().Sessions), 0)
	}
	rig.Equal(t, "once it is resumed", s.row(s.Session("--resume", session.ID)).Check.State, "FAILED")
}

func TestACheckWhoseSessionEndsHasNotPassed(t *testing.T) {
	for name, end := range map[string]func(shop, *rig.Session){
		"closed": func(s shop, _ *rig.Session) { s.Run("close", "1", "--yes").OK() },
		"killed": func(_ shop, session *rig.Session) { session.Kill() },
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			session := s.worker("cart")
			s.closeGate()
			p := s.Spawn("check", "1")
			s.awaitCheck(1)
			end(s, session)
			p.Wait().Exits(1, "CHECK_STOPPED")
			s.AwaitSessions(0)
		})
	}
}

func TestACheckWaitsForItsLocks(t *testing.T) {
	s := newShop(t)
	s.Set("resourceRules", []map[string]string{{"name": "database", "pattern": "^judge$"}})
	first, second := s.worker("first"), s.worker("second", "second.txt", "x")
	s.closeGate()
	holder := s.Spawn("check", first.ID)
	s.awaitCheck(1)
	p := s.queue(second)
	rig.Eventually(t, "the landing to wait", func() bool { return strings.Contains(s.row(second).Landing.Step, "waiting for database") })
	rig.Equal(t, "checks", len(s.runs("began")), 1)
	s.openGate()
	holder.Wait().OK()
	p.Wait().OK()
}

func TestACheckOfSeveralLinesEndsAtTheFirstThatFails(t *testing.T) {
	s := newShop(t)
	s.worker("cart", "cart.use", "missing")
	s.project(map[string]any{"check": "git status\r\n\r\njudge\r\njudge after\r\n"})
	rig.Contains(t, s.Run("check", "1").Exits(1).Stdout, "it ended at: judge")
	rig.Equal(t, "code", s.land(1, "1")[0].Code, "LAND_CHECK_FAILED")
	rig.Equal(t, "later lines", len(s.runs("after")), 0)
	s.Commit(s.repo, "more.def", "missing")
	s.land(0, "1")
	rig.Equal(t, "later lines, once it passes", len(s.runs("after")), 1)
}

func TestADaemonThatACheckLeftOnThePortIsStopped(t *testing.T) {
	s := newShop(t)
	session := s.worker("cart")
	daemon := rig.Need(t, "setsid") + " " + rig.DevServer(t) + " >/dev/null 2>&1 &\njudge"
	s.closeGate()
	p := s.Spawn("check", "1", "--check", daemon)
	rig.Eventually(t, "the daemon", func() bool { return rig.Listening(session.Port) })
	s.openGate()
	p.Wait().OK()
	rig.Equal(t, "it listens", rig.Listening(session.Port), false)
}

func TestNoCheckAndBlankChecksAreRefused(t *testing.T) {
	s := newShop(t)
	s.worker("cart", "cart.use", "missing")
	for _, command := range []string{"check", "land"} {
		s.Run(command, "1", "--check", "").Exits(2, "USAGE")
		s.Run(command, "1", "--check", " ").Exits(2, "USAGE")
		s.Run(command, "1", "--timeout", "-1").Exits(2, "USAGE")
	}
	s.project(map[string]any{"check": ""})
	s.Run("check", "1").Exits(2, "NO_CHECK", "multichat project set")
}
