package diff_test

import (
	"path/filepath"
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestWhatCameFromMainIsLeftOut(t *testing.T) {
	for _, how := range []string{"merge", "rebase"} {
		t.Run(how, func(t *testing.T) {
			w := newShop(t).finished()
			w.Commit(w.repo, "first", "main's\n")
			w.git(how, "-q", "main")
			w.shows("with no work", "")

			w.commit("app.txt", app("line 03 mine"))
			w.write("draft", "unsaved\n")
			const own = "-line 03, +line 03 mine, +unsaved"
			for _, edits := range [][]string{{"line 30 main"}, {"line 30 main", "line 20 main"}} {
				w.Commit(w.repo, "app.txt", app(edits...))
				w.git(how, "-q", "main")
				w.shows("after a "+how, own)
			}

			w.Commit(w.repo, "other", "main's\n")
			w.Commit(w.repo, "app.txt", app("line 30 main", "line 20 main", "line 03 main"))
			w.stops(how, "main")
			patch := w.Run("diff", w.ID).OK().Stdout
			rig.Contains(t, patch, "+<<<<<<<", "+line 03 mine")
			rig.Omits(t, patch, "main's", "line 30")
			w.write("app.txt", app("line 30 main", "line 20 main", "line 03 both"))
			const resolved = "-line 03 main, +line 03 both, +unsaved"
			w.shows("halfway", resolved)
			w.Run("discard", w.ID, "--yes").OK()
			w.shows("in the trash", resolved)
		})
	}
}

func TestMergedWorkStillShows(t *testing.T) {
	for how, merge := range map[string]func(work){
		"merge":        func(w work) { w.Run("merge", w.ID).OK() },
		"squash":       func(w work) { w.Run("merge", "--squash", w.ID).OK() },
		"fast-forward": func(w work) { w.Git(w.repo, "merge", "-q", "--ff-only", w.Branch) },
		"no reflog":    func(w work) { w.Run("merge", w.ID).OK() },
	} {
		t.Run(how, func(t *testing.T) {
			s := newShop(t)
			if how == "no reflog" {
				s.Git(s.repo, "config", "core.logAllRefUpdates", "false")
			}
			w := s.finished()
			w.commit("a", "one\n")
			w.Commit(w.repo, "before", "main's\n")
			w.commit("b", "two\n")
			w.Run("sync", w.ID).OK()
			merge(w)
			w.Commit(w.repo, "after", "main's\n")
			w.shows("once it is merged", "+one, +two")
			w.Run("cleanup", "--apply", w.ID).OK()
			rig.Equal(t, "whether it is in place", w.Exists(w.Workspace), false)
			w.shows("in the trash", "+one, +two")
			w.Run("restore", w.ID).OK()
			w.Run("sync", w.ID).OK()
			w.shows("once it has come back", "+one, +two")
			w.write("c", "three\n")
			w.shows("of the next round", "+three")
		})
	}
}

func TestTheSessionThatItStartedFromIsLeftOutToo(t *testing.T) {
	s := newShop(t)
	parent := s.finished()
	parent.commit("parent", "the parent's\n")
	s.Commit(s.repo, "later", "main's\n")
	for _, how := range []string{"merge", "rebase"} {
		child := s.finished("--from", parent.Branch)
		child.commit("child", "mine\n")
		child.git(how, "-q", "main")
		child.shows("after a "+how, "+mine")
	}
}

func TestWhatWasPulledIsLeftOut(t *testing.T) {
	s := newShop(t)
	origin := s.repo
	s.repo = s.Clone(origin, "clone")
	s.World = s.In(s.repo)
	w := s.finished()
	w.commit("a", "mine\n")
	s.Commit(origin, "b", "a colleague's\n")
	w.git("pull", "-q", "--rebase", "origin", "main")
	w.shows("after a pull", "+mine")
}

func TestTwoSessionsAreComparedOnOneGround(t *testing.T) {
	s := newShop(t)
	old := s.finished()
	old.commit("app.txt", app("line 03 old", "line 10 same"))
	old.write("only-old", "draft\n")
	s.Commit(s.repo, "later", "main's\n")
	s.Commit(s.repo, "app.txt", app("line 30 main"))
	young := s.finished()
	young.write("app.txt", app("line 03 young", "line 10 same", "line 30 main"))
	objects := old.git("count-objects")
	old.shows("of the two", "-line 03 old, +line 03 young, -draft", young.ID)
	young.shows("the other way", "-line 03 young, +line 03 old, +draft", old.ID)
	rig.Contains(t, s.Run("diff", "--stat", old.ID, young.ID).OK().Stdout, "2 files changed")
	var both struct{ Session, Other, Patch string }
	s.Run("diff", "--json", old.ID, young.ID).OK().JSON(&both)
	rig.Equal(t, "who is compared", both.Session+both.Other, old.ID+young.ID)
	rig.Contains(t, both.Patch, "+line 03 young")
	rig.Equal(t, "the objects", old.git("count-objects"), objects)

	old.write("app.txt", app("line 03 young", "line 10 same", "line 30 old"))
	old.write("later", "\x00binary\n")
	s.Run("discard", old.ID, "--yes").OK()
	patch := s.Run("diff", old.ID, young.ID).OK().Stdout
	rig.Contains(t, patch, "-line 30 old\n+line 30 main\n", "GIT binary patch")
	rig.Equal(t, "the files where one conflicts with main", strings.Count(patch, "diff --git"), 3)

	s.Run("diff", young.ID, young.Branch).Exits(2, "both names mean")
	s.Run("diff", young.ID, s.finished("--project", s.Repo("blog")).ID).Exits(2, "DIFFERENT_REPOSITORIES", "shop", "blog")
}

func TestASubmoduleInConflictDoesNotHideTheWork(t *testing.T) {
	s := newShop(t)
	s.Git(s.repo, "submodule", "-q", "add", s.Repo("library"), "lib")
	s.Git(s.repo, "commit", "-qm", "Add the library")
	w := s.finished()
	for _, dir := range []string{w.Workspace, s.repo} {
		s.Commit(filepath.Join(dir, "lib"), "where", dir)
		s.Git(dir, "commit", "-qam", "Move the library")
	}
	w.commit("a", "mine\n")
	w.In(w.Workspace).Exec("git", "merge", "main")
	rig.Contains(t, w.git("status", "--porcelain"), "UU lib")
	rig.Contains(t, w.Run("diff", w.ID).OK().Stdout, "+mine")
	w.Run("discard", w.ID, "--yes").OK()
	rig.Contains(t, w.Run("diff", w.ID).OK().Stdout, "+mine")
}

func TestASessionInPlaceKeepsItsCommits(t *testing.T) {
	s := newShop(t)
	other, w := s.finished(), s.finished("--no-worktree")
	w.commit("a", "mine\n")
	other.commit("b", "merged here\n")
	s.Run("merge", "--squash", other.ID).OK()
	w.shows("in place", "+mine, +merged here")
}
