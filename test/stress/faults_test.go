//go:build linux

package stress

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"multichat/test/rig"
)

// A process is one of the storm's own.
type process struct {
	pid, parent int
	env, args   []string
}

func (p process) has(variable string) bool { return slices.Contains(p.env, variable) }

func (s *storm) process(pid int) (process, bool) {
	read := func(file string) string {
		data, _ := os.ReadFile(filepath.Join("/proc", strconv.Itoa(pid), file)) // it may have ended
		return string(data)
	}
	p := process{pid: pid, env: strings.Split(read("environ"), "\x00")}
	if !p.has(s.mark) {
		return p, false
	}
	status := read("status")
	if !strings.Contains(status, "Tgid:\t"+strconv.Itoa(pid)+"\n") { // a thread
		return p, false
	}
	p.args = append(strings.Split(read("cmdline"), "\x00"), "", "")
	_, status, _ = strings.Cut(status, "PPid:\t")
	parent, _, _ := strings.Cut(status, "\n")
	p.parent, _ = strconv.Atoi(parent)
	return p, true
}

func (s *storm) processes() (all []process) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, ours := s.process(pid); ours {
				all = append(all, p)
			}
		}
	}
	return all
}

// kind sorts processes so that the brief and rare ones are struck as often as the rest.
func (p process) kind() string {
	switch program := filepath.Base(p.args[0]); {
	case program == "git" && p.has("GIT_OPTIONAL_LOCKS=0"):
		return "multichat's git"
	case program == "git":
		return "a chat's git"
	case program == "witness":
		return "program"
	case program != "multichat":
		return "shell"
	case p.args[1] == "room" && p.args[2] == "run":
		return "room runner"
	}
	return "multichat " + p.args[1]
}

// pin gives a handle that can only ever signal that process, if it is still the storm's.
func (s *storm) pin(pid int) *os.Process {
	handle, _ := os.FindProcess(pid) // it cannot fail on Unix
	if _, ours := s.process(pid); !ours {
		return nil
	}
	return handle
}

func (s *storm) kill(p process) bool {
	handle := s.pin(p.pid)
	s.locked(func() {
		s.doomed[p.pid] = true
		for _, promise := range s.sessions {
			if promise.live != nil && promise.live.cmd.Process.Pid == p.pid {
				promise.live.going.Store(true)
			}
		}
	})
	killed := handle != nil && handle.Kill() == nil
	if killed {
		s.count("killed: " + p.kind())
	}
	return killed
}

// strike deals the faults. It keeps pace with the work, so that a machine's
// speed does not decide how many there are for each step.
func (s *storm) strike(dice *rand.Rand) {
	const stepsPerFault, killsPerFill = 3, 40
	var pauses sync.WaitGroup
	defer pauses.Wait()
	rig.Eventually(s.T, "the work to get going", func() bool { return s.steps.Load() > chats })
	for done, fills, due := 0, 0, s.steps.Load(); done < *kills; {
		due = max(due, s.steps.Load()-chats) + stepsPerFault
		s.letWork(due)
		if s.disk != nil && done > killsPerFill*fills+killsPerFill/2 {
			fills++
			s.fillDisk(dice)
		}
		switch n := dice.IntN(10); {
		case n == 0:
			s.truncate(dice)
		case n < 3:
			if p, ok := s.victim(dice); ok {
				s.pause(p, time.Duration(dice.IntN(1500))*time.Millisecond, &pauses)
			}
		default:
			done += s.killSome(dice)
		}
	}
}

func (s *storm) letWork(goal int64) {
	for latest := time.Now().Add(time.Second); s.steps.Load() < goal && time.Now().Before(latest); {
		time.Sleep(10 * time.Millisecond)
	}
}

// newborn lists those of the latest processes that are the storm's. Most of them
// would be gone by the end of a look at all.
func (s *storm) newborn() (found []process) {
	load, _ := os.ReadFile("/proc/loadavg")
	last, _ := strconv.Atoi(strings.TrimSpace(string(load[bytes.LastIndexByte(load, ' ')+1:])))
	for pid := max(last-60, 1); pid <= last; pid++ {
		if p, ours := s.process(pid); ours {
			found = append(found, p)
		}
	}
	return found
}

func (s *storm) victim(dice *rand.Rand) (process, bool) {
	kinds := map[string][]process{}
	for _, p := range pick(dice, []func() []process{s.processes, s.newborn, s.newborn})() {
		kinds[p.kind()] = append(kinds[p.kind()], p)
	}
	if len(kinds) == 0 {
		return process{}, false
	}
	return pick(dice, kinds[pick(dice, slices.Sorted(maps.Keys(kinds)))]), true
}

// killSome kills a process, or its parent, or both. Going by the child finds the
// parent in the middle of something.
func (s *storm) killSome(dice *rand.Rand) (killed int) {
	p, ok := s.victim(dice)
	if !ok {
		return 0
	}
	targets := []process{p}
	if parent, ours := s.process(p.parent); ours {
		targets = pick(dice, [][]process{{p}, {p}, {parent}, {parent, p}})
	}
	for _, target := range targets {
		if s.kill(target) {
			killed++
		}
	}
	return killed
}

func (s *storm) pause(p process, length time.Duration, pauses *sync.WaitGroup) {
	if handle := s.pin(p.pid); handle != nil && handle.Signal(syscall.SIGSTOP) == nil {
		s.count("paused")
		pauses.Go(func() {
			time.Sleep(length)
			_ = handle.Signal(syscall.SIGCONT) // it may have been killed meanwhile
		})
	}
}

func (s *storm) fillDisk(dice *rand.Rand) {
	defer s.disk.free()
	s.count("disk filled")
	for range 5 {
		s.disk.fill(int64(dice.IntN(3)) * 16 << 10) // with a little room, work fails halfway
		s.letWork(s.steps.Load() + 6)
	}
}

// records are the files that are replaced whole.
var records = []string{
	"sessions/*/record.json", "sessions/*/cleanup.json", "slots/*.json", "leases/lease-*/record.json",
	"trash/*.json", "spares/*.json", "rooms/room-*/room.json",
}

// truncate cuts a record short, or a ticket.
func (s *storm) truncate(dice *rand.Rand) {
	pattern := pick(dice, append([]string{"resources/*.jsonl", records[0]}, records...))
	paths := glob(s.state(pattern))
	if strings.HasPrefix(pattern, "resources") {
		paths = glob(s.Claims(), pattern)
	}
	if len(paths) == 0 {
		return
	}
	path := pick(dice, paths)
	s.locked(func() { s.damaged[path] = true })
	if info, err := os.Stat(path); err == nil && os.Truncate(path, dice.Int64N(2)*dice.Int64N(info.Size()/2+1)) == nil {
		s.count("truncated: " + pattern)
	}
}
