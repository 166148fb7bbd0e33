package landing

import (
	"fmt"
	"testing"

	"multichat/test/rig"
)

func TestACheckHasATimeLimit(t *testing.T) {
	s := newShop(t)
	session := s.worker("slow", "cart.use", "price")
	before := s.main()
	s.closeGate()
	rig.Contains(t, s.Run("check", "1", "--timeout", "1").Exits(1).Stdout, "stopped after 1s")
	rig.Equal(t, "its row", s.row(session).Check.State, "FAILED")
	s.Set("checkTimeoutMinutes", 1.0/60)
	l := s.land(1, "1")[0]
	rig.Contains(t, l.Code+l.Error, "LAND_CHECK_FAILED", "stopped after 1s")
	rig.Equal(t, "main", s.main(), before)
	for _, r := range s.runs("began") {
		rig.Equal(t, "the check is alive", rig.Alive(r.PID), false)
	}
	s.isTidy()
}

func TestOneThatIsStoppedLeavesTheOthersToGoOn(t *testing.T) {
	for name, stop := range map[string]func(shop, *rig.Process){
		"by a command": func(s shop, _ *rig.Process) {
			rig.Contains(s.T, s.Run("land", "--stop", "1").OK().Stdout, "out of the queue")
		},
		"by a signal": func(_ shop, p *rig.Process) { p.AskToStop() },
		"by a kill":   func(_ shop, p *rig.Process) { p.Kill() },
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			first, second := s.worker("first", "first.txt", "x"), s.worker("second", "second.txt", "x")
			s.project(map[string]any{"teardown": "judge teardown"})
			s.closeGate()
			p := s.queue(first, "--keep")
			check := s.awaitCheck(1)
			next := s.queue(second, "--keep")
			stop(s, p)
			p.Wait()
			s.awaitCheck(2)
			rig.Equal(t, "its check is alive", rig.Alive(check.PID), false)
			rig.Equal(t, "teardowns", len(s.runs("teardown")), 1)
			rig.Contains(t, "LAND_STOPPED LAND_INTERRUPTED", s.row(first).Landing.Code[:6])
			s.openGate()
			next.Wait().OK()
			rig.Equal(t, "on main", fmt.Sprint(s.Exists("first.txt"), s.Exists("second.txt")), "false true")
			s.Run("land", "--stop", "1").Exits(2, "NOT_LANDING")
			s.land(0, "1", "--keep")
			s.isTidy()
		})
	}
}

func TestTheChoresClearUpAfterAKill(t *testing.T) {
	s := mainShop(t)
	s.Set("maintenanceRefreshSeconds", 0.2)
	session := s.worker("first", "first.txt", "x")
	s.closeGate()
	p := s.queue(session)
	check := s.awaitCheck(1)
	p.Kill()
	rig.Eventually(t, "the check and its workspace to go", func() bool { return !rig.Alive(check.PID) && !s.Exists(check.Dir) })
	rig.Equal(t, "its row", s.row(session).Landing.Code, "LAND_INTERRUPTED")
}

func TestADetachedLandingGoesOnByItself(t *testing.T) {
	s := newShop(t)
	s.worker("first", "first.txt", "x").Exit()
	s.closeGate()
	rig.Equal(t, "state", s.land(0, "first", "--detach")[0].State, "QUEUED")
	s.awaitCheck(1)
	waits := s.Spawn("landings", "--wait", "--json")
	s.openGate()
	rig.Equal(t, "removed", outcome(waits.Wait().OK())[0].Removed, true)
	s.isTidy()
}

func TestASessionThatIsDiscardedMeanwhileDoesNotLand(t *testing.T) {
	s := newShop(t)
	session := s.worker("first", "first.txt", "x")
	before := s.main()
	s.closeGate()
	p := s.queue(session)
	s.awaitCheck(1)
	session.Exit()
	s.Run("discard", session.ID, "--yes").OK()
	s.openGate()
	rig.Equal(t, "code", outcome(p.Wait())[0].Code, "IN_TRASH")
	rig.Equal(t, "main", s.main(), before)
}
