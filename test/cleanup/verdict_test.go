package cleanup_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestWorkThatIsNotCommittedIsKept(t *testing.T) {
	hide := func(flag string) func(work) {
		return func(w work) {
			w.git("update-index", flag, "src/app.txt")
			w.write("src/app.txt", "hidden\n")
			rig.Equal(w.T, "git status", w.git("status", "--porcelain"), "")
		}
	}
	s := newShop(t)
	s.Git(s.repo, "config", "status.showUntrackedFiles", "no")
	for _, c := range []struct {
		name, code, word string
		do               func(work)
	}{
		{"an edit", "DIRTY", "src/app.txt", func(w work) { w.write("src/app.txt", "new\n") }},
		{"an untracked file", "DIRTY", "notes/a.txt", func(w work) { w.write("notes/a.txt", "new\n") }},
		{"a staged edit that the file no longer has", "DIRTY", "src/app.txt", func(w work) {
			w.write("src/app.txt", "staged\n")
			w.git("add", ".")
			w.write("src/app.txt", lines)
		}},
		{"skip-worktree", "DIRTY", "src/app.txt", hide("--skip-worktree")},
		{"assume-unchanged", "DIRTY", "src/app.txt", hide("--assume-unchanged")},
		{"a hidden deletion", "DIRTY", "README.md", func(w work) {
			w.git("update-index", "--skip-worktree", "README.md")
			rig.Must(w.T, os.Remove(w.at("README.md")))
		}},
		{"a nested repository", "DIRTY", "inner/", func(w work) { w.git("init", "-q", "inner") }},
		{"a commit on a detached HEAD", "FOREIGN_WORKTREE_STATE", "detached", func(w work) {
			w.git("switch", "-q", "--detach")
			w.commit("a", "a")
		}},
		{"the canonical branch", "FOREIGN_WORKTREE_STATE", "main, its canonical branch", func(w work) { w.git("switch", "-q", "--ignore-other-worktrees", "main") }},
		{"a merge under way", "OPERATION_IN_PROGRESS", "merge", func(w work) { w.conflict("merge") }},
		{"a rebase under way", "OPERATION_IN_PROGRESS", "rebase", func(w work) { w.conflict("rebase") }},
		{"a bisection", "OPERATION_IN_PROGRESS", "bisect", func(w work) { w.git("bisect", "start") }},
		{"the user's lock", "WORKTREE_LOCKED", "mine", func(w work) { w.git("worktree", "lock", "--reason", "mine", ".") }},
		{"a worktree in an ignored folder", "NESTED_WORKTREE", "inner", func(w work) { w.git("worktree", "add", "-q", "--detach", "build/inner") }},
		{"a rewritten base", "BASE_INCORRECT", "base", func(w work) { w.git("commit", "-q", "--amend", "-m", "Reworded") }},
		{"a damaged index", "CHECK_FAILED", "index", func(w work) { w.Write(filepath.Join(w.adminDir(), "index"), "junk") }},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := shop{s.For(t), s.repo}.finished()
			c.do(w)
			index := w.files(w.adminDir())
			w.kept(c.code, c.word)
			rig.Equal(t, "the admin folder", w.files(w.adminDir()), index)
		})
	}
}

func TestFlagsOnUnchangedFilesAndSparseCheckoutsAreNoWork(t *testing.T) {
	s := newShop(t)
	flagged := s.finished()
	flagged.git("update-index", "--skip-worktree", "README.md")
	flagged.git("update-index", "--assume-unchanged", "src/app.txt")
	flagged.roundTrip(func() { flagged.removed("NO_OWN_COMMITS") })

	sparse := s.finished()
	sparse.git("sparse-checkout", "set", "--cone", "--sparse-index", "docs")
	rig.Equal(t, "a file outside the cone exists", s.Exists(sparse.at("src")), false)
	sparse.roundTrip(func() { sparse.removed("NO_OWN_COMMITS") })
	sparse.write("src/app.txt", "outside the cone\n")
	sparse.kept("DIRTY", "src/app.txt")
}

func TestSubmodules(t *testing.T) {
	for _, c := range []struct {
		name, code, word string
		do               func(w work, lib string)
	}{
		{"clean", "", "", func(work, string) {}},
		{"edited", "DIRTY", "lib", func(w work, _ string) { w.write("lib/README.md", "new\n") }},
		{"with a hidden edit", "DIRTY", "lib/README.md", func(w work, lib string) {
			w.Git(lib, "update-index", "--assume-unchanged", "README.md")
			w.write("lib/README.md", "new\n")
		}},
		{"with a file that its settings hide", "DIRTY", "lib", func(w work, lib string) {
			w.Git(lib, "config", "status.showUntrackedFiles", "no")
			w.git("config", "submodule.lib.ignore", "all")
			w.write("lib/new", "new\n")
		}},
		{"not checked out, with a file", "DIRTY", "lib/new", func(w work, _ string) {
			w.git("submodule", "-q", "deinit", "lib")
			w.write("lib/new", "new\n")
		}},
		{"with a commit that was left", "SUBMODULE_WORK", "a commit", func(w work, lib string) {
			w.Commit(lib, "a", "a")
			w.git("submodule", "-q", "update")
		}},
		{"with a commit that main points at", "SUBMODULE_WORK", "a commit", func(w work, lib string) {
			w.Commit(lib, "a", "a")
			w.git("commit", "-qam", "Move the library on")
			w.Git(w.repo, "merge", "-q", w.Branch)
		}},
		{"with a branch", "SUBMODULE_WORK", "a branch", func(w work, lib string) { w.Git(lib, "branch", "idea") }},
		{"with a stash, and no longer checked out", "SUBMODULE_WORK", "a stash", func(w work, lib string) {
			w.write("lib/README.md", "new\n")
			w.Git(lib, "stash", "-q")
			w.git("submodule", "-q", "deinit", "lib")
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newShop(t).withSubmodule()
			c.do(w, w.at("lib"))
			if c.code == "" {
				w.roundTrip(func() { w.removed("NO_OWN_COMMITS") })
				return
			}
			w.kept(c.code, c.word)
			w.roundTrip(w.discard)
		})
	}
}

func TestAFolderThatIsNoLongerTheWorktreeIsKept(t *testing.T) {
	for _, c := range []struct {
		name, code string
		do         func(work)
	}{
		{"its .git is gone", "NOT_A_WORKTREE", func(w work) { rig.Must(w.T, os.Remove(w.at(".git"))) }},
		{"its entry is gone", "NOT_A_WORKTREE", func(w work) { rig.Must(w.T, os.RemoveAll(w.adminDir())) }},
		{"it is a clone now", "WORKSPACE_MISMATCH", func(w work) {
			rig.Must(w.T, os.RemoveAll(w.Workspace))
			w.Git(".", "clone", "-q", "-b", w.Branch, w.repo, w.Workspace)
		}},
		{"it is another repository's worktree", "WORKSPACE_MISMATCH", func(w work) {
			rig.Must(w.T, os.RemoveAll(w.Workspace))
			w.Git(w.Repo("other"), "worktree", "add", "-q", "-b", w.Branch, w.Workspace)
		}},
		{"it is a copy of a worktree that moved", "WORKSPACE_MISMATCH", func(w work) {
			w.Git(w.repo, "worktree", "move", w.Workspace, w.Path("moved"))
			rig.Must(w.T, os.CopyFS(w.Workspace, os.DirFS(w.Path("moved"))))
		}},
		{"its repository moved", "REPOSITORY_MISSING", func(w work) { rig.Must(w.T, os.Rename(w.repo, w.repo+"-moved")) }},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newShop(t).finished()
			c.do(w)
			w.kept(c.code)
			w.Run("discard", "--yes", w.ID).Exits(1, c.code)
			rig.Equal(t, "the folder exists", w.Exists(w.at("README.md")), true)
		})
	}
}

func TestOneBadRecordHidesNothing(t *testing.T) {
	s := newShop(t)
	damaged, sound := s.finished(), s.finished()
	s.Write(damaged.record(), "{")
	stray := filepath.Dir(s.Write(filepath.Join(s.Home, "workspaces", "stray", "file"), "mine"))
	codes := map[string]string{}
	for _, got := range s.cleanup("--apply") {
		codes[got.Workspace] = got.Verdict + " " + got.Code
	}
	rig.Equal(t, "rows", len(codes), 3)
	rig.Equal(t, "the damaged one", codes[damaged.Workspace], "KEEP RECORD_UNREADABLE")
	rig.Equal(t, "the stray one", codes[stray], "KEEP NO_RECORD")
	rig.Equal(t, "the sound one", codes[sound.Workspace], "SAFE NO_OWN_COMMITS")
	rig.Equal(t, "they exist", s.Exists(damaged.Workspace) && s.Exists(stray), true)
}

func TestALiveOrLeasedSessionIsKeptAndProtectedFromGit(t *testing.T) {
	s := newShop(t)
	live := s.Session("--project", s.repo)
	w := work{s, live.Header}
	rig.Equal(t, "rows while it is live", len(s.cleanup("--apply")), 0)
	w.kept("SESSION_LIVE", "CHAT-1")
	s.Run("discard", "--yes", w.ID).Exits(3, "SESSION_LIVE")
	s.In(s.repo).Exec("git", "worktree", "remove", "--force", w.Workspace).Exits(128, "MultiChat")

	lease := strings.TrimSpace(s.Run("lease", "new", "--session", w.ID, "--owner", "ci").OK().Stdout)
	live.Exit().OK()
	w.kept("LEASE_ACTIVE")
	s.Run("discard", "--yes", w.ID).Exits(3, "LEASE_ACTIVE")
	rig.Must(t, os.Rename(w.Workspace, s.Path("away")))
	s.Git(s.repo, "worktree", "prune")
	rig.Must(t, os.Rename(s.Path("away"), w.Workspace))
	s.Run("lease", "close", lease).OK()
	w.removed("NO_OWN_COMMITS")
}

func TestTheUsersOwnWorktreeOnAnUnpluggedDiskIsUntouched(t *testing.T) {
	s := newShop(t)
	s.Git(s.repo, "worktree", "add", "-q", "-b", "mine", s.Path("disk", "mine"))
	rig.Must(t, os.Rename(s.Path("disk"), s.Path("unplugged")))
	entry := filepath.Join(s.repo, ".git", "worktrees", "mine")
	before := s.files(entry)
	w := s.finished()
	w.removed("NO_OWN_COMMITS")
	w.restore()
	w.discard()
	s.Run("trash", "empty", "--yes").OK()
	rig.Equal(t, "its entry", s.files(entry), before)
	rig.Must(t, os.Rename(s.Path("unplugged"), s.Path("disk")))
	rig.Equal(t, "its branch", s.Git(s.Path("disk", "mine"), "branch", "--show-current"), "mine")
}

func TestEmptyListsAndSessionsWithNoWorktree(t *testing.T) {
	s := newShop(t)
	inPlace := s.finished("--no-worktree")
	for _, command := range [][]string{{"cleanup"}, {"trash", "list"}, {"trash", "empty"}} {
		rig.Equal(t, command[0], strings.TrimSpace(s.Run(append(command, "--json")...).OK().Stdout), "[]")
	}
	for _, command := range [][]string{{"cleanup", "--apply"}, {"discard", "--yes"}, {"merge"}, {"restore"}} {
		s.Run(append(command, inPlace.ID)...).Exits(2, "NO_WORKTREE")
		s.Run(append(command, "nobody")...).Exits(2, "SESSION_NOT_FOUND")
	}
}

func TestAProcessThatWorksThereKeepsTheWorktree(t *testing.T) {
	w := mainShop(t).finished()
	name := "cat"
	if runtime.GOOS == "windows" {
		name = "cmd"
	}
	user := w.Launch(w.In(w.at("src")).Program(name))
	user.Write("echo here\n")
	user.AwaitOutput("here")
	w.kept("IN_USE", name, strconv.Itoa(user.PID))
	w.write("a", "a")
	w.Run("discard", "--yes", w.ID).Exits(3, "IN_USE", name)
	user.CloseInput()
	user.Wait()
	w.discard()
}
