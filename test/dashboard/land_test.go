//go:build unix

package dashboard

import (
	"strings"
	"testing"

	"multichat/test/rig"
)

// gate is a check that waits for the file "open" in HOME, and fails where there is a file "bad".
const gate = `echo checking now
while [ ! -e "$HOME/open" ]; do sleep 0.1; done
if [ -e bad ]; then echo 'total is off by one'; exit 1; fi`

func TestACheckIsProposedRunStoppedAndPassedOn(t *testing.T) {
	w := team(t)
	repo := w.Path(w.Root, "shop")
	w.Script(w.Path(w.Root, "bin", "make"), gate)
	w.Commit(repo, "Makefile", "test:\n")
	robo := hire(w, "edit the cart").rests()
	chat := w.Session("--task", "by a chat")
	w.Write(w.Path(robo.Workspace, "bad"), "")
	w.Write(w.Path(chat.Workspace, "bad"), "")
	s := open(w.With("NO_COLOR=1"), 80, 24)
	s.Await("T check")
	s.Press("T")
	s.escape("This one goes by Makefile")
	rig.Omits(t, w.Read(w.SettingsFile()), "make test")
	s.Press("T")
	s.Await("make test", "Save and run")
	s.Enter(" FAST=1")
	s.selected("CHAT-1", "CHECKING")
	rig.Contains(t, w.Read(w.SettingsFile()), `"make test FAST=1"`)
	s.Press("O")
	s.Await("CHECKING make test FAST=1", "checking now", "K stop")
	s.Press("K")
	s.Await("T check")
	w.Write(w.Path(w.User, "open"), "")
	s.Press("T")
	s.Await("FAILED make test FAST=1 (exit 1)")
	s.escape("total is off by one")
	s.selected("CHAT-1", "FAILED")
	rig.Contains(t, w.Run("status").OK().Stdout, "REVIEW", "CHAT-1: FAILED make test")

	s.Await("F send failure")
	s.Press("F")
	rig.Eventually(t, "the agent to hear of it", func() bool {
		return strings.Contains(w.Read(robo.heardFile()), "total is off by one")
	})
	w.Exec("rm", w.Path(robo.Workspace, "bad")).OK()
	s.selected("CHAT-1", "STALE")
	s.Press("T")
	s.selected("CHAT-1", "PASSED")

	s.Press("Down", "T")
	s.selected("CHAT-2", "FAILED")
	s.Await("F copy failure")
	s.Press("F")
	s.Await("Copied the failure", "total is off by one")
	rig.Eventually(t, "the copy", func() bool { return strings.Contains(s.Tmux("list-buffers"), "bytes") })
	rig.Contains(t, s.Tmux("show-buffer"), "total is off by one")
}

func TestMarkedSessionsLandAfterOneConfirmation(t *testing.T) {
	w := team(t)
	repo := w.Path(w.Root, "shop")
	w.Run("project", "set", "--check", w.Script(w.Path(w.Root, "bin", "gate"), gate)).OK()
	good, bad := hire(w, "plan the cart").rests(), hire(w, "plan the menu").rests()
	hire(w, "slowly build").heard("slowly build")
	w.Write(w.Path(good.Workspace, "cart.txt"), "cart\n")
	w.Commit(bad.Workspace, "bad", "")
	before := w.Git(repo, "rev-parse", "main")
	s := open(w, 80, 24)
	s.row("CHAT-3", "WORKING")
	s.Press("I")
	s.Await("Land CHAT-1", good.Branch+" into main", "1 uncommitted file first: cart.txt", "Message    plan the cart", "must pass on the merge result")
	s.Press("Enter")
	s.gone("Land CHAT-1")
	rig.Contains(t, w.Git(good.Workspace, "status", "--porcelain"), "?? cart.txt")

	s.Press("V", "I")
	s.Await("Land 2 sessions?", "Left out: CHAT-3", "its agent is")
	s.Press("y")
	s.row("» CHAT-1 LANDING into main", "+1 more")
	rig.Equal(t, "main during the check", w.Git(repo, "rev-parse", "main"), before)
	w.Write(w.Path(w.User, "open"), "")
	s.row("plan the cart", "LANDED into main")
	s.row("CHAT-2", "plan the menu", "NOT LANDED")
	s.Await("2 active")
	rig.Equal(t, "the landed file", w.Read(w.Path(repo, "cart.txt")), "cart\n")
	rig.Equal(t, "the bad file landed", w.Exists(w.Path(repo, "bad")), false)

	s.selected("CHAT-2")
	s.Await("F send failure", "O log")
	s.Press("O")
	s.Await("total is off by one")
	s.Press("F")
	rig.Eventually(t, "the agent to hear of it", func() bool {
		return strings.Contains(w.Read(bad.heardFile()), "total is off by one")
	})
	bad.rests()
	w.Git(bad.Workspace, "mv", "bad", "menu.txt")
	s.Press("I")
	s.Await("Land CHAT-2")
	s.Type("sk")
	s.Await("[x] s squash", "[x] k keep")
	s.Press("y")
	s.row("✓", "CHAT-2", "LANDED into main")
	s.escape("esc back")
	s.selected("CHAT-2", "LANDED")
	rig.Equal(t, "the squash's parents", len(strings.Fields(w.Git(repo, "log", "-1", "--format=%P", "main"))), 1)
}

func TestTheQueueShowsALandingThatHasNoRow(t *testing.T) {
	w, repo := shop(t)
	chat := w.Session("--task", "tidy the docs")
	w.Commit(chat.Workspace, "docs.txt", "tidy\n")
	chat.Exit()
	s := open(w, 80, 24)
	landing := w.Spawn("land", chat.ID, "--check", w.Script(w.Path(w.Root, "bin", "gate"), gate))
	s.row("»", "tidy the docs", "LANDING into main", "Q queue")
	s.Press("Q")
	s.selected("tidy the docs", "LANDING")
	s.Press("K")
	s.selected("tidy the docs", "NOT LANDED")
	landing.Wait().Exits(1)
	s.escape("NOT LANDED")

	s.Press("5")
	s.selected("tidy the docs")
	s.Press("d")
	s.Await("+tidy")
	s.Press("I")
	s.Await("Land tidy the docs", "nothing will be checked", "docs.txt")
	s.Press("y")
	s.Await("LANDED into main", "Nothing was checked")
	rig.Equal(t, "the landed file", w.Read(w.Path(repo, "docs.txt")), "tidy\n")
}

func TestAFinishedSessionIsCheckedFromCleanup(t *testing.T) {
	w, _ := shop(t)
	w.Run("project", "set", "--check", w.Script(w.Path(w.Root, "bin", "gate"), gate)).OK()
	chat := w.Session("--task", "tidy the docs")
	w.Commit(chat.Workspace, "bad", "")
	chat.Exit()
	s := open(w, 80, 24)
	s.Press("4")
	s.selected("tidy the docs")
	s.Press("O")
	s.Await("It has not been checked")
	s.Press("T")
	s.Await("CHECKING", "checking now")
	w.Write(w.Path(w.User, "open"), "")
	s.Await("FAILED", "total is off by one", "0 active", "F copy failure")
	s.Press("F")
	s.Await("Copied the failure", "total is off by one")
}

func TestWorkThatCameAfterTheQuestionDoesNotLand(t *testing.T) {
	w, repo := shop(t)
	chat := w.Session("--task", "tidy the docs")
	w.Write(w.Path(chat.Workspace, "docs.txt"), "tidy\n")
	s := open(w, 80, 24)
	s.selected("CHAT-1")
	s.Press("I")
	s.Await("Land CHAT-1", "docs.txt")
	w.Write(w.Path(chat.Workspace, "unseen.txt"), "")
	s.Press("y")
	s.Await("NOT LANDED", "have changed")
	rig.Equal(t, "the unseen file landed", w.Exists(w.Path(repo, "unseen.txt")), false)
}

func TestConflictsAreNamedWithTheWayOut(t *testing.T) {
	w, repo := shop(t)
	w.Commit(repo, "price.txt", "1\n")
	first, second := w.Session("--task", "raise the price of all that is sold"), w.Session("--task", "lower the price")
	w.Commit(first.Workspace, "price.txt", "2\n")
	w.Commit(second.Workspace, "price.txt", "0\n")
	s := open(w.With("NO_COLOR=1"), 80, 24)
	s.selected("CHAT-1", "CONFLICT")
	s.Await("will conflict with CHAT-2 in price.txt")
	w.Run("merge", first.ID).OK()
	s.selected("CHAT-1", "MERGED")
	s.Press("Down")
	s.Await("will conflict with main in price.txt", "S sync")
	s.Press("i")
	s.escape("Conflict   will conflict with main in price.txt")
	w.Run("land", second.ID).Exits(1)
	s.Await("NOT LANDED it conflicts with main in: price.txt. In Q")

	s.Press("I")
	s.Await("cannot land yet", "price.txt")
	s.Press("S")
	s.Await("Copy a prompt")
	s.Press("y")
	s.escape("Copied a prompt")
	s.Press("I")
	s.escape("still has conflicts")
	w.Write(w.Path(second.Workspace, "price.txt"), "0\n") // as its HEAD has it, so that only the merge is left to commit
	s.Press("I")
	s.Await("Land CHAT-2", "the merge that is under way")
	s.Press("y")
	s.Await("LANDED into main")
	rig.Equal(t, "the price", w.Read(w.Path(repo, "price.txt")), "0\n")
}
