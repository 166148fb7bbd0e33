//go:build unix

package remote

import (
	"syscall"
	"testing"

	"multichat/test/rig"
)

func (d *door) openFromDashboard() (*rig.Terminal, *commander) {
	term := d.Terminal(80, 24)
	rig.Omits(d.T, term.Await("Remote Off"), "OFFLINE")
	term.Press("R")
	term.Await("Switch remote access On?")
	term.Press("y")
	c := d.next()
	term.Await("● CONNECTING", "Leave On")
	c.print("1. Verify this device in your browser:\nhttps://example.invalid/v\n2. Make sure the code matches:\nAB-12\n")
	term.Await("https://example.invalid/v", "AB-12")
	c.print(onlineLine)
	term.Press("q")
	term.Await("● ONLINE", "q quit")
	return term, c
}

func TestTheDashboardsEndTurnsItOff(t *testing.T) {
	for name, end := range map[string]func(*testing.T, *rig.Terminal){
		"quit": func(_ *testing.T, term *rig.Terminal) {
			term.Press("q")
			term.Await("Switch Off and quit")
			term.Press("Enter")
		},
		"ctrl-c":  func(_ *testing.T, term *rig.Terminal) { term.Press("C-c") },
		"kill":    func(t *testing.T, term *rig.Terminal) { rig.Must(t, syscall.Kill(term.PID(), syscall.SIGKILL)) },
		"hang-up": func(_ *testing.T, term *rig.Terminal) { term.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			d := newDoor(t)
			term, c := d.openFromDashboard()
			end(t, term)
			awaitDeath(t, c)
			rig.Equal(t, "the reason", d.awaitState("OFFLINE").Reason, "dashboard-closed")
		})
	}
}

func quit(t *testing.T, term *rig.Terminal, keys ...string) {
	pid := term.PID()
	term.Press(keys...)
	rig.Eventually(t, "the dashboard to end", func() bool { return !rig.Alive(pid) })
}

func TestLeftRunningItIsAnnouncedByTheNextDashboard(t *testing.T) {
	d := newDoor(t)
	first, c := d.openFromDashboard()
	first.Press("q")
	first.Await("Leave it running")
	quit(t, first, "r")

	second := d.Terminal(80, 24)
	second.Await("Remote access is already On")
	quit(t, second, "Enter", "q") // it only found it On, so it asks nothing

	d.session(c, "work", "")
	third := d.Terminal(80, 24)
	third.Await("Remote access is already On", "Switching Off ends CHAT-1 (user: work)")
	third.Press("o")
	third.Await("● OFFLINE by hand", "That ended CHAT-1")
	awaitDeath(t, c)
}

func TestTheDashboardsEmergencyStop(t *testing.T) {
	d := newDoor(t)
	d.authorize("")
	term, c := d.openFromDashboard()
	term.Press("!")
	term.Await("Emergency stop?")
	term.Press("Enter")
	term.Await("q quit")
	rig.Equal(t, "the state after Enter alone", d.status().State, "ONLINE")
	term.Press("!", "y")
	d.next().exit(1)
	term.Await("Emergency stop incomplete", "✓ Kill Desktop Commander", "FAILED Revoke the device", "by hand", "● OFFLINE emergency")
	awaitDeath(t, c)
}

func TestTheDashboardsProjects(t *testing.T) {
	d := newDoor(t)
	shop := d.Repo("shop")
	d.Run("remote", "harden").OK()
	term := d.In(shop).Terminal(80, 24)
	term.Await("Remote Off")
	term.Press("P", "a", "Enter")
	term.Await("Registered " + shop)
	d.awaitAllowed(shop, true)

	d.Set("projects", []map[string]string{{"path": shop, "setup": "npm ci"}})
	term.Await("npm ci")
	term.Press("x")
	term.Await("Its settings go with it: setup `npm ci`")
	term.Press("y")
	term.Await("No project is registered")
	d.awaitAllowed(shop, false)
}

func TestSavingAProjectsSettingsOpensNothingToARemoteChat(t *testing.T) {
	d := newDoor(t)
	shop, blog := d.Repo("shop"), d.Repo("blog")
	d.Commit(shop, "package-lock.json", "{}")
	d.Commit(shop, "go.mod", "module shop\n")
	d.Run("project", "set", blog, "--setup", "make", "--env", "API_TOKEN=hunter2").OK()
	term := d.In(shop).Terminal(100, 30)
	term.Await("Remote Off")
	term.Press("P", "e")
	rig.Omits(t, term.Await("API_TOKEN=***"), "hunter2")
	term.Press("Tab", "Tab", "Tab")
	term.Type("api")
	term.Press("Tab", "C-j")
	term.Enter("DEBUG=1")
	term.Await("Saved for new sessions of " + blog)
	term.Press("s")
	term.Await("Set a project up")
	term.Press("Tab", "Down", "Tab", "Tab", "Down", "Enter")
	term.Await("Saved for new sessions of " + shop)
	rig.Contains(t, d.Read(d.SettingsFile()), "hunter2", `"DEBUG"`, `"api"`, `"npm ci"`, `"go test ./..."`)
	rig.Omits(t, d.Run("remote", "harden", "--json").OK().Stdout, "shop", "blog")

	d.Run("project", "add", shop).OK()
	d.awaitAllowed(shop, true)
	d.Run("project", "set", shop, "--teardown", "make clean").OK()
	rig.Contains(t, d.Run("remote", "harden", "--json").OK().Stdout, "shop")
	d.Run("project", "remove", shop, "--keep").OK()
	d.awaitAllowed(shop, false)
	rig.Contains(t, d.Run("project", "list").OK().Stdout, "npm ci", "make clean")
}
