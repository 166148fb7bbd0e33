package restricted

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"multichat/locks"
	"multichat/test/rig"
)

func TestSlotsPortsAndLocksAreShared(t *testing.T) {
	m := online(t)
	first := m.Session("--project", m.repo)
	theirs := m.guest().Session("--project", m.repo, "--task", "Theirs")
	third := m.Session("--project", m.repo)
	rig.Equal(t, "slots", [3]int{first.Slot, theirs.Slot, third.Slot}, [3]int{1, 2, 3})
	rig.Equal(t, "ports", [2]int{theirs.Port - first.Port, third.Port - first.Port}, [2]int{1, 2})
	m.AwaitRow(theirs.ID, func(r rig.Row) bool { return r.Task == "Theirs" && r.PID == 0 })
	rig.Contains(t, m.Run("status").OK().Stdout, "CHAT-2 [R]", m.account)
	m.Run("close", "CHAT-2", "--yes").Exits(2, "SESSION_RESTRICTED")
	dashboard := m.Terminal(120, 32)
	dashboard.Await("CHAT-2 [R]", "Theirs", "Leave On")
	dashboard.Press("Enter", "Down")
	dashboard.Await("It runs as the restricted account", m.account)
	dashboard.Close()

	try := []string{"lock", "phone", "--wait", "0", "--", "true"}
	theirs.Do(":hold phone")
	m.Run(try...).Exits(3, "RESOURCE_BUSY", "CHAT-2 [R]")
	theirs.Do("multichat " + strings.Join(try, " "))
	first.Do(":hold tablet")
	theirs.Write(":hold tablet\n")
	m.AwaitRow(theirs.ID, func(r rig.Row) bool { return r.Activity == "WAIT" })
	rig.Contains(t, first.Send(":hold phone").Text, "DEADLOCK")
	first.Do(":release")
	theirs.Finish(theirs.Read())
	theirs.Do(":release")
	m.Run(try...).OK()

	// A lease outlasts the request that took it, on either side.
	for _, side := range []struct {
		holder *rig.Session
		other  *rig.World
	}{{first, m.guest()}, {theirs, m.World}} {
		var lease struct{ ID string }
		rig.Must(t, json.Unmarshal([]byte(side.holder.Do("multichat lease new --owner ci --resource phone --json")), &lease))
		side.other.Run(try...).Exits(3, "RESOURCE_BUSY")
		side.holder.Do("multichat lease close " + lease.ID)
		side.other.Run("lock", "phone", "--", "true").OK()
	}

	// What a killed holder left is gone before the user has the device.
	pidFile := filepath.Join(m.inbox, "pid")
	holder := m.guest().Spawn("lock", "phone", "--", "sh", "-c", "echo $$ >"+pidFile+"; echo held; exec sleep 600")
	holder.AwaitOutput("held")
	holder.Kill()
	m.Run("lock", "phone", "--", "sh", "-c", "! grep -s '^State:.[^Z]' /proc/$(cat "+pidFile+")/status").OK()

	rig.Contains(t, m.Run("remote", "off").OK().Stdout, "CHAT-2 (shop: Theirs)")
	rig.Equal(t, "the account's processes", len(processesOf(m.account)), 0)
	rig.Equal(t, "the user's sessions", len(m.Status().Sessions), 2)
	m.guest().Run("session", "--project", m.repo).Exits(1, "REMOTE_IS_OFF")
}

func TestAFurtherPortIsLent(t *testing.T) {
	m := online(t)
	ours, theirs := m.Session("--project", m.repo), m.guest().Session("--project", m.repo)
	rig.Equal(t, "the user's further port", ours.Do("multichat port api"), strconv.Itoa(ours.Port+2))
	rig.Equal(t, "the account's", theirs.Do("multichat port api"), strconv.Itoa(ours.Port+3))
	m.AwaitRow(theirs.ID, func(r rig.Row) bool { return len(r.Ports) == 2 })
	rig.Equal(t, "the user's next", ours.Do("multichat port db"), strconv.Itoa(ours.Port+4))

	server := filepath.Join(m.inbox, "server")
	m.Exec("sh", "-c", "install -m 755 "+rig.DevServer(t)+" "+server).OK()
	ours.Do(":bg " + server + " " + strconv.Itoa(ours.Port+3))
	m.AwaitRow(theirs.ID, func(r rig.Row) bool {
		return r.Ports[1].Listening && strings.Contains(strings.Join(r.Warnings, " "), "CHAT-1 listens on port")
	})
	ours.Do(":stop 1")
	theirs.Exit().OK()
	m.AwaitSessions(1)
	rig.Equal(t, "the ports that came back", ours.Do("multichat port a; multichat port b"), fmt.Sprintf("%d\n%d", ours.Port+1, ours.Port+3))
}

func TestNothingOfTheAccountOutlivesTheSwitch(t *testing.T) {
	m := online(t)
	const daemon = "env -i setsid sh -c 'trap \"\" TERM; sleep 600' >/dev/null 2>&1 &\n"
	m.chat(daemon)
	var remote struct{ PID int }
	m.Run("remote", "status", "--json").OK().JSON(&remote)
	// With the guard paused, only the user's side is left to notice.
	for _, pid := range processesOf(m.account) {
		if line, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline"); strings.Contains(string(line), "serve") {
			rig.Must(t, syscall.Kill(pid, syscall.SIGSTOP))
		}
	}
	rig.Must(t, syscall.Kill(remote.PID, syscall.SIGKILL))
	rig.Eventually(t, "the account's processes to end", func() bool { return len(processesOf(m.account)) == 0 })

	m.on()
	m.chat(daemon)
	rig.Contains(t, m.Run("remote", "emergency-stop").OK().Stdout, "device-7 is revoked", m.account)
	rig.Equal(t, "the account's processes", len(processesOf(m.account)), 0)
	rig.Contains(t, m.Read(filepath.Join(m.inbox, "revoked")), "device-7")

	// As cron would bring one back while the switch is Off.
	returned := as(m.account, "sh", "-c", daemon)
	m.Exec(returned[0], returned[1:]...).OK()
	rig.Contains(t, m.Run("remote", "emergency-stop").OK().Stdout, "every process of "+m.account)
	rig.Equal(t, "the account's processes while Off", len(processesOf(m.account)), 0)
}

// A sweep kills whatever it finds of the account, also a guard that has just come to prepare.
func TestTheSwitchPreparesOnlyOnceAKilledRunIsSwept(t *testing.T) {
	m := online(t)
	state := filepath.Join(m.Home, "state")
	sweep, err := os.Open(filepath.Join(state, "restricted", "sweep.lock"))
	rig.Must(t, err)
	defer sweep.Close()
	rig.Must(t, syscall.Flock(int(sweep.Fd()), syscall.LOCK_EX))
	prepared := filepath.Join(state, "remote", "hardened")
	rig.Must(t, os.Remove(prepared))
	var remote struct{ PID int }
	m.Run("remote", "status", "--json").OK().JSON(&remote)
	rig.Must(t, syscall.Kill(remote.PID, syscall.SIGKILL))
	rig.Eventually(t, "the account's processes to end", func() bool { return len(processesOf(m.account)) == 0 })

	on := m.Spawn("remote", "on", "--wait", "80s")
	rig.Eventually(t, "the switch to wait for the sweep", func() bool {
		held, _ := locks.Held(filepath.Join(state, "remote", "turn.lock"))
		return held
	})
	rig.Equal(t, "preparing before the sweep", m.Exists(prepared), false)
	rig.Must(t, sweep.Close())
	rig.Contains(t, on.Wait().OK().Stdout, "ONLINE")
}
