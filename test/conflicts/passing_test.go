//go:build unix

package conflicts

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"multichat/test/rig"
)

// dawdle has the next Git that reads a worktree's page.txt wait in a filter, as it may in git-crypt's or Git LFS's.
func (s shop) dawdle(workspace string, seconds int) (await func()) {
	mark := s.Path("dawdling")
	s.Write(filepath.Join(s.repo, ".git/info/attributes"), "page.txt filter=slow\n")
	s.Git(s.repo, "config", "filter.slow.clean", fmt.Sprintf(`if [ . -ef '%s' ] && mkdir '%s'; then sleep %d; fi; cat`, workspace, mark, seconds))
	rig.Must(s.T, os.Chtimes(filepath.Join(workspace, "page.txt"), time.Time{}, time.Now().Add(-time.Hour)))
	return func() {
		rig.Eventually(s.T, "Git in the filter", func() bool {
			_, err := os.Stat(mark)
			return err == nil
		})
	}
}

func (s shop) verdict(id string) string {
	var items []struct{ Verdict, Code string }
	s.Run("cleanup", "--json", id).OK().JSON(&items)
	return items[0].Verdict + " " + items[0].Code
}

func TestALookAtAFinishedSessionIsNoUseOfIt(t *testing.T) {
	s := newShop(t)
	finished := s.start()
	finished.Exit().OK()
	await := s.dawdle(finished.Workspace, 5)
	s.edit(s.start().Workspace, 1, "live")
	await()
	rig.Equal(t, "the verdict", s.verdict(finished.ID), "SAFE NO_OWN_COMMITS")
}

func TestAPassingGitsFilterIsNoUseOfIt(t *testing.T) {
	s := newShop(t)
	finished := s.start()
	finished.Exit().OK()
	await := s.dawdle(finished.Workspace, 1)
	status := s.Launch(s.In(finished.Workspace).Program("git", "--no-optional-locks", "status"))
	await()
	rig.Equal(t, "the verdict", s.verdict(finished.ID), "SAFE NO_OWN_COMMITS")
	status.Wait().OK()
}
