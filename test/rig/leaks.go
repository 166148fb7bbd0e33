package rig

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// Alive reports whether a process with this PID runs. A zombie does not.
func Alive(pid int) bool {
	p, err := process.NewProcess(int32(pid))
	if err != nil {
		return false
	}
	status, _ := p.Status()
	running, _ := p.IsRunning()
	if running && slices.Contains(status, process.Zombie) {
		threads, _ := p.NumThreads()
		return threads > 1 // until the last has ended, its locks are held
	}
	return running
}

// survivors finds this world's processes by their mark, and without the
// product's own process code, which is under test.
func (w *World) survivors() []*process.Process {
	all, err := process.Processes()
	Must(w.T, err)
	return slices.DeleteFunc(all, func(p *process.Process) bool {
		env, _ := p.Environ()
		if !slices.Contains(env, w.mark) {
			return true
		}
		// Whoever first asks about windows starts Wine's desktop, which all tests then share.
		// And a console's host is the system's to end.
		line, _ := p.Cmdline()
		return strings.Contains(line, `\explorer.exe`) && strings.Contains(line, " /desktop") || strings.Contains(line, `\conhost.exe`)
	})
}

// KillAll kills every process of this world, as a power cut would. It is also
// how a test ends a daemon that it left on purpose.
func (w *World) KillAll() {
	w.T.Helper()
	var killed []int // a dying process loses its mark before its locks
	Eventually(w.T, "the world's processes to die", func() bool {
		left := w.survivors()
		for _, p := range left {
			_ = p.Suspend() // so that none lives to act on another's death
		}
		for _, p := range left {
			_ = p.Kill()
			killed = append(killed, int(p.Pid))
		}
		return len(left) == 0 && !slices.ContainsFunc(killed, Alive)
	})
}

// Stall stops the programs that run in dir, as a busy machine does, and returns. They go on after length.
func (w *World) Stall(dir string, length time.Duration) {
	w.T.Helper()
	programs := slices.DeleteFunc(w.survivors(), func(p *process.Process) bool {
		folder, _ := p.Cwd()
		program, _ := p.Exe()
		return folder != dir || program == Binary(w.T)
	})
	if len(programs) == 0 {
		w.T.Fatalf("nothing runs in %s", dir)
	}
	for _, p := range programs {
		_ = p.Suspend() // it may have ended
		time.AfterFunc(length, func() { _ = p.Resume() })
	}
}

func (w *World) checkLeaks() {
	gone := func() bool { return len(w.survivors()) == 0 }
	if within(time.Second, gone) {
		return
	}
	w.closeSessions()
	if within(Patience/3, func() bool { w.wakeHalfMade(); return gone() }) {
		return
	}
	for _, p := range w.survivors() {
		if line, _ := p.Cmdline(); !isHalfMadeByWine(p) {
			w.T.Errorf("left running: %s (PID %d)", line, p.Pid)
		}
	}
	w.KillAll()
}

// wakeHalfMade lets run what Windows made paused, for a parent that a test then killed.
func (w *World) wakeHalfMade() {
	if runtime.GOOS != "windows" {
		return
	}
	for _, p := range w.survivors() {
		_ = p.Resume()
	}
}

// isHalfMadeByWine is the same fault as Linux sees it, which cannot wake one: it has not loaded what every program runs on.
func isHalfMadeByWine(p *process.Process) bool {
	maps, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", p.Pid))
	return bytes.Contains(maps, []byte("/ntdll.dll")) && !bytes.Contains(maps, []byte("/kernel32.dll"))
}

// closeSessions ends the sessions that are no child of the test, such as detached ones.
func (w *World) closeSessions() {
	var status Status
	_ = json.Unmarshal([]byte(w.Run("status", "--json").Stdout), &status) // the test may have wrecked the home
	for _, row := range status.Sessions {
		w.Run("close", row.ID, "--yes")
	}
}

// KillRunners kills the runners of the rooms and the races, and counts them.
func (w *World) KillRunners() (killed int) {
	for _, p := range w.survivors() {
		if words, _ := p.CmdlineSlice(); (slices.Contains(words, "room") && slices.Contains(words, "run") || slices.Contains(words, "race-runner")) && p.Kill() == nil {
			killed++
		}
	}
	return killed
}
