// On Windows a session links to the running test, which then cannot be deleted.
//go:build unix

package session

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"multichat/engine/config"
	"multichat/engine/state"
	"multichat/engine/workspace"
)

// The lender counts a slot as taken while it is on loan, and after that only if the guest lists it.
func TestALoanLastsUntilItsSessionIsListed(t *testing.T) {
	dir := t.TempDir()
	home := state.Home{Dir: dir, State: filepath.Join(dir, "state"), Workspaces: filepath.Join(dir, "workspaces"), Claims: filepath.Join(dir, "claims")}
	defaults, err := os.ReadFile("../../config.json")
	if err = errors.Join(err, home.Open()); err != nil {
		t.Fatal(err)
	}
	s := NewStore(home, config.NewFile(home, defaults))
	var listed []int
	s.Sharing.Borrow = func(context.Context, ID) (Slot, int, func(), error) {
		return 3, 1, func() {
			views, _ := s.Views(t.Context())
			listed = append(listed, len(views))
		}, nil
	}
	request := Request{Workspace: workspace.Request{Project: t.TempDir(), InPlace: true}}
	for range 2 { // a new session, and its resumption
		owner, err := s.Start(t.Context(), request)
		if err != nil {
			t.Fatal(err)
		}
		request = Request{Resume: owner.Record().ID}
		if err := owner.Finish(Exited, 0); err != nil {
			t.Fatal(err)
		}
	}
	if !slices.Equal(listed, []int{1, 1}) {
		t.Errorf("as each loan ended, the table had %v sessions", listed)
	}
}
