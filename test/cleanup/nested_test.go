package cleanup_test

import (
	"os"
	"path/filepath"
	"testing"

	"multichat/test/rig"
)

func TestARepositoryInsideTheWorktree(t *testing.T) {
	s := newShop(t)
	library := s.Repo("library")
	s.Git(library, "switch", "-q", "--detach")
	s.Commit(library, "release", "on no branch")
	s.Git(library, "tag", "v1")
	s.Git(library, "switch", "-q", "main")
	// A remote that only the network could ask.
	distant := func(w work, dir string) { w.Git(dir, "remote", "set-url", "origin", "git@example.invalid:library") }
	for _, c := range []struct {
		name, dir, word string
		flags           []string
		do              func(w work, dir string)
	}{
		{"a clean clone", "build/lib", "", nil, distant},
		{"a clone of one tag", "build/lib", "", []string{"--depth=1", "--branch=v1"}, distant},
		{"a clean bare clone", "build/lib.git", "", []string{"--bare"}, func(work, string) {}},
		{"an amended commit that was pushed", "build/lib", "", nil, func(w work, dir string) {
			w.Commit(dir, "a", "a")
			w.Git(dir, "commit", "-q", "--amend", "-m", "Better")
			w.Git(dir, "push", "-q", "origin", "HEAD:refs/heads/pushed")
			distant(w, dir)
		}},
		{"a commit", "build/lib", "a commit", nil, func(w work, dir string) { w.Commit(dir, "b", "b") }},
		{"a commit that was left", "build/node_modules/a/b", "a commit", nil, func(w work, dir string) {
			w.Git(dir, "switch", "-q", "--detach")
			w.Commit(dir, "c", "c")
			w.Git(dir, "switch", "-q", "main")
		}},
		{"a stash", "lib.db", "a stash", nil, func(w work, dir string) {
			w.Write(filepath.Join(dir, "README.md"), "new")
			w.Git(dir, "stash", "-q")
		}},
		{"a new file", "build/lib", "uncommitted", nil, func(w work, dir string) { w.Write(filepath.Join(dir, "new"), "new") }},
		{"no remote", "build/lib", "no remote", nil, func(w work, dir string) { w.Git(dir, "remote", "remove", "origin") }},
		{"a remote that is gone", "build/lib", "no remote", nil, func(w work, dir string) { w.Git(dir, "remote", "set-url", "origin", w.Path("gone")) }},
		{"a bare one with a commit", "build/lib.git", "a commit", []string{"--bare"}, func(w work, dir string) {
			w.Git(dir, "update-ref", "refs/heads/new", w.Git(dir, "commit-tree", "-m", "New", "HEAD^{tree}"))
		}},
		{"one inside a clean one", "build/lib", "build/lib/inner", nil, func(w work, dir string) {
			w.Write(filepath.Join(dir, ".git", "info", "exclude"), "inner\n")
			w.Git(dir, "init", "-q", "inner")
			w.Commit(filepath.Join(dir, "inner"), "d", "d")
		}},
		{"a damaged one", "build/lib", "cannot be checked", nil, func(w work, dir string) { w.Write(filepath.Join(dir, ".git", "index"), "junk") }},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := shop{s.For(t), s.repo}.finished()
			w.git(append(append([]string{"clone", "-q"}, c.flags...), "file://"+filepath.ToSlash(library), c.dir)...)
			if c.do(w, w.at(c.dir)); c.word != "" {
				w.kept("NESTED_REPOSITORY", c.dir, c.word)
				return
			}
			w.removed("NO_OWN_COMMITS")
			w.expires()
		})
	}
}

func TestARepositoryInTheTrashOutlastsTheBuildOutputAroundIt(t *testing.T) {
	s := newShop(t)
	library := s.Repo("library")
	w := s.finished()
	w.git("clone", "-q", library, "build/deps/lib")
	w.Git(w.at("build/deps/lib"), "worktree", "add", "-q", "--detach", w.at("build/deps/try"))
	w.write("build/deps/other.a", "built")
	w.removed("NO_OWN_COMMITS")
	rig.Must(t, os.RemoveAll(library))
	w.stays("build/deps/lib/", "build/deps/try/")
	w.restore()
	w.Git(w.at("build/deps/lib"), "fsck")
	rig.Equal(t, "the output exists", s.Exists(w.at("build/deps/other.a")), false)
}

func TestATrackedBareRepositoryIsOnlyFiles(t *testing.T) {
	s := newShop(t)
	s.Git(s.repo, "clone", "-q", "--bare", s.Repo("library"), "fixture.git")
	s.Git(filepath.Join(s.repo, "fixture.git"), "remote", "remove", "origin")
	s.Git(s.repo, "add", ".")
	s.Git(s.repo, "commit", "-qm", "Add a fixture")
	w := s.finished()
	w.removed("NO_OWN_COMMITS")
	w.expires()
}
