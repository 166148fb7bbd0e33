//go:build unix

package landing

import (
	"path/filepath"
	"syscall"
	"testing"

	"multichat/test/rig"
)

// inHook starts a command, and waits until the commit's hook runs for the nth time.
func (s shop) inHook(n int, args ...string) (*rig.Process, run) {
	s.Script(".git/hooks/pre-commit", "judge")
	p := s.Spawn(args...)
	return p, s.awaitCheck(n)
}

func TestALandingIsListedAndCanBeStoppedInItsCommitsHook(t *testing.T) {
	s := newShop(t)
	session := s.worker("cart")
	s.Write(filepath.Join(session.Workspace, "cart.use"), "price")
	s.closeGate()
	p, hook := s.inHook(1, "land", "1", "--commit", "--detach")
	p.Wait().OK()
	rig.Equal(t, "its step", s.row(session).Landing.Step, "committing its work")
	s.Run("land", "--stop", "1").OK()
	rig.Eventually(t, "the hook to end", func() bool { return !rig.Alive(hook.PID) })
	rig.Equal(t, "its head", s.Git(session.Workspace, "rev-parse", "HEAD"), s.main())
	s.openGate()
	s.land(0, "1", "--commit")
}

func TestTheGitOfAKilledCommitDoesNotOutliveItsDraft(t *testing.T) {
	s := newShop(t)
	session := s.worker("cart")
	s.Write(filepath.Join(session.Workspace, "cart.use"), "price")
	s.closeGate()
	killed, first := s.inHook(1, "land", "1", "--commit")
	killed.Kill()
	next, _ := s.inHook(2, "commit", "1")
	rig.Equal(t, "the first hook is alive", rig.Alive(first.PID), false)
	next.AskToStop()
	next.Wait()
	s.openGate()
	s.land(0, "1", "--commit")
	rig.Equal(t, "what landed", s.Git(s.repo, "log", "--format=", "--name-status", "main^..main"), "A\tcart.use")
}

func TestASlowPostMergeHookComesAfterTheLandingAndIsStoppedWithIt(t *testing.T) {
	s := newShop(t)
	session := s.worker("cart", "cart.use", "price")
	s.Script(".git/hooks/post-merge", "exec "+rig.Quote(judge(t)))
	s.closeGate()
	p := s.Spawn("land", "1", "--keep", "--json", "--check", "git status")
	hook := s.awaitCheck(1)
	rig.Equal(t, "landed", s.row(session).Landing.Landed, true)
	p.AskToStop()
	rig.Equal(t, "its commit", outcome(p.Wait().OK())[0].Commit, s.main())
	rig.Equal(t, "the hook is alive", rig.Alive(hook.PID), false)
}

func TestAFailureShowsOnARowThatLagsBehindItsCommit(t *testing.T) {
	s := newShop(t)
	session := s.Session()
	pid := s.Status().Sessions[0].PID
	rig.Must(t, syscall.Kill(pid, syscall.SIGSTOP))
	defer func() { rig.Must(t, syscall.Kill(pid, syscall.SIGCONT)) }()
	s.Commit(session.Workspace, "cart.use", "missing\n")
	s.land(1, session.ID)
	rig.Equal(t, "its row has the landing", s.row(session).Landing != nil, true)
}
