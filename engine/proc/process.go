// Package proc finds, stops and detaches processes. A process is only ever
// signalled by identity, its PID together with its start time, never by name.
package proc

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// Identity tells a process from every other that has had its PID.
type Identity struct {
	PID   int    `json:"pid"`
	Start int64  `json:"start"`          // in the system's own unit
	Boot  string `json:"boot,omitempty"` // where Start counts from the boot
}

// Process is a living process.
type Process struct {
	Identity
	Name      string
	parent    int
	osSession int      //nolint:unused,nolintlint // the Unix session, which Windows has not
	standing  standing //nolint:unused,nolintlint // nor this
}

// standing is how a process stands to a Unix terminal.
//
//nolint:unused,nolintlint
type standing struct {
	onTerminal bool
	foreground bool
	forked     bool // it is a copy of its parent, as a subshell is
}

func (p Process) String() string { return fmt.Sprintf("%s (PID %d)", p.Name, p.PID) }

// Self is this process.
func Self() Identity {
	p, _ := lookup(os.Getpid())
	return p.Identity
}

// Alive reports whether this very process still runs.
func (id Identity) Alive() bool {
	p, ok := lookup(id.PID)
	return ok && p.Identity == id
}

func (p Process) details() *process.Process { return &process.Process{Pid: int32(p.PID)} }

// TimeUsed is the processor time that the processes have taken.
func TimeUsed(processes []Process) (used time.Duration) {
	for _, p := range processes {
		if times, err := p.details().Times(); err == nil {
			used += time.Duration((times.User + times.System) * float64(time.Second))
		}
	}
	return used
}

// carries reports whether p was started with this NAME=VALUE.
func (p Process) carries(mark string) bool { return slices.Contains(p.environ(), mark) }

// HostsConsole reports whether p is a Windows console, whose programs end when it does.
func (p Process) HostsConsole() bool { return strings.EqualFold(p.Name, "conhost.exe") }

const tmuxServer, gradleDaemonClass = "tmux: server", "org.gradle.launcher.daemon.bootstrap.GradleDaemon"

// isSharedDaemon recognises the helpers that one command starts and everyone
// then uses. A name may spare a process, though it never condemns one.
func (p Process) isSharedDaemon() bool {
	var signs []string
	switch strings.TrimSuffix(strings.ToLower(p.Name), ".exe") {
	case "gpg-agent", "watchman", "mspdbsrv", "vbcscompiler", tmuxServer:
		return true
	case "adb":
		signs = []string{" fork-server "}
	case "java", "javaw":
		signs = []string{gradleDaemonClass, "KotlinCompileDaemon"}
	case "git":
		signs = []string{"fsmonitor--daemon", "credential-cache--daemon"}
	default:
		return false
	}
	line, _ := p.details().Cmdline()
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(line, sign) })
}

// Moment is a point in the order in which processes start.
type Moment struct {
	time    int64
	lastPID int // breaks ties where the clock is coarse
}

func (m Moment) precedes(p Process) bool {
	if p.Start != m.time || m.lastPID == 0 {
		return p.Start >= m.time
	}
	// PIDs start again at the bottom, so one that is far off is from the next round, or the last.
	const far = 1 << 14
	ahead := p.PID - m.lastPID
	return 0 < ahead && ahead < far || ahead < -far
}

// Describe names processes for a sentence.
func Describe(processes []Process) string {
	names := make([]string, len(processes))
	for i, p := range processes {
		names[i] = p.String()
	}
	return strings.Join(names, ", ")
}
