//go:build unix

package dashboard

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"multichat/test/rig"
)

// team is a shop whose agents, robo and droid, are testdata/agent.bash.
func team(t *testing.T) *rig.World {
	w, _ := shop(t)
	rig.Need(t, "bash")
	command := []string{"bash", filepath.Join(rig.Source(), "test", "dashboard", "testdata", "agent.bash")}
	w.Set("agents", []map[string]any{{"name": "robo", "command": command, "resume": command}, {"name": "droid", "command": command}})
	t.Cleanup(func() {
		for _, row := range w.Status().Sessions {
			w.Run("close", row.ID, "--yes")
		}
	})
	return w
}

// A member is one of a team's sessions.
type member struct {
	rig.Row
	w *rig.World
}

func hire(w *rig.World, prompt string) member {
	w.T.Helper()
	var started rig.Row
	w.Run("session", "--detach", "--json", "--agent", "robo", "--prompt", prompt).OK().JSON(&started)
	return member{started, w}
}

// rests waits until it is at a question, or done.
func (m member) rests() member {
	m.w.T.Helper()
	m.w.Run("wait", m.ID, "--timeout", rig.Patience.String()).OK()
	return m
}

func (m member) heardFile() string { return m.w.Path(m.w.User, fmt.Sprint("heard-", m.Port)) }

// heard waits until these are all the prompts and answers that it has had.
func (m member) heard(lines ...string) {
	m.w.T.Helper()
	path, want := m.heardFile(), strings.Join(lines, "\n")+"\n"
	m.w.Await(path)
	rig.Eventually(m.w.T, fmt.Sprintf("it to hear %q", want), func() bool { return len(m.w.Read(path)) >= len(want) })
	rig.Equal(m.w.T, "what it has heard", m.w.Read(path), want)
}

func TestRowsShowEachAgentsStateAtEightyColumns(t *testing.T) {
	w := team(t)
	hire(w, "ask before cleaning the build").rests()
	hire(w, "edit the checkout page").rests()
	w.Run("wait", hire(w, "crash at once").ID).Exits(1)
	slow := hire(w, "slowly index the catalogue")
	slow.heard("slowly index the catalogue")
	w.Run("send", slow.ID, "then the prices").OK()
	s := open(w, 80, 24)
	s.selected("CHAT-1", "ask before cleaning the", "NEEDS YOU", "Run make clean?")
	s.row("CHAT-2", "edit the checkout page", "DONE", "1 new")
	s.row("CHAT-3", "crash at once", "EXITED 3")
	s.row("CHAT-4", "slowly index the catalogue", "WORKING", "1 queued")
	s.Await("1 need you", "1 done", "1 working", "Live screen", "❯ 1. Yes", "ctrl+n inbox 3", "a answer")
	s.AwaitFormat("#{pane_title}", "CHAT-1 needs you (+2) - MultiChat")

	s.Press("Down")
	s.Await("finished: edit the checkout page", "t tell", "d diff", "I land")
	s.Press("Down")
	s.Await("out of tokens", "r restart")
	s.row("CHAT-2", "DONE") // passing over it was not looking at it
	s.Press("Up", "i")
	s.escape("Merges to")
	s.row("CHAT-2", "IDLE")

	s.Resize(120, 35)
	s.row("Chat", "Task", "Activity", "Detail", "Time", "Git", "Project", "Port", "Warning")
	s.Press("Down", "r")
	s.selected("CHAT-3", "IDLE")
}

func TestMarkedAgentsAreToldAndClosedTogether(t *testing.T) {
	w := team(t)
	idle, asking, slow := hire(w, "plan").rests(), hire(w, "ask first").rests(), hire(w, "slowly build")
	spared := hire(w, "stay out").rests()
	slow.heard("slowly build")
	s := open(w, 80, 24)
	s.row("CHAT-4", "DONE")
	s.Type("vvvt")
	s.Await("Tell 3 agents", "plan · robo", "ask first · robo", "slowly build · robo")
	s.Enter("rebase\non main")
	s.Await("Tell CHAT-2 (ask first · robo)", "AGENT_ASKS", "on main")
	idle.heard("plan", "rebase/on main")
	s.escape("AGENT_ASKS")

	s.escape("✓ CHAT-1")
	s.Press("Up")
	s.selected("CHAT-3", "1 queued")
	s.Press("u")
	s.Await("Drop 1 queued prompt?", "rebase")
	s.Press("y")
	s.gone("1 queued")

	w.Run("send", asking.ID, "--key", "1").OK()
	s.row("CHAT-2", "DONE")
	s.Press("Up", "t")
	s.Await("Tell CHAT-2", "on main") // the refused text has waited
	s.Press("Enter")
	asking.heard("ask first", "chose 1", "rebase/on main")
	s.gone("Tell CHAT-2")

	s.Press("N", "C-u")
	s.Enter("second try")
	s.selected("CHAT-2", "second try")
	s.Press("V", "End", "v", "x")
	s.Await("Close 3 sessions?", "plan · robo", "second try · robo", "slowly build · robo")
	s.Press("y")
	s.Await("1 active")
	rig.Equal(t, "the session that is left", w.Status().Sessions[0].ID, spared.ID)
	slow.heard("slowly build")
	spared.heard("stay out")
	s.Press("5")
	s.row("second try · robo", "closed by the user")
}

func TestInterruptedSessionsAreRowsThatResume(t *testing.T) {
	w := team(t)
	for _, prompt := range []string{"edit the cart", "edit the menu", "edit the search", "edit the footer"} {
		hire(w, prompt).rests()
	}
	w.KillAll()
	s := open(w, 80, 24)
	s.row("edit the footer", "INTERRUPTED", "1 new")
	s.selected("edit the cart", "INTERRUPTED")
	s.Press("d")
	s.escape("+work")
	s.Press("x")
	s.Await("Dismiss edit the cart · robo")
	s.Press("y")
	s.selected("edit the menu")
	s.Press("r")
	s.selected("CHAT-2", "edit the menu", "IDLE")
	s.row("edit the search", "INTERRUPTED")
	s.Press("A")
	s.row("CHAT-3", "edit the search", "IDLE")
	s.row("CHAT-4", "edit the footer", "IDLE")

	s.Press("5")
	s.selected("edit the cart · robo")
	s.Press("r")
	s.Await("Resumed CHAT-1 (edit the cart · robo)", "4 active")
}

func TestADoubledEnterAttachesOnce(t *testing.T) {
	w := team(t)
	hire(w, "edit the menu").rests()
	s := open(w, 80, 24)
	s.Await("Live screen")
	s.Type("\r\r")
	s.gone("Live screen")
	s.AwaitFormat("#{pane_title}", "CHAT-1 edit the menu · robo")
	s.Press("C-]")
	s.Await("Detached from CHAT-1", "Live screen")
	s.Press("q")
	rig.Equal(t, "the dashboard's exit code", s.Wait(), 0)
}
