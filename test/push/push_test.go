package push_test

import (
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestPushSendsTheBranchAndSaysWhatStaysBehind(t *testing.T) {
	s := newShop(t)
	main := s.Git(s.repo, "rev-parse", "main")
	s.Commit(s.repo, "mine.txt", "not pushed yet")
	w := s.finished()
	w.Write(w.at("draft.txt"), "draft")
	settings := w.Git(w.repo, "config", "--local", "--list")

	rig.Contains(t, w.push().OK().Stdout, "Pushed "+w.Branch+" to origin", "not pushed", "draft.txt", "1 commit of main that origin/main lacks")
	rig.Equal(t, "origin's refs", w.refs(w.origin), "refs/heads/"+w.Branch+" "+w.tip+"\nrefs/heads/main "+main)
	again := w.pushed()
	rig.Equal(t, "a second push changed something", again.Changed, false)
	rig.Equal(t, "its facts", strings.Join(append(again.Uncommitted, again.Session, again.Branch, again.Commit, again.Remote, again.Base), " "),
		strings.Join([]string{"draft.txt", w.ID, w.Branch, w.tip, "origin", "main"}, " "))
	next := w.Commit(w.Workspace, "draft.txt", "done")
	rig.Equal(t, "a third push changed something", w.pushed().Changed, true)
	rig.Equal(t, "the branch", w.Git(w.origin, "rev-parse", w.Branch), next)
	rig.Equal(t, "the repository's settings", w.Git(w.repo, "config", "--local", "--list"), settings)
	rig.Contains(t, w.Run("cleanup").OK().Stdout, "UNMERGED_COMMITS")
}

func TestNoSettingWidensOrForcesAPush(t *testing.T) {
	w := newShop(t).finished()
	main := w.refs(w.origin)
	w.git("branch", "-m", "+fix/login")
	w.git("branch", "-u", "origin/main")
	w.git("tag", "-am", "A tag", "v1")
	w.git("tag", "+fix/login", "main")
	w.Commit(w.repo, "mine.txt", "not pushed yet")
	w.config("push.default", "upstream")
	w.config("push.followTags", "true")
	w.config("remote.origin.mirror", "true")
	w.config("remote.origin.push", "+refs/heads/+fix/login:refs/heads/main")
	w.Git(w.repo, "config", "--add", "remote.origin.push", "+refs/heads/*:refs/heads/*")
	w.push().OK()
	rig.Equal(t, "origin's refs", w.refs(w.origin), "refs/heads/+fix/login "+w.tip+"\n"+main)

	w.git("commit", "-q", "--amend", "-m", "Rewritten")
	w.refused("PUSH_REJECTED", "never forces", "git pull --no-rebase origin")
	w.git("pull", "-q", "--no-rebase", "--no-edit", "origin", "refs/heads/+fix/login")
	rig.Equal(t, "after the hint was followed, it changed something", w.pushed().Changed, true)
}

func TestTheCanonicalBranchIsNeverPushedTo(t *testing.T) {
	w := newShop(t).finished()
	w.Git(w.repo, "push", "-q", "origin", "main:trunk", "main:stable")
	w.Git(w.repo, "branch", "-u", "origin/trunk")
	w.Git(w.repo, "remote", "set-head", "origin", "stable")
	w.git("branch", "-m", "trunk")
	w.refused("PUSH_TO_CANONICAL", "trunk is the canonical branch")
	w.git("branch", "-m", "stable")
	w.refused("PUSH_TO_CANONICAL", "stable is the default branch")
	w.Git(w.repo, "switch", "-q", "--detach")
	w.git("switch", "-qC", "main")
	w.refused("FOREIGN_WORKTREE_STATE", "its canonical branch")
	w.git("switch", "-q", "--detach")
	w.refused("FOREIGN_WORKTREE_STATE", "git switch -c")
	w.git("switch", "-qc", "fix")
	rig.Equal(t, "the base", w.pushed().Base, "trunk")
}

func TestTheRemoteIsTheOneThatGitWouldTake(t *testing.T) {
	w := newShop(t).finished()
	goesTo := func(name string, flags ...string) {
		t.Helper()
		rig.Equal(t, "the remote", w.pushed(flags...).Remote, name)
		rig.Contains(t, w.refs(w.Path(name+".git")), w.tip)
	}
	for _, name := range []string{"followed", "usual", "own", "named"} {
		w.addRemote(name)
	}
	w.config("branch."+w.Branch+".remote", ".")
	goesTo("origin")
	w.config("branch."+w.Branch+".remote", "followed")
	goesTo("followed")
	w.config("remote.pushDefault", "usual")
	goesTo("usual")
	w.config("branch."+w.Branch+".pushRemote", "own")
	goesTo("own")
	goesTo("named", "--remote", "named")
	w.push("--remote", w.origin).Exits(2, "NO_REMOTE", "named")

	for _, name := range []string{"followed", "usual", "own", "origin"} {
		w.Git(w.repo, "remote", "remove", name)
	}
	goesTo("named")
	w.addRemote("second")
	w.config("remote.second.url", "../second.git") // from the user's checkout
	w.push().Exits(1, "NO_REMOTE", "--remote", "second")
	w.config("branch.main.remote", "second")
	goesTo("second")
}

func TestThereMustBeSomethingToPushAndSomewhereToPushIt(t *testing.T) {
	w := newShop(t).finished()
	w.git("reset", "-q", "main")
	w.refused("NOTHING_TO_PUSH", "multichat commit")
	w.git("reset", "-q", w.tip)
	w.Git(w.repo, "remote", "set-url", "origin", w.Path("gone.git"))
	w.refused("REMOTE_UNREACHABLE", "gone.git")
	w.Git(w.repo, "remote", "remove", "origin")
	w.refused("NO_REMOTE", "git remote add")
	w.Run("discard", "--yes", w.ID).OK()
	w.refused("IN_TRASH")
}
