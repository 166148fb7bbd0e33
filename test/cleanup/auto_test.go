package cleanup_test

import (
	"encoding/json"
	"path/filepath"
	"testing"
	"time"

	"multichat/test/rig"
)

// age makes a session's end, and its restore if it had one, longer ago.
func (w work) age(by time.Duration) {
	var record map[string]any
	rig.Must(w.T, json.Unmarshal([]byte(w.Read(w.record())), &record))
	record["end"].(map[string]any)["at"] = time.Now().Add(-by)
	if record["restored"] != nil {
		record["restored"] = time.Now().Add(-by)
	}
	text, err := json.Marshal(record)
	rig.Must(w.T, err)
	w.Write(w.record(), string(text))
}

func TestAutomaticCleanupRunsBesideASessionWithNoDashboard(t *testing.T) {
	s := newShop(t)
	w := s.finished()
	w.commit("a", "a")
	s.Set("autoCleanSafeWorktrees", true)
	s.Set("cleanupScanSeconds", 0.1)
	other := s.Session("--project", s.repo)
	s.Await(filepath.Join(filepath.Dir(w.record()), "cleanup.json"))
	rig.Equal(t, "the unmerged worktree exists", s.Exists(w.Workspace), true)
	s.Git(s.repo, "merge", "-q", w.Branch)
	rig.Eventually(t, "the merged worktree to go", w.inTrash)

	w.ageEntry(15 * day)
	rig.Eventually(t, "the trash to expire", func() bool { return s.Git(s.repo, "for-each-ref", "refs/multichat") == "" && !w.inTrash() })
	rig.Equal(t, "the live worktree exists", s.Exists(other.Workspace), true)
	other.Exit().OK()
}

func TestAutomaticCleanupWaitsADayWhereSomeoneMayComeBack(t *testing.T) {
	s := newShop(t)
	s.Commit(s.repo, ".worktreeinclude", ".env\n")
	s.Write(filepath.Join(s.repo, ".env"), "TOKEN=1\n")
	included, edited, built, restored, dirty, fresh := s.finished(), s.finished(), s.finished(), s.finished(), s.finished(), s.finished()
	rig.Equal(t, "the copy", s.Read(included.at(".env")), "TOKEN=1\n")
	edited.write(".env", "TOKEN=2\n")
	built.write("build/deep/local.db", "rows")
	dirty.write("a", "a")
	restored.removed("NO_OWN_COMMITS")
	restored.restore()
	victim := s.Session("--project", s.repo)
	victim.Kill()
	killed := work{s, victim.Header}
	s.AwaitSessions(0)

	waiting := map[string]work{"edited": edited, "built": built, "restored": restored, "killed": killed}
	chores := func(age time.Duration) {
		for _, w := range []work{included, edited, built, restored, dirty, killed} {
			w.age(age)
		}
		s.Run("chores").OK()
	}
	s.Set("cleanupScanSeconds", 3600)
	chores(23 * time.Hour)
	rig.Equal(t, "entries while it is switched off", len(s.trash()), 0)
	s.Set("autoCleanSafeWorktrees", true)
	chores(23 * time.Hour)
	rig.Equal(t, "the one with an untouched copy is in the trash", included.inTrash(), true)
	for name, w := range waiting {
		rig.Equal(t, name+" exists after 23 hours", s.Exists(w.Workspace), true)
	}
	chores(25 * time.Hour)
	for name, w := range waiting {
		rig.Equal(t, name+" is in the trash after 25 hours", w.inTrash(), true)
	}
	rig.Equal(t, "the dirty and the fresh one exist", s.Exists(dirty.Workspace) && s.Exists(fresh.Workspace), true)
}

func TestAKeptWorktreeIsNotLookedAtAgainUntilARefMoves(t *testing.T) {
	w := newShop(t).finished()
	w.commit("a", "a")
	w.age(2 * time.Hour)
	w.Set("cleanupScanSeconds", 3600)
	w.Set("autoCleanSafeWorktrees", true)
	w.Run("chores").OK()
	w.Run("chores").OK() // the first look learns which refs matter
	w.With("GIT_TRACE=" + w.Path("trace")).Run("chores").OK()
	rig.Equal(t, "git ran", w.Exists("trace"), false)
	w.Git(w.repo, "merge", "-q", w.Branch)
	w.With("GIT_TRACE=" + w.Path("trace")).Run("chores").OK()
	rig.Equal(t, "git ran, and it is in the trash", w.Exists("trace") && w.inTrash(), true)
}
