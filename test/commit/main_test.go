// Package commit_test commits and syncs sessions, with the real binary and real Git.
package commit_test

import (
	"path/filepath"
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// lines has room for edits that Git can merge.
const lines = "1\n2\n3\n4\n5\n6\n7\n8\n9\n"

func edited(old, text string) string { return strings.Replace(lines, old+"\n", text+"\n", 1) }

// A shop is a world with one repository, and no automatic cleanup.
type shop struct {
	*rig.World
	repo string
}

// newShop is for the tests that a short run leaves out, as under Wine, where each git is slow to start.
func newShop(t *testing.T) shop {
	if testing.Short() {
		t.Skip("not among the main tests")
	}
	return mainShop(t)
}

func mainShop(t *testing.T) shop {
	t.Parallel()
	w := rig.New(t)
	w.Set("autoCleanSafeWorktrees", false)
	s := shop{w.WithCmd(), w.Repo("shop")}
	s.Write(filepath.Join(s.repo, ".gitignore"), ".env\n*.db\n")
	s.Write(filepath.Join(s.repo, "app.txt"), lines)
	s.Git(s.repo, "add", ".")
	s.Git(s.repo, "commit", "-qm", "Add the app")
	return s
}

func (s shop) hook(name, body string) { s.Script(filepath.Join(s.repo, ".git", "hooks", name), body) }

// addSubmodule gives the repository a submodule at lib, and returns where that came from.
func (s shop) addSubmodule() string {
	library := s.Repo("library")
	s.Git(s.repo, "submodule", "-q", "add", library, "lib")
	s.Git(s.repo, "commit", "-qm", "Add the library")
	return library
}

// work is a session, whose worktree a test goes on to change.
type work struct {
	shop
	rig.Header
}

func (s shop) finished(args ...string) work {
	s.T.Helper()
	return work{s, rig.ParseHeader(s.Feed("", append([]string{"session", "--project", s.repo}, args...)...).OK().Stdout)}
}

func (w work) git(args ...string) string { w.T.Helper(); return w.Git(w.Workspace, args...) }
func (w work) at(file string) string     { return filepath.Join(w.Workspace, file) }
func (w work) write(file, text string)   { w.T.Helper(); w.Write(w.at(file), text) }
func (w work) read(file string) string   { w.T.Helper(); return w.Read(w.at(file)) }
func (w work) status() string {
	w.T.Helper()
	return w.git("--no-optional-locks", "status", "--porcelain")
}
func (w work) message() string { w.T.Helper(); return w.git("log", "-1", "--format=%B") }
func (w work) admin(file string) string {
	return filepath.Join(w.repo, ".git", "worktrees", filepath.Base(w.Workspace), file)
}

// state is all that a refusal must leave as it was.
func (w work) state() string {
	w.T.Helper()
	return strings.Join([]string{
		w.git("for-each-ref"), w.git("reflog"), w.git("ls-files", "--stage", "-v"), w.git("--no-optional-locks", "status", "--ignored"), w.git("diff-files", "-p"),
	}, "\n")
}

// refuses runs a command on the session that must fail and change nothing.
func (w work) refuses(code int, command string, words ...string) {
	w.T.Helper()
	before := w.state()
	w.Run(append(strings.Fields(command), w.ID)...).Exits(code, words...)
	rig.Equal(w.T, "the session after "+command, w.state(), before)
}

// committed is declared apart from the product's type, so that renaming a field fails a test.
type committed struct {
	Session, Branch, Commit string
	Changed, Merge          bool
	Files                   []struct{ Path, Change string }
	LeftOut                 []struct{ Path, Why string }
}

func (w work) commit(args ...string) (c committed) {
	w.T.Helper()
	w.Run(append([]string{"commit", w.ID, "--json"}, args...)...).OK().JSON(&c)
	rig.Equal(w.T, "the commit that it names", c.Commit, w.git("rev-parse", "HEAD"))
	return c
}

func (c committed) files() string {
	var all []string
	for _, file := range c.Files {
		all = append(all, file.Change+" "+file.Path)
	}
	return strings.Join(all, ", ")
}

func (c committed) left() string {
	var all []string
	for _, file := range c.LeftOut {
		all = append(all, file.Path+": "+file.Why)
	}
	return strings.Join(all, "\n")
}

// stop runs a git command that is meant to stop halfway.
func (w work) stop(args ...string) {
	w.T.Helper()
	if w.In(w.Workspace).Exec("git", args...).Code == 0 {
		w.T.Fatalf("git %v went through", args)
	}
}
