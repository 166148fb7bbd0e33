package projects

import (
	"fmt"
	"path/filepath"
	"testing"

	"multichat/test/rig"
)

// A store is a world with one project, and no automatic cleanup.
type store struct {
	*rig.World
	repo string
}

func newStore(t *testing.T) store {
	t.Parallel()
	w := rig.New(t)
	w.Set("autoCleanSafeWorktrees", false)
	return store{w.WithCmd(), w.Repo("my shop")}
}

func (s store) at(name string) string { return filepath.Join(s.repo, name) }

func (s store) commitAll(dir string) {
	s.T.Helper()
	s.Git(dir, "add", "--all")
	s.Git(dir, "commit", "-qm", "Change")
}

// finished is a session that has ended, for a test to work in from outside.
func (s store) finished(args ...string) rig.Header {
	s.T.Helper()
	return rig.ParseHeader(s.Feed("", append([]string{"session", "--project", s.repo}, args...)...).OK().Stdout)
}

func (s store) verdict(id string) string {
	s.T.Helper()
	var items []struct{ Code string }
	s.Run("cleanup", "--json", id).OK().JSON(&items)
	return items[0].Code
}

// onlyCopies removes a SAFE worktree whose time in the trash is up at once, and names what keeps it there.
func (s store) onlyCopies(id string) string {
	s.T.Helper()
	s.Set("trashDays", 0)
	var items []struct {
		Reason  string
		Removed bool
	}
	if s.Run("cleanup", "--apply", "--json", id).OK().JSON(&items); !items[0].Removed {
		s.T.Fatalf("it was kept: %s", items[0].Reason)
	}
	var entries []struct {
		Session, Problem string
		OnlyCopies       []string
	}
	s.Run("trash", "list", "--json").OK().JSON(&entries)
	for _, e := range entries {
		if e.Session == id {
			return fmt.Sprint(e.OnlyCopies, e.Problem)
		}
	}
	return ""
}
