// Package push_test pushes sessions to bare repositories, and opens pull requests
// with the real gh on a forge that is played here.
package push_test

import (
	"path/filepath"
	"testing"

	"multichat/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// A shop is a repository, and the bare one that its main follows as origin.
type shop struct {
	*rig.World
	repo, origin string
}

func newShop(t *testing.T) shop {
	if testing.Short() {
		t.Skip("the Git under Wine has no sh, which a push to a folder needs")
	}
	t.Parallel()
	w := rig.New(t)
	w.Set("autoCleanSafeWorktrees", false)
	s := shop{World: w.WithCmd(), repo: w.Repo("shop")}
	s.origin = s.addRemote("origin")
	s.Git(s.repo, "push", "-qu", "origin", "main")
	return s
}

func (s shop) addRemote(name string) string {
	dir := s.Path(name + ".git")
	s.Git(".", "init", "-q", "--bare", dir)
	s.Git(s.repo, "remote", "add", name, dir)
	return dir
}

func (s shop) config(key, value string) { s.Git(s.repo, "config", key, value) }

func (s shop) refs(remote string) string {
	return s.Git(remote, "for-each-ref", "--format=%(refname) %(objectname)")
}

// work is a finished session with one commit.
type work struct {
	shop
	rig.Header
	tip string
}

func (s shop) finished(args ...string) work {
	s.T.Helper()
	header := rig.ParseHeader(s.Feed("", append([]string{"session", "--project", s.repo}, args...)...).OK().Stdout)
	return work{s, header, s.Commit(header.Workspace, "login.txt", header.ID)}
}

func (w work) git(args ...string) string { w.T.Helper(); return w.Git(w.Workspace, args...) }
func (w work) at(file string) string     { return filepath.Join(w.Workspace, file) }

func (w work) push(flags ...string) rig.Result {
	w.T.Helper()
	return w.Run(append([]string{"push", w.ID}, flags...)...)
}

// refused also wants origin as it was.
func (w work) refused(code string, words ...string) {
	w.T.Helper()
	before := w.refs(w.origin)
	w.push().Exits(1, append(words, code)...)
	rig.Equal(w.T, "origin's refs", w.refs(w.origin), before)
}

// pushed is declared apart from the product's type, so that renaming a field fails a test.
type pushed struct {
	Session, Branch, Commit, Remote, URL, Base string
	Changed                                    bool
	Uncommitted, Notes                         []string
	PullRequest                                *struct {
		URL     string
		Created bool
	}
}

func (w work) pushed(flags ...string) (p pushed) {
	w.T.Helper()
	w.push(append(flags, "--json")...).OK().JSON(&p)
	return p
}
