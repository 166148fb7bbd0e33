//go:build unix

package dashboard

import (
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestWorkIsReviewedMergedCleanedAndRestored(t *testing.T) {
	w, repo := shop(t)
	session := w.Session("--task", "greeting")
	w.Commit(session.Workspace, "hello.txt", "hello \x1b[2J\n"+strings.Repeat("more\n", 60)+"goodbye\n")
	w.Commit(session.Workspace, "a.png", "\x00picture")
	session.Exit()
	s := open(w, 80, 24)
	s.Press("4")
	s.selected("KEEP", "greeting", " B ", "UNMERGED_COMMITS")

	s.Press("d")
	rig.Omits(t, s.Await("2 files +62 -0", "Binary files", `+hello \x1b[2J`), "literal")
	s.AwaitColours("38;5;114m+hello")
	s.Press("End")
	s.escape("+goodbye")

	w.Write("hello.txt", "in the way")
	s.Press("m", "y")
	s.Await("That did not work", "hello.txt")
	s.escape("That did not work")
	w.Git(repo, "clean", "-f")
	s.Press("m", "y")
	s.selected("SAFE", "INTEGRATED")
	rig.Contains(t, w.Read("hello.txt"), "goodbye")

	s.Press("c")
	s.selected("TRASH", "greeting")
	s.Await("Trash: 1 worktree")
	rig.Equal(t, "the worktree is there", w.Exists(session.Workspace), false)
	s.Press("r")
	s.selected("SAFE", "greeting")
	rig.Contains(t, w.Read(w.Path(session.Workspace, "hello.txt")), "goodbye")
}

func TestWhatStaysInTheTrashIsNamedAndCanBeDeletedAlone(t *testing.T) {
	w, repo := shop(t)
	w.Commit(repo, ".gitignore", "*.db\n")
	other, session := w.Session("--task", "other"), w.Session("--task", "import")
	session.Do("echo rows > data.db")
	other.Exit()
	session.Exit()
	w.Run("cleanup", "--apply", other.ID).OK()
	s := open(w, 80, 24)
	s.Press("4")
	s.selected("SAFE", "import")
	s.Press("c")
	s.selected("TRASH", "import", "STAYS")
	s.Await("only copy of data.db", "D delete")
	s.Press("D")
	s.Await("Delete import (", "cannot be undone", "data.db")
	s.Press("y")
	s.Await("Deleted 1 worktree")
	trash := w.Run("trash", "list").OK().Stdout
	rig.Contains(t, trash, other.ID)
	rig.Omits(t, trash, session.ID)
}

func TestDiscardingAndEmptyingAskFirst(t *testing.T) {
	w, _ := shop(t)
	other, session := w.Session("--task", "other"), w.Session("--task", "draft")
	session.Do("echo unsaved > notes.txt")
	other.Exit()
	session.Exit()
	s := open(w, 100, 30)
	s.Press("5")
	s.selected("draft", "kept")
	s.Press("c")
	s.Await("Copied the command")
	s.AwaitCopy("multichat session --resume " + session.ID)
	s.escape("Copied the command")

	s.Press("4")
	s.selected("KEEP", "draft", "DIRTY")
	s.Press("x")
	s.Await("Discard draft (", "notes.txt")
	s.Press("y")
	s.selected("TRASH", "draft")
	s.Press("E")
	s.Await("It holds 1 worktree", "cannot be undone")
	w.Run("discard", other.ID, "--yes").OK()
	s.Press("y")
	s.Await("Deleted 1 worktree")
	trash := w.Run("trash", "list").OK().Stdout
	rig.Contains(t, trash, other.ID)
	rig.Omits(t, trash, session.ID)
}
