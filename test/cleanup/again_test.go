package cleanup_test

import (
	"path/filepath"
	"strings"
	"testing"

	"multichat/test/rig"
)

func (w work) merge(flags ...string) string {
	w.T.Helper()
	return w.Run(append([]string{"merge", w.ID}, flags...)...).OK().Stdout
}

// mainHasItsFiles also wants the checkout clean, and only then the verdict SAFE.
func (w work) mainHasItsFiles() {
	w.T.Helper()
	rig.Equal(w.T, "what differs", w.git("diff", "--name-status", "main", "HEAD", "--", ":!mine.txt"), "")
	rig.Equal(w.T, "the checkout", w.Git(w.repo, "status", "--porcelain"), "")
	w.removed("INTEGRATED")
}

// squashAsReleased makes the commit that the first release made, which does not name the session's head.
func (w work) squashAsReleased() {
	w.Git(w.repo, "merge", "-q", "--squash", w.Branch)
	w.Git(w.repo, "commit", "-qm", "Squash\n\nBranch: "+w.Branch+"\nSession: "+w.ID)
}

func (w work) dropDebug(commitFlags ...string) {
	w.git("rm", "-q", "debug.txt")
	w.write("feature.txt", "feature\n")
	w.git("add", ".")
	w.git(append([]string{"commit", "-qm", "Drop the debugging"}, commitFlags...)...)
}

func TestASecondMergeTakesWhatChangedSinceTheFirst(t *testing.T) {
	squash := func(w work) { w.merge("--squash") }
	drop := func(w work) { w.dropDebug() }
	amend := func(w work) { w.dropDebug("--amend") }
	for _, c := range []struct {
		name        string
		first, then func(work)
		flag        string
	}{
		{"two squashes", squash, drop, "--squash"},
		{"a plain merge after a squash", squash, drop, "--squash=false"},
		{"after a squash by hand", work.squash, drop, "--squash"},
		{"after a squash by hand of which main had a part", func(w work) {
			w.commit("src/app.txt", strings.Replace(edit("2", "two"), "11", "eleven", 1))
			w.Commit(w.repo, "src/app.txt", edit("2", "two"))
			w.squash()
		}, drop, "--squash"},
		{"after a pick", work.rebaseMerge, drop, "--squash"},
		{"after a squash by the first release", work.squashAsReleased, drop, "--squash"},
		{"after two of those, which lost the removal", work.squashAsReleased, func(w work) { w.dropDebug(); w.squashAsReleased() }, "--squash"},
		{"an amendment", squash, amend, "--squash"},
		{"an amendment after a squash by hand", work.squash, amend, "--squash"},
		{"an amendment after a plain merge", func(w work) { w.merge() }, amend, "--squash=false"},
		{"an amendment that Git has forgotten", squash, func(w work) {
			amend(w)
			w.git("reflog", "expire", "--expire=now", "--all")
			w.collect()
		}, "--squash"},
		{"a rebase on to main before the squash", squash, func(w work) { w.git("rebase", "-q", "main^"); drop(w) }, "--squash"},
		{"through the trash", squash, func(w work) { amend(w); w.roundTrip(w.discard) }, "--squash"},
		{"main was reset", squash, func(w work) { w.Git(w.repo, "reset", "-q", "--hard", "HEAD^"); w.commit("b", "b") }, "--squash"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newShop(t).finished()
			w.commit("debug.txt", "debug\n")
			w.Commit(w.repo, "mine.txt", "main moves on\n")
			c.first(w)
			c.then(w)
			w.kept("UNMERGED_COMMITS")
			w.merge(c.flag)
			rig.Equal(t, "main's own file", w.Read(filepath.Join(w.repo, "mine.txt")), "main moves on\n")
			w.mainHasItsFiles()
		})
	}
}

func TestASecondSquashByHandThatLostARemovalIsKept(t *testing.T) {
	w := newShop(t).finished()
	w.commit("debug.txt", "debug\n")
	w.squash()
	w.dropDebug()
	w.squash()
	w.kept("UNMERGED_COMMITS")
	w.merge("--squash")
	w.mainHasItsFiles()
}

func TestWhatMainDidToMergedLinesStays(t *testing.T) {
	w := newShop(t).finished()
	w.commit("src/app.txt", edit("2", "two"))
	w.merge("--squash")
	w.Commit(w.repo, "src/app.txt", edit("2", "TWO"))
	w.commit("src/app.txt", strings.Replace(edit("2", "two"), "11", "eleven", 1))
	w.merge("--squash")
	rig.Equal(t, "the file", w.Read(filepath.Join(w.repo, "src/app.txt")), strings.Replace(edit("2", "TWO"), "11", "eleven", 1))
	rig.Equal(t, "the commits that it lists", strings.Count(w.git("log", "-1", "--format=%B", "main"), "\n* "), 1)
	w.Git(w.repo, "mv", "src/app.txt", "moved.txt")
	w.Git(w.repo, "commit", "-qm", "Move it")
	rig.Contains(t, w.merge("--squash"), "Nothing to merge")
	w.removed("INTEGRATED")
}

func TestRevertedWorkIsKeptAndAppliedAgain(t *testing.T) {
	squash := func(w work) { w.merge("--squash") }
	plain := func(w work) { w.merge() }
	revert := func(w work) { w.Git(w.repo, "revert", "--no-edit", "-m", "1", "HEAD") }
	for _, c := range []struct {
		name        string
		first, then func(work)
	}{
		{"a squash", squash, revert},
		{"a plain merge", plain, revert},
		{"a merge by hand", func(w work) { w.Git(w.repo, "merge", "-q", "--no-ff", "--no-edit", w.Branch) }, revert},
		{"one commit of a fast-forward", func(w work) { w.Git(w.repo, "merge", "-q", w.Branch) }, revert},
		{"new commits after it", plain, func(w work) { revert(w); w.commit("c", "c") }},
		{"the session had merged the squash", squash, func(w work) { w.git("merge", "-q", "--no-edit", "main"); revert(w) }},
		{"twice", plain, func(w work) { revert(w); squash(w); revert(w) }},
		{"file by file, with other changes", squash, func(w work) {
			w.Git(w.repo, "rm", "-q", "a")
			w.Commit(w.repo, "mine.txt", "main's\n")
			w.Commit(w.repo, "src/app.txt", lines)
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newShop(t).finished()
			w.commit("a", "a\n")
			w.commit("src/app.txt", edit("2", "two"))
			c.first(w)
			c.then(w)
			by := w.git("rev-parse", "--short=10", "main")
			w.kept("WORK_REVERTED", by)
			rig.Contains(t, w.merge("--squash"), "applied again", by)
			w.mainHasItsFiles()
		})
	}
}

func TestARevertThatCannotBeUndoneIsNamedAndOneThatWasIsForgotten(t *testing.T) {
	w := newShop(t).finished()
	w.commit("src/app.txt", edit("2", "two"))
	w.merge()
	w.Git(w.repo, "revert", "--no-edit", "-m", "1", "HEAD")
	revert := w.git("rev-parse", "--short=10", "main")
	w.Commit(w.repo, "src/app.txt", edit("2", "other"))
	w.Run("merge", w.ID).Exits(1, "MERGE_REVERTED", revert, "src/app.txt", "Nothing was changed")
	w.kept("WORK_REVERTED")
	w.Git(w.repo, "revert", "--no-edit", "-X", "theirs", revert)
	rig.Contains(t, w.merge(), "Nothing to merge")
	w.mainHasItsFiles()
}

func TestARevertOfSomeFilesLeavesTheOthersTakenIn(t *testing.T) {
	w := newShop(t).finished()
	w.commit("a", "a\n")
	w.commit("debug.txt", "debug\n")
	w.merge("--squash")
	w.Git(w.repo, "revert", "--no-edit", "HEAD")
	w.Git(w.repo, "checkout", "-q", "HEAD^", "debug.txt")
	w.Git(w.repo, "commit", "-q", "--amend", "--no-edit")
	w.dropDebug()
	w.merge("--squash")
	w.mainHasItsFiles()
}

func TestAFreshStartDoesNotUndoMergedWorkUnasked(t *testing.T) {
	w := newShop(t).finished()
	w.commit("first.txt", "first\n")
	w.merge("--squash")
	w.git("reset", "-q", "--hard", "HEAD^")
	rig.Contains(t, w.merge("--squash"), "Nothing to merge")
	w.commit("second.txt", "second\n")
	w.Run("merge", "--squash", w.ID).Exits(1, "MERGED_WORK_DROPPED", "first.txt", "Nothing was changed")
	w.git("merge", "-q", "--no-edit", "main")
	w.merge("--squash")
	w.mainHasItsFiles()
}

func TestAColleaguesCommitsThatTheSessionDroppedAreNotUndone(t *testing.T) {
	s := newShop(t)
	a := s.finished()
	a.commit("a", "a\n")
	b := s.finished()
	b.git("reset", "-q", "--hard", a.Branch)
	b.commit("b", "b\n")
	b.git("rebase", "-q", "--onto", "main", a.Branch)
	a.squash()
	b.merge("--squash")
	rig.Equal(t, "the files", s.Read(filepath.Join(s.repo, "a"))+s.Read(filepath.Join(s.repo, "b")), "a\nb\n")
	b.removed("INTEGRATED")
}

func TestASessionUndoesWhatAnotherSquashedIn(t *testing.T) {
	s := newShop(t)
	a, joiner := s.finished(), s.finished()
	a.commit("debug.txt", "debug\n")
	a.commit("notes.txt", "notes\n")
	child := s.finished("--from", a.Branch)
	a.merge("--squash")
	child.dropDebug()
	child.merge("--squash")
	child.mainHasItsFiles()

	joiner.commit("trace.txt", "trace\n")
	joiner.merge("--squash")
	joiner.git("merge", "-q", "--no-edit", a.Branch)
	joiner.git("rm", "-q", "trace.txt", "notes.txt")
	joiner.git("commit", "-qm", "Tidy")
	joiner.merge("--squash")
	rig.Equal(t, "main's files", s.Git(s.repo, "ls-files", "*.txt"), "feature.txt\nsrc/app.txt")
}
