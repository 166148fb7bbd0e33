package cleanup_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"multichat/test/rig"
)

// on is the session once its agent has run a git command that puts it on the branch.
func (w work) on(branch string, command ...string) work {
	w.T.Helper()
	w.git(append(command, branch)...)
	w.Branch = branch
	return w
}

func (w work) renamed(branch string) work  { w.T.Helper(); return w.on(branch, "branch", "-m") }
func (w work) switched(branch string) work { w.T.Helper(); return w.on(branch, "switch", "-qc") }

func (s shop) branches() string { return s.Git(s.repo, "branch", "--format=%(refname:short)") }

func (w work) apply(code string) {
	w.T.Helper()
	got := w.cleanup("--apply", w.ID)[0]
	if got.Code != code || !got.Removed {
		w.T.Fatalf("got %+v, want %s, removed", got, code)
	}
}

func (s shop) listedBranch(args ...string) string {
	s.T.Helper()
	var rows []struct{ Branch string }
	s.Run(append(args, "--json")...).OK().JSON(&rows)
	return rows[0].Branch
}

func TestASessionFollowsItsWork(t *testing.T) {
	for name, c := range map[string]struct {
		command string
		flags   []string
	}{
		"a rename": {command: "git branch -m fix/login"},
		"a switch": {command: "git switch -qc fix/login"},
		"reftable": {"git switch -qc fix/login", []string{"--ref-format=reftable"}},
	} {
		t.Run(name, func(t *testing.T) {
			skipIfShort(t)
			t.Parallel()
			world := rig.New(t)
			if c.flags != nil {
				world = world.With("PATH=" + filepath.Dir(rig.NeedNewGit(t)) + string(filepath.ListSeparator) + os.Getenv("PATH"))
			}
			s := openShop(world, c.flags...)
			chat := s.Session("--project", s.repo)
			w := work{s, chat.Header}
			w.commit("a", "before")
			chat.Do(c.command)
			w.commit("b", "after")
			s.AwaitRow(w.ID, func(row rig.Row) bool { return row.Branch == "fix/login" })
			rig.Contains(t, s.Run("diff", "fix/login").OK().Stdout, "+before", "+after")
			rig.Contains(t, s.Run("merge", "fix/login").OK().Stdout, "(fix/login) into main")
			w.commit("c", "later")
			chat.Exit().OK()

			rig.Equal(t, "the history's branch", s.listedBranch("history"), "fix/login")
			rig.Equal(t, "cleanup's branch", s.listedBranch("cleanup"), "fix/login")
			w.kept("UNMERGED_COMMITS")
			rig.Equal(t, "the resumed branch", s.finished("--resume", "fix/login").Branch, "fix/login")
			s.Run("merge", "--squash", w.Branch).OK() // its first name still names it
			w.Branch = "fix/login"
			w.roundTrip(func() {
				w.apply("INTEGRATED")
				rig.Equal(t, "the branches", s.branches(), "fix/login\nmain")
				rig.Equal(t, "the trash's branch", s.listedBranch("trash", "list"), "fix/login")
				rig.Contains(t, s.Run("diff", "fix/login").OK().Stdout, "+later")
			})
			s.Run("discard", "--yes", "fix/login").OK()
			s.Run("trash", "empty", "--yes", "fix/login").OK()
			rig.Equal(t, "the branches", s.branches(), "fix/login\nmain")
			rig.Equal(t, "the history's branch", s.listedBranch("history"), "fix/login")
		})
	}
}

func TestCommitsOnTheFirstBranchAreNotLeftBehind(t *testing.T) {
	w := newShop(t).finished()
	first, left := w.Branch, w.commit("a", "left")
	w.git("switch", "-qc", "fresh", "main")
	w.kept("COMMITS_LEFT_BEHIND", "1 commit on "+first)
	w.commit("b", "b")
	w.merge()
	w.kept("COMMITS_LEFT_BEHIND")
	w.roundTrip(w.discard)
	rig.Equal(t, "the first branch", w.git("rev-parse", first), left)

	w.git("tag", "kept", first)
	w.apply("INTEGRATED")
	w.Git(w.repo, "tag", "-d", "kept")
	w.wait(20 * day)
	rig.Contains(t, strings.Join(w.trash()[0].OnlyCopies, " "), "/branch")
}

func TestWorkThatIsRewrittenOnTheNewBranchIsNotLeftBehind(t *testing.T) {
	w := newShop(t).finished()
	w.commit("src/app.txt", edit("2", "two"))
	w = w.switched("fix")
	w.commit("src/app.txt", edit("2", "second"))
	w.Commit(w.repo, "mine.txt", "mine")
	w.git("rebase", "-q", "main")
	w.merge("--squash")
	w.apply("INTEGRATED")
	rig.Equal(t, "the only copies", len(w.trash()[0].OnlyCopies), 0)
}

func TestAMergeRemembersWhatWasDoneOnTheBranchesBefore(t *testing.T) {
	w := newShop(t).finished()
	w.commit("debug.txt", "debug")
	w.squash()
	w = w.renamed("one").switched("two").switched("three")
	w.dropDebug("--amend")
	w.kept("UNMERGED_COMMITS")
	w.merge("--squash")
	rig.Equal(t, "what differs", w.git("diff", "--name-status", "main", "HEAD"), "")
	w.apply("INTEGRATED")
}

func TestWorkThatStayedOnTheFirstBranchIsNotUndone(t *testing.T) {
	for name, c := range map[string]struct {
		merge func(work)
		from  string
	}{
		"squashed by hand":      {work.squash, "HEAD^"},
		"squashed":              {func(w work) { w.merge("--squash") }, "HEAD^"},
		"merged":                {func(w work) { w.merge() }, "HEAD^"},
		"then from the base":    {func(w work) { w.merge("--squash") }, "HEAD^^"},
		"then from where it is": {func(w work) { w.merge("--squash") }, "main"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newShop(t).finished()
			w.commit("a", "a")
			w.commit("b", "b")
			c.merge(w)
			w.git("switch", "-qc", "other", c.from)
			w.commit("c", "c")
			w.merge("--squash")
			rig.Equal(t, "main's files", w.git("ls-tree", "--name-only", "main", "a", "b", "c"), "a\nb\nc")
			w.apply("INTEGRATED")
		})
	}
}

func TestASessionOnABranchOfTheUsers(t *testing.T) {
	s := newShop(t)
	s.Git(s.repo, "branch", "develop")
	s.Git(s.repo, "config", "branch.develop.description", "mine")
	s.Commit(s.repo, "mine.txt", "newer than develop")
	w := s.finished().on("develop", "switch", "-q")
	tip := w.commit("a", "a")
	w.kept("UNMERGED_COMMITS")
	var rows []struct{ CanonicalRef string }
	s.finished("--from", "develop")
	s.Run("history", "--json").OK().JSON(&rows)
	rig.Equal(t, "where the work of a session that starts from it goes", rows[0].CanonicalRef, "refs/heads/main")
	w.merge()
	w.apply("INTEGRATED")
	s.Run("trash", "empty", "--yes").OK()
	rig.Equal(t, "the user's branch", s.Git(s.repo, "rev-parse", "develop")+s.Git(s.repo, "config", "branch.develop.description"), tip+"mine")

	next := s.finished().on("develop", "switch", "-q")
	rig.Contains(t, s.Run("path", "develop").OK().Stdout, next.Workspace)
}

func TestWhereASessionDoesNotFollow(t *testing.T) {
	s := newShop(t)
	other := s.finished()
	left := other.commit("theirs", "theirs")
	other.git("switch", "-q", "--detach")
	s.Git(s.repo, "switch", "-q", "--detach")
	w := s.finished("--from", "main")
	for branch, words := range map[string]string{"main": "its canonical branch", other.Branch: "another session's branch"} {
		w.git("switch", "-q", branch)
		w.kept("FOREIGN_WORKTREE_STATE", words)
		s.Run("merge", w.ID).Exits(1, "FOREIGN_WORKTREE_STATE", "git switch -c")
		w.roundTrip(w.discard)
	}
	rig.Contains(t, s.Run("path", other.Branch).OK().Stdout, other.Workspace)
	rig.Equal(t, "the other's branch", s.Git(s.repo, "rev-parse", other.Branch), left)
	w.switched("own").commit("a", "a")
	rig.Contains(t, w.merge(), "(own) into main")
}

func TestABranchDoesNotVouchForItselfUnderANewName(t *testing.T) {
	s := newShop(t)
	parent := s.finished()
	parent.commit("a", "a")
	w := s.finished("--from", parent.Branch).renamed("fix")
	w.kept("NO_LASTING_REF")
}

func TestRestoreOfASessionThatSwitched(t *testing.T) {
	w := newShop(t).finished().renamed("fix")
	tip := w.commit("a", "a")
	w.discard()
	w.Git(w.repo, "branch", "-qD", "fix")
	w.collect()
	w, notes := w.restore()
	rig.Contains(t, notes, "fix had been deleted")
	rig.Equal(t, "where it is", w.Branch+" "+w.git("rev-parse", "fix", "--symbolic-full-name", "HEAD"), "fix "+tip+"\nrefs/heads/fix")

	w.discard()
	w.Git(w.repo, "switch", "-q", "fix")
	_, notes = w.restore()
	rig.Contains(t, notes, "detached", "git switch -c")
	w.switched("again")
	rig.Contains(t, w.merge(), "(again) into main")
}

func TestARebaseKeepsTheSessionOnItsBranch(t *testing.T) {
	w := newShop(t).finished().renamed("fix")
	w.conflict("rebase")
	rig.Equal(t, "the branch", w.listedBranch("cleanup", "fix"), "fix")
	w.roundTrip(w.discard)
}

// Earlier releases delete the branch that a record or a trash entry has under this key, and wrote no other.
func TestTheStoredBranchIsTheOneThatMultiChatMade(t *testing.T) {
	w := newShop(t).finished()
	first := w.Branch
	w = w.switched("fix")
	w.commit("a", "a")
	w.discard()
	for _, path := range []string{w.record(), filepath.Join(w.Home, "state", "trash", w.ID+".json")} {
		rig.Contains(t, w.Read(path), `"branch": "`+first+`"`)
		w.Write(path, strings.ReplaceAll(w.Read(path), `"workBranch": "fix",`, ""))
	}
	back, _ := w.restore()
	rig.Equal(t, "the branch", back.Branch, "fix")
	rig.Contains(t, w.branches(), first)
	w.merge()
	w.apply("INTEGRATED")
}

func TestALiveSessionThatSwitchedIsCommittedSyncedAndLanded(t *testing.T) {
	s := newShop(t)
	chat := s.Session("--project", s.repo)
	w := work{s, chat.Header}
	w.commit("a", "a")
	chat.Do("git switch -qc fix")
	w.write("b", "b")
	s.Commit(s.repo, "mine.txt", "mine")
	rig.Contains(t, s.Run("commit", "fix", "-m", "More").OK().Stdout, "to fix")
	s.Run("sync", "fix").OK()
	s.Run("land", "fix", "--check", "git cat-file -e HEAD:b").OK()
	rig.Equal(t, "what differs", s.Git(s.repo, "diff", "--name-status", "main", "fix"), "")
	rig.Equal(t, "it is in the trash", w.inTrash(), true)
	rig.Equal(t, "the branches", s.branches(), "fix\nmain")
}
