package conflicts

import (
	"fmt"
	"os"
	"testing"

	"multichat/gitops"
	"multichat/test/rig"
)

// awaitTree waits until status has seen the files of a checkout as they are.
func (s shop) awaitTree(id, dir string) row {
	s.T.Helper()
	git := gitops.At(dir).WithEnv("HOME="+s.User, "GIT_CONFIG_NOSYSTEM=1")
	location, err := git.Locate(s.T.Context())
	rig.Must(s.T, err)
	snapshot, err := git.Snapshot(s.T.Context(), gitops.Diff{Location: location})
	rig.Must(s.T, err)
	snapshot.Close()
	return s.await(id, string(snapshot.Tree), func(r row) string { return r.Git.Tree })
}

func TestTheTreeIsThatOfASnapshot(t *testing.T) {
	s := newShop(t)
	s.Commit(s.repo, "docs/a.txt", "a\n")
	s.Commit(s.repo, "docs/b.txt", "b\n")
	inPlace := s.In(s.Path(s.repo, "docs")).Session("--no-worktree")
	for dir, session := range map[string]*rig.Session{s.repo: inPlace, "": s.start()} {
		if dir == "" {
			dir = session.Workspace
		}
		w := s.In(dir)
		s.awaitTree(session.ID, dir)
		for _, step := range []func(){
			func() { w.Write("page.txt", "edited\n") },
			func() { w.Write("page.txt", "Edited\n") },
			func() { w.Write("new/deep/ünï.txt", "new\n") },
			func() { w.Write(".gitignore", "new/\n") },
			func() { w.Git(".", "add", "--force", "new") },
			func() { w.Git(".", "checkout", "page.txt") },
			func() { rig.Must(t, os.RemoveAll(w.Path("new"))); w.Write("new", "a file now\n") },
			func() { w.Git(".", "rm", "-q", "--cached", "README.md") },
			func() { w.Git(".", "add", "--all"); w.Git(".", "commit", "-qm", "All") },
			func() {
				w.Git(".", "update-index", "--assume-unchanged", "docs/a.txt")
				w.Write("docs/a.txt", "hidden\n")
			},
			func() { w.Git(".", "update-index", "--skip-worktree", "docs/b.txt"); w.Write("docs/b.txt", "hidden\n") },
			func() { w.Write("crlf.txt", "a\r\n") },
			func() { w.Write(".gitattributes", "crlf.txt text\n") },
			func() { w.Repo("inner") },
			func() { w.Commit("inner", "more.txt", "more\n") },
		} {
			step()
			session.Do("git --version")
			s.awaitTree(session.ID, dir)
		}
	}
}

func TestTheTreeOfALargerCheckoutFollowsItsOwnIndex(t *testing.T) {
	s := newShop(t)
	for i := range 600 {
		s.Write(s.Path(s.repo, "assets", fmt.Sprintf("%060d", i)), "")
	}
	s.commit(s.repo)
	session := s.start()
	s.Await(s.Path(s.store(), session.ID, "refreshed", "index"))
	summary := func(r row) string { return r.Git.Summary }
	s.edit(session.Workspace, 1, "LINE 1 of page")
	rig.Equal(t, "after an edit", summary(s.seen(session)), "1 changed")
	s.commit(session.Workspace)
	s.await(session.ID, "ahead 1", summary)
	s.awaitTree(session.ID, session.Workspace)
}
