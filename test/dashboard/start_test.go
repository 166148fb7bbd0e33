//go:build unix

package dashboard

import (
	"testing"

	"multichat/test/rig"
)

func TestABriefAndEnterGiveAWorkingAgent(t *testing.T) {
	w := team(t)
	s := open(w, 80, 24)
	s.Enter("nFix the login form\nKeep its look")
	s.selected("CHAT-1", "Fix the login form", "DONE", "robo")
	member{w.Status().Sessions[0], w}.heard("Fix the login form/Keep its look")

	s.Type("nTidy the docs")
	s.row("Task", "Tidy the docs")
	s.Await("[robo]")
	s.Press("Tab", "Down", "Enter")
	s.selected("CHAT-2", "Tidy the docs", "droid")

	s.Type("nrm -rf x")
	s.Await("[droid]")
	s.Press("Tab", "C-u")
	s.Enter("shell")
	s.Await("shell is no agent", "rm -rf x")
	s.Press("BTab", "C-u", "Enter")
	s.selected("CHAT-3", "FREE")

	later := open(w, 80, 24)
	later.Enter("nAdd a search")
	later.selected("CHAT-4", "Add a search", "droid")
}

func TestAProgramThatFailsAtItsStartIsReported(t *testing.T) {
	w := team(t)
	w.Set("agents", []map[string]any{{"name": "wrong", "command": []string{"sh", "-c", "echo unknown flag: --$((6*7)); exit 2"}}})
	s := open(w, 80, 24)
	s.Enter("nfix it")
	rig.Omits(t, s.Await("CHAT-1 (fix it · wrong) has stopped", "exited with code 2", "unknown flag: --42"), "Started")
	s.escape("has stopped")
	s.selected("CHAT-1", "EXITED 2")

	s.Press("n")
	s.Await("[wrong]")
	s.Press("Tab", "C-u")
	s.Enter(`sh -c 'echo no such mo$((1))del; exit 4'`)
	rig.Omits(t, s.Await("CHAT-2 (shop) has stopped", "(exit 4)", "no such mo1del"), "Started")
}
