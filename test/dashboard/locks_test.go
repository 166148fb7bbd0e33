//go:build unix

package dashboard

import (
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestLocksShowHoldersQueuesAndDevices(t *testing.T) {
	w, _ := shop(t)
	holder, waiter := w.Session("--task", "dark mode"), w.Session()
	s := open(w, 120, 35)
	holder.Write("adb -s emulator-5554 install app.apk\n")
	w.Await(w.Path(w.User, "adb-calls"))
	waiter.Write("adb -s emulator-5554 shell id\n")
	s.row("CHAT-2", "WAIT CHAT-1 has")
	rig.Omits(t, w.Read(w.Path(w.User, "adb-calls")), "devices") // a hidden pane gathers nothing

	s.Press("2")
	s.row("android:serial:emulator-5554", "CHAT-1 dark mode", "install app.apk", "CHAT-2")
	s.row("emulator-5554", "Pixel", "held by CHAT-1")
	s.Press("Enter")
	s.row("CHAT-2", "WAITING", "shell id")
}

func TestAStaleLeaseIsShownAndClosed(t *testing.T) {
	w, _ := shop(t)
	session := w.Session()
	id := strings.TrimSpace(w.Run("lease", "new", "--session", session.ID, "--owner", "importer", "--resource", "db", "--ttl", "1s").OK().Stdout)
	session.Exit()
	s := open(w, 80, 24)
	s.row("CHAT-1", "LEASED", "stale")
	s.Press("3")
	s.selected("importer", "CHAT-1", "STALE", "over", "db")
	s.Press("x")
	s.Await("Close " + id + "?")
	s.Press("y")
	s.Await("No leases", "0 active")
}
