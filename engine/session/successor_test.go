package session

import (
	"os"
	"testing"

	"multichat/engine/state"
	"multichat/locks"
)

func TestASuccessorHasNotBegunUntilItHoldsItsLock(t *testing.T) {
	const id = "session-0123456789ab"
	s := NewStore(state.Home{State: t.TempDir()}, nil)
	if err := os.MkdirAll(s.Folder(id), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, round := range []string{"first", "second"} {
		hasBegun := s.expectSuccessor(id)
		opened, err := os.OpenFile(s.successorLock(id), os.O_CREATE, 0o600) // the first half of taking a lock
		if err != nil {
			t.Fatal(err)
		}
		opened.Close()
		if hasBegun() {
			t.Errorf("the %s successor counts as begun before it has the lock", round)
		}
		release, err := locks.Take(t.Context(), s.successorLock(id))
		if err != nil {
			t.Fatal(err)
		}
		if !hasBegun() {
			t.Errorf("the %s successor does not count as begun while it has the lock", round)
		}
		release()
	}
}
