//go:build unix

package commit_test

import (
	"fmt"
	"strings"
	"testing"

	"multichat/test/rig"
)

func (s shop) dashboard(shows string) *rig.Terminal {
	s.T.Helper()
	rig.Need(s.T, "tmux")
	term := s.In(s.repo).Terminal(80, 24)
	term.Await("MultiChat", shows)
	return term
}

func TestTheDashboardCommitsOnlyWhatItShowed(t *testing.T) {
	s := newShop(t)
	w := work{s, s.Session("--project", s.repo, "--task", "Fix login").Header}
	term := s.dashboard("Fix login")
	term.Press("C")
	term.Await("Nothing to commit")

	w.write("app.txt", "changed\n")
	for i := range 30 {
		w.write(fmt.Sprintf("new/%02d.txt", i), "new\n")
	}
	term.Press("C")
	term.Await("31 files", "modified  app.txt", "added     new/00.txt", "Message")
	term.Press("NPage", "NPage", "NPage")
	term.Await("new/29.txt")
	term.Type(" for good")
	w.write("zebra.txt", "unseen\n")
	term.Press("Enter")
	term.Await("The files changed", "32 files", "zebra.txt  not listed before", "Fix login for good")
	rig.Equal(t, "the commits", w.git("rev-list", "--count", "main.."), "0")

	s.hook("pre-commit", "echo the linter says no; exit 1")
	term.Press("Enter")
	term.Await("the linter says no")
	s.hook("pre-commit", "true")
	term.Press("Escape")
	term.Until("the form again", func(screen string) bool { return !strings.Contains(screen, "linter") })
	term.Press("Enter")
	term.Await("Committed 32 files")
	rig.Equal(t, "the commit", w.message()+w.status(), "Fix login for good")
}

func TestTheDashboardHandsAConflictToTheAgent(t *testing.T) {
	s := newShop(t)
	w := s.agent("--task", "Fix login")
	term := s.dashboard("Fix login")
	s.Commit(s.repo, "other.txt", "other\n")
	term.Press("S")
	term.Await("Merged main")

	w.write("app.txt", "the session's\n")
	s.Commit(s.repo, "app.txt", "main's\n")
	before := w.state()
	term.Press("S")
	term.Await("Nothing was changed", "app.txt", "Ask its agent", "committed first")
	rig.Equal(t, "the session", w.state(), before)
	term.Press("y")
	term.Await("Asked the agent")
	w.awaitHeard("A merge of main", "app.txt")

	term.Press("C")
	term.Await("still has conflicts")
	term.Press("n")
	term.Until("no dialog", func(screen string) bool { return !strings.Contains(screen, "still has") })
	w.write("app.txt", "both\n")
	term.Press("C")
	term.Await("concludes the merge", "Merge branch 'main'")
	term.Press("Enter")
	term.Await("Concluded the merge")
	rig.Equal(t, "the second parent", w.git("rev-parse", "HEAD^2"), w.git("rev-parse", "main"))
}

func TestTheDashboardCopiesAPromptForAChat(t *testing.T) {
	s := newShop(t)
	w := work{s, s.Session("--project", s.repo, "--task", "Fix login").Header}
	s.Commit(w.Workspace, "app.txt", "the session's\n")
	s.Commit(s.repo, "app.txt", "main's\n")
	term := s.dashboard("Fix login")
	term.Press("S")
	term.Await("Copy a prompt")
	term.Press("y")
	term.Await("Copied a prompt")
	term.AwaitCopy(w.sync("--ask").Prompt)
}
