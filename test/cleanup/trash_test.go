package cleanup_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestIgnoredFilesAndCommitsThatWereResetAwayOutliveCleanup(t *testing.T) {
	w := newShop(t).finished()
	w.write(".env", "TOKEN=1\r\n")
	w.write("build/local.db", "\x00\xff\r\n")
	first := w.commit("a", "first try")
	w.git("reset", "-q", "--hard", "main")
	second := w.commit("a", "second try")
	w.git("reset", "-q", "--hard", "main")
	w.roundTrip(func() {
		w.removed("NO_OWN_COMMITS")
		w.collect()
		rig.Contains(t, w.Git(w.repo, "rev-list", "--all"), first, second)
	})
	rig.Contains(t, w.git("rev-list", "-g", "HEAD"), first, second)
	rig.Contains(t, w.git("rev-list", "-g", w.Branch), first, second)
}

func TestDiscardedWorkComesBackByteForByte(t *testing.T) {
	w := mainShop(t).finished()
	w.git("config", "core.autocrlf", "true")
	w.commit("dos.txt", "a\r\nb\r\n")
	w.commit("mixed.txt", "a\r\nb\nc\r")
	w.write("src/app.txt", "staged\n")
	w.git("add", "src/app.txt")
	w.write("src/app.txt", "then edited\r\n")
	w.write("planned", "")
	w.git("add", "-N", "planned")
	w.git("init", "-q", "inner")
	inner := w.Commit(w.at("inner"), "x", "x")
	rig.Must(t, os.Mkdir(w.at("empty"), 0o755))
	rig.Must(t, os.Remove(w.at("README.md")))

	w.Run("discard", w.ID).Exits(2, "CONFIRMATION_REQUIRED", "uncommitted")
	w.roundTrip(w.discard)
	rig.Equal(t, "the staged version", w.git("show", ":src/app.txt"), "staged")
	rig.Equal(t, "the nested commit", w.Git(w.at("inner"), "rev-parse", "HEAD"), inner)
}

func TestAStoppedMergeOrRebaseCanGoOnAfterARestore(t *testing.T) {
	for _, command := range []string{"merge", "rebase"} {
		t.Run(command, func(t *testing.T) {
			w := newShop(t).finished()
			w.commit("src/app.txt", "the session's\n")
			w.Commit(w.repo, "src/app.txt", "main's\n")
			w.write("README.md", "only in the autostash\n")
			w.try(command, "--autostash", "main")
			w.roundTrip(w.discard)
			w.git(command, "--abort")
			rig.Equal(t, "the autostash", w.Read(w.at("README.md")), "only in the autostash\n")
		})
	}
}

func TestAConflictStageThatNoCommitHasSurvives(t *testing.T) {
	w := newShop(t).finished()
	w.write("src/app.txt", "stashed\n")
	w.git("stash", "-q")
	w.commit("src/app.txt", "committed\n")
	w.try("stash", "apply")
	w.git("stash", "drop", "-q")
	w.roundTrip(w.discard)
	rig.Equal(t, "their side", w.git("show", ":3:src/app.txt"), "stashed")
}

func TestFilesThatGitCanReproduceTakeNoSpace(t *testing.T) {
	s := newShop(t)
	big := strings.Repeat("a line of a large file\n", 50000)
	s.Commit(s.repo, ".gitattributes", "dos.txt eol=crlf\nid.txt ident\n")
	s.Commit(s.repo, "id.txt", "$Id$\n")
	s.Commit(s.repo, "unix.txt", big)
	s.Commit(s.repo, "dos.txt", big)
	w := s.finished()
	rig.Contains(t, s.Read(w.at("dos.txt"))[:100]+s.Read(w.at("id.txt")), "\r\n", "$Id: ")
	before := s.files(w.Workspace)
	w.removed("NO_OWN_COMMITS")
	if size := s.trash()[0].Bytes; size == 0 || size > int64(len(big)/10) {
		t.Errorf("the trash takes %d bytes", size)
	}
	// A checkout would now give other bytes.
	s.Write(filepath.Join(s.repo, ".git", "info", "attributes"), "dos.txt eol=lf\nunix.txt eol=crlf\nid.txt -ident\n")
	w.restore()
	rig.Equal(t, "the files", s.files(w.Workspace), before)
}

func TestAUsersBranchIsNeverDeleted(t *testing.T) {
	w := newShop(t).finished()
	w.git("switch", "-qc", "mine")
	mine := w.commit("a", "a")
	w.roundTrip(w.discard)

	w.Git(w.repo, "switch", "-q", w.Branch) // the session's own branch is now the user's checkout
	w.discard()
	rig.Contains(t, w.Git(w.repo, "branch"), "mine", w.Branch)
	w.Git(w.repo, "switch", "-q", "mine")
	moved := w.Commit(w.repo, "b", "b")
	_, notes := w.restore()
	rig.Contains(t, notes, "detached")
	rig.Equal(t, "the restored HEAD and status", w.git("rev-parse", "HEAD")+w.git("status", "--porcelain"), mine)
	w.discard()
	w.Run("trash", "empty", "--yes").OK()
	rig.Equal(t, "the user's branch", w.Git(w.repo, "rev-parse", "mine"), moved)
}

func TestRestoreWhenTheNamesHaveBeenTaken(t *testing.T) {
	old := newShop(t).withSubmodule()
	library := old.Commit(old.at("lib"), "a", "the library's own commit")
	tip := old.commit("src/app.txt", "the session's\n")
	main := old.Commit(old.repo, "src/app.txt", "main's\n")
	old.git("-c", "sequence.editor=echo break >", "rebase", "-qi", "HEAD^")
	old.discard()
	old.Git(old.repo, "worktree", "add", "-q", "-b", old.Branch, old.Workspace)
	squatter := old.state()

	w, notes := old.restore()
	rig.Contains(t, notes, old.Workspace, old.Branch)
	rig.Equal(t, "the library", w.Git(w.at("lib"), "rev-parse", "HEAD"), library)
	rig.Equal(t, "the library's root", filepath.Clean(w.Git(w.at("lib"), "rev-parse", "--show-toplevel")), w.at("lib"))
	w.git("rebase", "--abort")
	rig.Equal(t, "the branch", w.git("branch", "--show-current")+w.git("rev-parse", "HEAD"), w.Branch+tip)
	rig.Equal(t, "what took the names", old.state(), squatter)
	rig.Equal(t, "the taken branch", w.git("rev-parse", old.Branch), main)
	rig.Contains(t, w.Run("path", w.Branch).OK().Stdout, w.Workspace)
	w.roundTrip(w.discard)
}

func TestRestoreWhenABranchBarsTheName(t *testing.T) {
	old := mainShop(t).finished()
	tip := old.commit("a", "a")
	old.discard()
	old.Git(old.repo, "branch", "chat")
	w, _ := old.restore()
	rig.Equal(t, "the branch", w.git("branch", "--show-current")+w.git("rev-parse", "HEAD"), w.Branch+tip)
}

func TestAFolderThatTheUserDeletedCanBeTakenOffTheList(t *testing.T) {
	for name, remove := range map[string]func(work){
		"by hand":  func(w work) { rig.Must(w.T, os.RemoveAll(w.Workspace)) },
		"with Git": func(w work) { w.Git(w.repo, "worktree", "remove", w.Workspace) },
	} {
		t.Run(name, func(t *testing.T) {
			w := newShop(t).finished()
			tip := w.commit("a", "a")
			remove(w)
			w.kept("WORKSPACE_MISSING")
			w.discard()
			rig.Equal(t, "rows", len(w.cleanup()), 0)
			w.collect()
			_, notes := w.restore()
			rig.Contains(t, notes, "already gone")
			rig.Equal(t, "the branch", w.Git(w.repo, "rev-parse", w.Branch), tip)
		})
	}
}

func TestARestoreWithNoFolderSaysHowToGoOn(t *testing.T) {
	w := newShop(t).finished()
	w.commit("a", "a")
	rig.Must(t, os.RemoveAll(w.Workspace))
	w.discard()
	said := w.Run("restore", w.ID).OK().Stdout
	rig.Contains(t, said, "multichat session --from "+w.Branch)
	rig.Omits(t, said, w.Workspace)
	next := w.Session("--project", w.repo, "--from", w.Branch)
	rig.Equal(t, "its commit's file", w.Read(filepath.Join(next.Workspace, "a")), "a")
}

func TestResumeTakesASessionOutOfTheTrash(t *testing.T) {
	w := newShop(t).finished()
	w.write("notes", "unsaved thoughts\n")
	w.discard()
	rig.Contains(t, w.Run("history").OK().Stdout, "multichat session --resume "+w.ID)
	w.Run("merge", w.ID).Exits(1, "IN_TRASH", "multichat restore")
	resumed := w.Session("--resume", w.ID)
	rig.Equal(t, "the file", w.Read(w.at("notes"))+resumed.Do("git status --porcelain"), "unsaved thoughts\n?? notes")
	resumed.Exit().OK()
	w.kept("DIRTY")
}

func TestEmptyingTheTrashLeavesNothing(t *testing.T) {
	w := newShop(t).finished()
	refs := w.Git(w.repo, "for-each-ref", "refs/heads/main")
	w.commit("a", "a")
	w.git("branch", "--set-upstream-to=main")
	w.discard()
	w.Run("trash", "empty").Exits(2, "CONFIRMATION_REQUIRED")
	rig.Contains(t, w.Run("trash", "empty", "--yes").OK().Stdout, "Deleted 1 worktree")
	rig.Equal(t, "the refs", w.Git(w.repo, "for-each-ref"), refs)
	rig.Omits(t, w.files(filepath.Join(w.Home, "workspaces"))+w.files(w.repo)+w.Git(w.repo, "config", "-l"), strings.TrimPrefix(w.ID, "session-"), w.Branch)
	w.Run("restore", w.ID).Exits(1, "NOT_IN_TRASH")
	rig.Omits(t, w.Run("history").OK().Stdout, "--resume")
}

func TestADamagedTrashEntryIsListedAndNeverDeleted(t *testing.T) {
	s := newShop(t)
	damaged, sound := s.finished(), s.finished()
	damaged.write(".env", "secret")
	s.cleanup("--apply")
	s.Write(filepath.Join(s.Home, "state", "trash", damaged.ID+".json"), "{}")
	rig.Equal(t, "entries", len(s.trash()), 2)
	s.Run("restore", damaged.ID).Exits(1, "TRASH_UNREADABLE")
	s.Run("trash", "empty", "--yes").Exits(1, "TRASH_UNREADABLE")
	rig.Equal(t, "the sound one is in the trash", sound.inTrash(), false)
	rig.Contains(t, s.files(filepath.Join(s.Home, "workspaces")), ".env")
}

func TestARestoreThatCannotBeMadeKeepsTheTrash(t *testing.T) {
	w := newShop(t).finished()
	w.write("notes", "mine")
	w.roundTrip(func() {
		w.discard()
		rig.Must(t, os.Rename(w.repo, w.repo+"-moved"))
		w.Run("restore", w.ID).Exits(1, "RESTORE_FAILED", ".trash")
		rig.Must(t, os.Rename(w.repo+"-moved", w.repo))
	})
}

func TestOtherKindsOfRepository(t *testing.T) {
	configured := func(settings ...string) func(*rig.World) shop {
		return func(w *rig.World) shop {
			s := openShop(w)
			for _, key := range settings {
				s.Git(s.repo, "config", key, "true")
			}
			return s
		}
	}
	cloned := func(flags ...string) func(*rig.World) shop {
		return func(w *rig.World) shop {
			s := openShop(w)
			s.repo = s.Clone("file://"+filepath.ToSlash(s.repo), "the clône", flags...)
			return s
		}
	}
	newGit := func(w *rig.World) *rig.World {
		path := filepath.Dir(rig.NeedNewGit(w.T)) + string(os.PathListSeparator) + os.Getenv("PATH")
		return w.With("PATH=" + path)
	}
	for name, open := range map[string]func(*rig.World) shop{
		"SHA-256":     func(w *rig.World) shop { return openShop(w, "--object-format=sha256") },
		"split index": configured("core.splitIndex", "extensions.worktreeConfig"),
		"many files":  configured("feature.manyFiles"), // apart, since a newer Git loses a split index that has no checksum
		"bare":        cloned("--bare"),
		"shallow":     cloned("--depth=1"),
		"reftable":    func(w *rig.World) shop { return openShop(newGit(w), "--ref-format=reftable") },
		"relative":    func(w *rig.World) shop { return configured("worktree.useRelativePaths")(newGit(w)) },
	} {
		t.Run(name, func(t *testing.T) {
			skipIfShort(t)
			t.Parallel()
			w := open(rig.New(t)).finished()
			lost := w.commit("a", "reset away")
			w.git("reset", "-q", "--hard", "main")
			w.commit("a", "a")
			w.commit("b", "b")
			w.write("c", "staged")
			w.git("add", "c")
			rig.Contains(t, w.Run("diff", w.ID).OK().Stdout, "+staged")
			w.roundTrip(w.discard)
			w.git("cat-file", "-e", lost)
			w.git("commit", "-qm", "Add c")
			w.Run("merge", "--squash", w.ID).OK()
			w.removed("INTEGRATED")
			w.write("squatter", "")
			w, _ = w.restore()
			w.roundTrip(func() { w.removed("INTEGRATED") })
		})
	}
}

func TestALockThatGitLeftBehindDelaysAndLosesNothing(t *testing.T) {
	w := newShop(t).finished()
	w.commit("a", "a")
	before := w.state()
	w.git("config", "core.packedRefsTimeout", "0")
	lock := w.Write(filepath.Join(w.repo, ".git", "packed-refs.lock"), "")
	w.discard()
	w.restore()
	rig.Equal(t, "the worktree", w.state(), before)
	w.Run("discard", "--yes", w.ID).Exits(1, "packed-refs.lock")
	rig.Must(t, os.Remove(lock))
	w.roundTrip(w.discard)
}

func TestAnEntryThatWasCutShortIsListedWithItsSize(t *testing.T) {
	w := newShop(t).finished()
	w.write("notes.txt", strings.Repeat("x", 50_000))
	w.discard()
	w.editEntry(func(entry map[string]any) { entry["phase"], entry["size"] = "thinning", 0 })
	if listed := w.trash(); len(listed) != 1 || listed[0].Bytes < 50_000 {
		t.Errorf("the trash lists %+v", listed)
	}
}
