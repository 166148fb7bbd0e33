package conflicts

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestOneLineConflictsAndOneFileOnlyOverlaps(t *testing.T) {
	s := newShopEverywhere(t)
	one, two := s.start(), s.start()
	s.edit(one.Workspace, 1, "one")
	s.edit(two.Workspace, 20, "two")
	rig.Equal(t, "the conflicts", foreseen(s.await(one.ID, "CHAT-2 also changed page.txt", warnings)), "")
	for range 2 {
		s.edit(two.Workspace, 1, "two")
		s.await(one.ID, "will conflict with CHAT-2 in page.txt; CHAT-2 also changed page.txt", warnings)
		s.await(one.ID, two.ID+": page.txt", foreseen)
		s.await(two.ID, one.ID+": page.txt", foreseen)
		s.edit(one.Workspace, 1, "two") // the one that did not find the conflict ends it
		s.await(two.ID, "CHAT-1 also changed page.txt", warnings)
		s.edit(one.Workspace, 1, "one")
		s.edit(two.Workspace, 1, "line 1 of page")
		s.await(one.ID, "", foreseen)
	}
}

func TestAMergedSessionsConflictPassesToMain(t *testing.T) {
	for name, merge := range map[string]func(shop, *rig.Session){
		"a merge":  func(s shop, one *rig.Session) { s.Run("merge", one.ID).OK() },
		"a squash": func(s shop, one *rig.Session) { s.Run("merge", one.ID, "--squash").OK() },
		"a squash by hand": func(s shop, one *rig.Session) {
			s.Git(s.repo, "merge", "--squash", one.Branch)
			s.commit(s.repo)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			one, two, idle := s.start(), s.start(), s.start()
			s.edit(one.Workspace, 1, "one")
			s.commit(one.Workspace)
			s.edit(two.Workspace, 1, "two")
			s.await(two.ID, one.ID+": page.txt", foreseen)
			s.await(one.ID, "merged false, ahead 1", standing)
			merge(s, one)
			rig.Equal(t, "the conflicts", foreseen(s.await(two.ID, "will conflict with main in page.txt", warnings)), main+": page.txt")
			rig.Omits(t, s.await(one.ID, "merged true, ahead 0", standing).Git.Summary, "ahead")
			s.Git(idle.Workspace, "merge", "main")
			rig.Equal(t, "a session with no work", standing(s.seen(idle)), "merged false, ahead 0")

			s.edit(one.Workspace, 1, "one again") // which git merge would stop at, after a squash
			rig.Equal(t, "with an edit", standing(s.seen(one)), "merged false, ahead 0")
			s.commit(one.Workspace)
			rig.Equal(t, "with another commit", standing(s.seen(one)), "merged false, ahead 1")
			s.await(one.ID, two.ID+": page.txt", foreseen)
			s.Run("merge", one.ID, "--squash").OK()
			s.await(one.ID, "merged true, ahead 0", standing)

			s.Git(s.repo, "revert", "--no-edit", "HEAD")
			s.await(one.ID, "false", func(r row) string { return fmt.Sprint(r.Merged) })
		})
	}
}

func TestASquashedSessionStaysMergedWhenItCatchesUp(t *testing.T) {
	s := newShop(t)
	for line, how := range [][]string{{"merge", "--no-edit", "main"}, {"rebase", "main"}, {"reset", "--hard", "main"}} {
		session := s.start()
		s.edit(session.Workspace, 5*line, "mine")
		s.commit(session.Workspace)
		s.Run("merge", session.ID, "--squash").OK()
		s.Commit(s.repo, "other.txt", how[0])
		s.Git(session.Workspace, how...)
		rig.Equal(t, "after git "+how[0], standing(s.seen(session)), "merged true, ahead 0")
	}
	dropped := s.start()
	s.Commit(dropped.Workspace, "dropped.txt", "dropped\n")
	s.Commit(s.repo, "other.txt", "later")
	s.Git(dropped.Workspace, "reset", "--hard", "main")
	rig.Equal(t, "with its work thrown away", standing(s.seen(dropped)), "merged false, ahead 0")
}

func TestOverlapIsOwnWorkOnly(t *testing.T) {
	for _, verb := range []string{"merge", "rebase"} {
		t.Run(verb, func(t *testing.T) {
			s := newShop(t)
			one := s.start()
			s.edit(one.Workspace, 1, "one")
			s.commit(one.Workspace)
			s.edit(s.repo, 1, "main")
			s.Write(s.Path(s.repo, "theirs.txt"), page("theirs", nil))
			s.commit(s.repo)
			two := s.start()
			s.Write(s.Path(two.Workspace, "theirs.txt"), page("theirs", map[int]string{3: "two"}))
			s.seen(two)
			rig.Equal(t, "git "+verb+" stops", s.In(one.Workspace).Exec("git", verb, "main").Code != 0, true)
			rig.Equal(t, "in the middle", warnings(s.seen(one)), "will conflict with main in page.txt")
			s.Write(s.Path(one.Workspace, "page.txt"), page("page", map[int]string{1: "both"}))
			s.Git(one.Workspace, "add", "page.txt")
			s.await(one.ID, "", warnings)
			s.With("GIT_EDITOR=true").Git(one.Workspace, verb, "--continue")
			rig.Equal(t, "afterwards", warnings(s.seen(one))+warnings(s.row(two.ID)), "")
			s.edit(two.Workspace, 20, "two")
			s.await(one.ID, "CHAT-2 also changed page.txt", warnings)
		})
	}
}

func TestNoSessionIsBlamedForItsBase(t *testing.T) {
	s := newShop(t)
	old := s.start()
	s.edit(old.Workspace, 1, "old")
	s.edit(s.repo, 1, "main")
	s.commit(s.repo)
	parent := s.start()
	s.edit(parent.Workspace, 20, "parent")
	s.commit(parent.Workspace)
	child := s.start("--from", parent.Branch)
	rig.Equal(t, "the child with no work", warnings(s.seen(child)), "")
	s.edit(child.Workspace, 20, "child")
	s.seen(parent)
	rig.Equal(t, "the child", foreseen(s.seen(child)), "")
	s.await(old.ID, main+": page.txt", foreseen)

	s.Run("merge", parent.ID, "--squash").OK()
	s.await(child.ID, "1 changed, behind 1", func(r row) string { return r.Git.Summary })
	rig.Equal(t, "the child, after its parent's squash", foreseen(s.seen(child)), "")
	s.edit(parent.Workspace, 20, "parent again")
	s.await(child.ID, parent.ID+": page.txt", foreseen)
}

func TestARemoteCanonicalRefGoesWithItsLocalBranch(t *testing.T) {
	s := newShop(t)
	origin := s.repo
	s.repo = s.Clone(origin, "clone")
	named, usual := s.start("--canonical-ref", "origin/main"), s.start()
	s.edit(named.Workspace, 1, "mine")
	s.edit(s.repo, 1, "local")
	s.commit(s.repo)
	rig.Equal(t, "the conflicts", foreseen(s.await(named.ID, "will conflict with main in page.txt", warnings)), "refs/remotes/origin/main: page.txt")
	s.Git(s.repo, "reset", "--hard", "origin/main")
	s.await(named.ID, "", foreseen)

	s.Commit(usual.Workspace, "feature.txt", "feature\n")
	s.Commit(origin, "feature.txt", "feature\n") // as a forge squashes it
	s.edit(origin, 1, "remote")
	s.commit(origin)
	s.Git(s.repo, "fetch")
	s.await(named.ID, "will conflict with origin/main in page.txt", warnings)
	s.await(usual.ID, "merged true, ahead 0", standing)
}

func TestAFinishedSessionCountsUntilItIsMergedOrDiscarded(t *testing.T) {
	s := newShopEverywhere(t)
	live := s.start()
	s.edit(live.Workspace, 1, "live")
	s.seen(live)
	finish := func() *rig.Session {
		session := s.start()
		s.edit(session.Workspace, 1, "finished")
		session.Exit().OK()
		s.await(live.ID, "will conflict with the finished "+session.ID+" in page.txt", warnings)
		return session
	}
	first := finish()
	s.Run("discard", first.ID, "--yes").OK()
	s.await(live.ID, "", foreseen)
	s.Run("restore", first.ID).OK()
	s.await(live.ID, first.ID+": page.txt", foreseen)
	resumed := s.Session("--resume", first.ID)
	s.edit(resumed.Workspace, 1, "line 1 of page")
	s.await(live.ID, "", foreseen)
	resumed.Exit().OK()

	second := finish()
	s.commit(second.Workspace)
	s.Run("merge", second.ID, "--squash").OK()
	s.await(live.ID, main+": page.txt", foreseen)
	live.Exit().OK()
	rig.Equal(t, "what is kept once no session is live", strings.Join(s.list(s.Path(s.Home, "state", "forecasts")), " "), "changed")
}

func TestEditsInPlaceAndInNewFoldersAreSeen(t *testing.T) {
	s := newShop(t)
	here, beside, apart := s.start("--no-worktree"), s.start("--no-worktree"), s.start()
	for _, text := range []string{"theirs\n", "mine\n"} {
		s.Write(s.Path(apart.Workspace, "new/deep/file.txt"), text)
		s.seen(apart)
	}
	s.Write(s.Path(s.repo, "new/deep/file.txt"), "theirs\n")
	for _, session := range []*rig.Session{here, beside} {
		s.await(session.ID, apart.ID+": new/deep/file.txt", foreseen)
	}
	s.commit(s.repo)
	s.await(apart.ID, main+": new/deep/file.txt", foreseen)
}

func TestTwoSessionsInTheStashAreWarned(t *testing.T) {
	s := newShop(t)
	one, two, other := s.start(), s.start(), s.start()
	s.edit(s.repo, 1, "the user's")
	s.Git(s.repo, "stash")
	for range 2 {
		s.edit(one.Workspace, 1, "one")
		one.Do("git stash")
		rig.Equal(t, "the warnings of the only one", warnings(s.seen(one)), "")
		s.edit(two.Workspace, 1, "two")
		two.Do("git stash")
		s.await(one.ID, "has entries in the shared stash, as well as CHAT-2", warnings)
		s.await(two.ID, "has entries in the shared stash, as well as CHAT-1", warnings)
		rig.Equal(t, "the warnings of one with no entry", warnings(s.row(other.ID)), "")
		s.Git(s.repo, "stash", "drop", "stash@{1}")
		s.await(two.ID, "", warnings)
		two.Do("git stash drop")
	}
	s.Git(one.Workspace, "branch", "-m", "fix/login") // as an agent does, past the guard that notes entries
	for _, session := range []string{one.Workspace, two.Workspace} {
		s.edit(session, 1, "again")
		s.Git(session, "stash")
	}
	s.await(two.ID, "has entries in the shared stash, as well as CHAT-1", warnings)
}

func TestARepositoryWithReftableAndSHA256(t *testing.T) {
	git := rig.NeedNewGit(t)
	s := newShop(t)
	s.World = s.With("PATH=" + filepath.Dir(git) + string(os.PathListSeparator) + os.Getenv("PATH"))
	s.repo = s.Path("new")
	s.Exec(git, "init", "-q", "--ref-format=reftable", "--object-format=sha256", s.repo).OK()
	run := func(dir string, args ...string) { s.In(dir).Exec(git, args...).OK() }
	s.Write(s.Path(s.repo, "page.txt"), page("page", nil))
	run(s.repo, "add", "--all")
	run(s.repo, "commit", "-qm", "Begin")
	one, two := s.start(), s.start()
	s.edit(one.Workspace, 1, "one")
	s.edit(two.Workspace, 1, "two")
	s.await(two.ID, one.ID+": page.txt", foreseen)
	run(one.Workspace, "commit", "-qam", "Work")
	s.Run("merge", one.ID, "--squash").OK()
	s.await(two.ID, main+": page.txt", foreseen)
	s.await(one.ID, "merged true, ahead 0", standing)
}

func TestUncommittedWorkThatMainTookAndChangedIsNoConflict(t *testing.T) {
	s := newShop(t)
	session := s.start()
	s.edit(session.Workspace, 1, "mine")
	s.edit(s.repo, 1, "mine")
	s.commit(s.repo)
	s.edit(s.repo, 1, "mine, improved")
	s.commit(s.repo)
	rig.Equal(t, "the conflicts", foreseen(s.await(session.ID, "1 changed, behind 2", func(r row) string { return r.Git.Summary })), "")
	s.commit(session.Workspace)
	rig.Contains(t, s.Run("merge", session.ID).OK().Stdout, "Nothing to merge")
}
