package landing

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestAProjectInASubfolderIsCheckedThereWhileItsUserIsOnAnotherBranch(t *testing.T) {
	s := newShop(t)
	s.Commit(s.repo, "web/names.def", "page\n")
	s.project(map[string]any{"path": s.Path("web")})
	session := s.Session("--project", "web")
	s.Commit(session.Workspace, "web/cart.use", "page\n")
	s.Git(session.Workspace, "branch", "-m", "fix/cart")
	s.Git(s.repo, "switch", "-q", "-c", "other")
	rig.Equal(t, "removed", s.land(0, "fix/cart")[0].Removed, true)
	rig.Equal(t, "the check's folder", filepath.Base(s.runs("passed")[0].Dir), "web")
	rig.Equal(t, "main", s.Git(s.repo, "show", "main:web/cart.use"), "page")
	s.isTidy()
}

func TestHomesTakeTurnsAtARepositoryAndRepositoriesDoNot(t *testing.T) {
	s := newShop(t)
	other := s
	other.World = s.With("MULTICHAT_HOME=" + s.Path("..", "other"))
	s.Write(filepath.Join("..", "other", "config.json"), s.Read(s.SettingsFile()))
	first, second, third := s.worker("first", "1.txt", "x"), other.worker("second", "2.txt", "x"), s.worker("third", "3.txt", "x")
	s.closeGate()
	waiting := []*rig.Process{s.queue(first)}
	s.awaitCheck(1)
	waiting = append(waiting, other.queue(second))
	rig.Eventually(t, "the holder to be named", func() bool { return strings.Contains(other.row(second).Landing.Step, "for the home "+s.Home) })
	apart := s.Session("--project", s.Repo("../depot"))
	s.Commit(apart.Workspace, "a.txt", "x")
	s.land(0, apart.ID, "--check", "git status")
	waiting = append(waiting, s.queue(third))
	rig.Equal(t, "checks while the first runs", len(s.runs("began")), 1)
	s.openGate()
	for _, p := range waiting {
		p.Wait().OK()
	}
	rig.Equal(t, "main", s.Git(s.repo, "log", "-3", "--first-parent", "--format=%s"), "Merge: third\nMerge: second\nMerge: first")
}

func TestAChatThatLandsItselfStaysAndCanLandAgain(t *testing.T) {
	s := newShop(t)
	session := s.worker("cart", "cart.use", "price", "debug.txt", "x")
	rig.Contains(t, session.Do("multichat land --squash"), "passed the check", "this command runs in it")
	s.Git(session.Workspace, "rm", "-q", "debug.txt")
	rig.Equal(t, "removed", s.land(0, "1", "--commit", "--squash")[0].Removed, true)
	rig.Equal(t, "what it took back is on main", s.Exists("debug.txt"), false)
	for _, r := range s.runs("began") {
		rig.Equal(t, "the check has the chat's identity", r.variable("MULTICHAT_SESSION_ID") == session.ID, false)
	}
}

func TestWorkThatBuildsOnAFailureDoesNotCountAsLanded(t *testing.T) {
	s := newShop(t)
	base := s.worker("base", "cart.use", "missing")
	s.Commit(s.Session("--from", base.Branch).Workspace, "more.txt", "x")
	before := s.main()
	for _, l := range s.land(1, "2", "1") {
		rig.Equal(t, "code", l.Code, "LAND_CHECK_FAILED")
	}
	rig.Equal(t, "main", s.main(), before)
}

func TestTheCheckIsThatOfTheRepositoryWhereverASessionStarted(t *testing.T) {
	for name, project := range map[string]func(shop) string{
		"in a subfolder": func(s shop) string { return "web" },
		"in a subfolder with an entry that has none": func(s shop) string {
			s.Run("project", "set", "web", "--check", "").OK()
			return "web"
		},
		"in a linked worktree": func(s shop) string {
			s.Git(s.repo, "worktree", "add", "-q", "-b", "side", s.Path("..", "side"))
			return s.Path("..", "side", "web")
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			s.World = s.With("PATH=" + filepath.Dir(judge(t)) + string(os.PathListSeparator) + os.Getenv("PATH"))
			s.Commit(s.repo, "web/page.txt", "x")
			session := s.Session("--project", project(s), "--canonical-ref", "main")
			s.Commit(session.Workspace, "cart.use", "missing")
			rig.Contains(t, s.Run("check", "1").Exits(1).Stdout, "undefined: missing")
			rig.Contains(t, s.Read(s.land(1, "1")[0].Log), "undefined: missing")
		})
	}
}

func TestBlankSettingsDoNotLetALandingGoUnchecked(t *testing.T) {
	s := newShop(t)
	s.worker("cart", "cart.use", "missing")
	s.Write(s.SettingsFile(), "")
	rig.Equal(t, "code", s.land(1, "1")[0].Code, "CONFIG_INVALID")
}

func TestADeletionIsNotLandedByARenameOfTheFile(t *testing.T) {
	s := newShop(t)
	session := s.worker("drop it")
	s.Git(session.Workspace, "rm", "-q", "README.md")
	s.Git(session.Workspace, "commit", "-qm", "Drop it")
	s.Git(s.repo, "mv", "README.md", "ABOUT.md")
	s.Git(s.repo, "commit", "-qm", "Rename it")
	rig.Eventually(t, "the conflict to be foreseen", func() bool { return len(s.row(session).Conflicts) == 1 })
	l := s.land(1, "1")[0]
	rig.Contains(t, l.Code+l.Error, "MERGE_CONFLICT", "ABOUT.md")
	session.Exit()
	rig.Contains(t, s.Run("cleanup").OK().Stdout, "KEEP")
}
