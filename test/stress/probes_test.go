//go:build linux

package stress

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"multichat/test/rig"
)

// The probes try, on the home that the storm has left, what chance would not bring about.

// probeIdentity gives a dead session's PIDs to a bystander.
func (s *storm) probeIdentity() {
	session := s.Session("--project", s.repos[0], "--no-worktree")
	// Start times count in ticks of 10 ms, and no real PID comes round within one.
	time.Sleep(20 * time.Millisecond)
	bystander := s.Launch(s.Program("setsid", "sleep", "600"))
	defer bystander.Kill()
	session.Kill()
	record := s.state("sessions", session.ID, "record.json")
	s.Write(record, regexp.MustCompile(`("pid"|"osSession"): \d+`).ReplaceAllString(s.Read(record), "$1: "+strconv.Itoa(bystander.PID)))
	s.Run("close", session.ID, "--yes")
	if rows := s.Status().Sessions; len(rows) > 0 {
		s.breach(1, "a PID that exists keeps a dead session's slot: %+v", rows)
	}
	if !rig.Alive(bystander.PID) {
		s.breach(1, "a process was killed for having a dead session's PID")
	}
}

// probeQueue has waiters served in order, past a killed holder whose program lives on.
func (s *storm) probeQueue() {
	use := func(party, stay string) string { return fmt.Sprintf("%s %s %s r0", s.witness, party, stay) }
	holder := s.Spawn("lock", "r0", "--", "sh", "-c", use("holder", "1h"))
	holder.AwaitOutput("witnessed")
	var waiters []*rig.Process
	for i := range 5 {
		script := fmt.Sprintf(`%s lock r0 --wait 0 -- %s && printf %d >> order`, rig.Quote(rig.Binary(s.T)), use(strconv.Itoa(i), "0s"), i)
		waiters = append(waiters, s.Spawn("lock", "r0", fmt.Sprint("own", i), "--", "sh", "-c", script))
		waiters[i].AwaitOutput("r0")
	}
	holder.Kill()
	for _, waiter := range waiters {
		if result := waiter.Wait(); result.Code != 0 {
			s.breach(3, "a waiter, or its nested request, failed: %s", result.Stderr)
		}
	}
	if order, _ := os.ReadFile(s.Path("order")); string(order) != "01234" {
		s.breach(3, "the waiters were served in the order %s", order)
	}
	s.checkWitnesses()
}

// probeCost wants nothing left of the dead in what a refresh reads, and the history left alone.
func (s *storm) probeCost() {
	s.awaitRest()
	s.Run("locks").OK() // a dead holder's ticket goes at the first look, and with no session status takes none
	for _, left := range append(glob(s.state("slots", "*")), glob(s.Claims(), "resources", "*.[tj]*")...) {
		s.breach(9, "%s is left, and every refresh passes it: %s", left, s.Read(left))
	}
	events, err := syscall.InotifyInit1(syscall.IN_NONBLOCK | syscall.IN_CLOEXEC)
	rig.Must(s.T, err)
	defer syscall.Close(events)
	for _, dir := range append(glob(s.state("sessions", "*")), s.state("sessions"), s.state("history")) {
		_, err := syscall.InotifyAddWatch(events, dir, syscall.IN_OPEN)
		rig.Must(s.T, err)
	}
	s.Status()
	if n, _ := syscall.Read(events, make([]byte, 4096)); n > 0 {
		s.breach(9, "status opened the history")
	}

	path := glob(s.state("rooms", "room-*", "chat-*.jsonl"))[0]
	before, err := os.Open(path)
	rig.Must(s.T, err)
	defer before.Close()
	s.Run("room", "broadcast", "r", "the last prompt", "--wait").OK()
	if !strings.Contains(s.Read(fmt.Sprint("/proc/self/fd/", before.Fd())), "re: the last prompt") {
		s.breach(9, "a turn replaced the transcript")
	}
}

func (s *storm) awaitRest() {
	rig.Eventually(s.T, "the chores to end", func() bool { return len(s.processes()) == 0 })
}

// probeAllSlots uses every slot at once.
func (s *storm) probeAllSlots() {
	var sessions []*rig.Session
	for i := range chats {
		sessions = append(sessions, s.SpawnSession("--project", s.repos[i%len(s.repos)]))
	}
	taken := map[int]bool{}
	for _, session := range sessions {
		session.Ready().Write("git commit -q --allow-empty -m again\n")
		taken[session.Slot], taken[session.Port] = true, true
	}
	if len(taken) != 2*chats {
		s.breach(2, "%d sessions have these slots and ports between them: %v", chats, taken)
	}
	for _, session := range sessions {
		rig.Equal(s.T, "a commit's exit code", session.Finish(session.Read()).Exit, 0)
		session.CloseInput()
	}
	s.AwaitSessions(0)
}

func (s *storm) probeFormat() {
	s.awaitRest()
	s.Write(s.state("format.json"), `{"version": 1000}`)
	before := snapshot(filepath.Join(s.Home, "state"))
	for _, args := range [][]string{{"session", "--project", s.repos[0]}, {"cleanup", "--apply"}, {"trash", "empty", "--yes"}, {"room", "broadcast", "r", "x"}} {
		if result := s.Run(args...); !strings.Contains(result.Stderr, "STATE_FORMAT_NEWER") {
			s.breach(10, "%q did not refuse a newer format: %s", args, result.Stderr)
		}
	}
	if after := snapshot(filepath.Join(s.Home, "state")); after != before {
		s.breach(10, "a newer home was changed:\n%s", difference(before, after))
	}
}
