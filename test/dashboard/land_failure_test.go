//go:build unix

package dashboard

import (
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestAHooksRefusalIsPassedOn(t *testing.T) {
	w := team(t)
	robo := hire(w, "plan the cart").rests()
	w.Script(w.Path(w.Root, "shop", ".git", "hooks", "pre-commit"), "echo lint: unused total; exit 1")
	w.Write(w.Path(robo.Workspace, "cart.txt"), "cart\n")
	hears := func(times int) {
		rig.Eventually(t, "the agent to hear of it", func() bool { return strings.Count(w.Read(robo.heardFile()), "lint: unused total") == times })
		robo.rests()
	}
	s := open(w, 80, 24)
	s.selected("CHAT-1")
	s.Press("C")
	s.Await("Commit CHAT-1")
	s.Press("Enter")
	s.Await("lint: unused total", "Send it to its agent")
	s.Press("F")
	s.gone("Commit CHAT-1")
	hears(1)
	s.Press("I")
	s.Await("Land CHAT-1")
	s.Press("y")
	s.selected("CHAT-1", "NOT LANDED")
	s.Await("F send failure")
	s.Press("F")
	hears(2)
}

func TestAFailedLandingIsFoundAmongOthers(t *testing.T) {
	w, repo := shop(t)
	w.Set("cleanupScanSeconds", 3600)
	good, bad := w.Session("--task", "the good one"), w.Session("--task", "the bad one")
	w.Commit(good.Workspace, "good", "")
	w.Write(w.Path(bad.Workspace, "bad"), "")
	good.Exit()
	bad.Exit()
	w.Run("land", good.ID).OK()
	landed := "landed in main as " + w.Git(repo, "rev-parse", "--short=7", "main")
	rig.Contains(t, w.Run("history", "--json").OK().Stdout, landed)

	s := open(w, 80, 24)
	s.Press("4")
	s.selected("the bad one", "DIRTY")
	s.Press("I")
	s.Await("nothing will be checked")
	w.Run("project", "set", "--check", "echo off by one; test ! -e bad").OK()
	s.Press("y")
	s.escape("CHECK_CHANGED")
	s.Press("I")
	s.Await("must pass on the merge result")
	s.Press("y")
	s.Await("NOT LANDED", "In Q,")
	s.selected("the bad one", "KEEP")
	s.Press("5", "?")
	rig.Omits(t, s.Await("Land it, after asking"), "marked")
	s.escape("Land it, after asking")
	s.Press("Q")
	s.selected("the bad one", "NOT LANDED")
	s.Press("O")
	s.Await("landing.log", "off by one")
}
