package proc

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Environ is what p was started with, where the system tells.
func (p Process) Environ() []string { return p.environ() }

// Executable is p's program, and empty if the system does not tell.
func (p Process) Executable() string {
	path, _ := p.details().Exe()
	return path
}

// Began is when p started, to within a second.
func (p Process) Began() time.Time {
	milliseconds, _ := p.details().CreateTime()
	return time.UnixMilli(milliseconds)
}

const driverVariable = "MULTICHAT_SHELL_DRIVER"

// DrivenMark is a NAME=VALUE for a shell to which this process gives one command after another.
func DrivenMark() string { return driverVariable + "=" + strconv.Itoa(os.Getpid()) }

// IsDrivenShell reports whether p is such a shell. What it starts has the mark too, but another parent.
func (p Process) IsDrivenShell() bool { return p.Getenv(driverVariable) == strconv.Itoa(p.parent) }

// IsGradleDaemon reports whether p runs builds for whoever connects to it.
func (p Process) IsGradleDaemon() bool {
	return p.isSharedDaemon() && strings.Contains(strings.Join(p.Args(), " "), gradleDaemonClass)
}

// RunsOthersWork reports whether p is a shared daemon that runs programs for later callers, with the variables of its first.
func (p Process) RunsOthersWork() bool { return p.Name == tmuxServer || p.IsGradleDaemon() }

// Callers lists the processes that are connected to a port on which p listens,
// but for those that it started and other shared daemons.
func (p Process) Callers() ([]Process, error) {
	listeners, err := Listening()
	if err != nil {
		return nil, err
	}
	sockets, err := Connected()
	if err != nil {
		return nil, err
	}
	sockets = slices.DeleteFunc(sockets, func(s Socket) bool { return !s.Remote.Addr().IsLoopback() })
	holders, err := Holders(slices.Concat(listeners, sockets))
	isP := func(other Process) bool { return other.Identity == p.Identity }
	ports := map[uint16]bool{}
	for _, listener := range listeners {
		ports[listener.Local.Port()] = ports[listener.Local.Port()] || slices.ContainsFunc(holders[listener], isP)
	}
	all, _ := list()
	family := Descendants(all, isP)
	var callers []Process
	for _, socket := range sockets {
		for _, holder := range holders[socket] {
			isKin := slices.ContainsFunc(family, func(kin Process) bool { return kin.Identity == holder.Identity })
			if ports[socket.Remote.Port()] && !isKin && !holder.isSharedDaemon() {
				callers = append(callers, holder)
			}
		}
	}
	return callers, err
}

// All lists every process.
func All() ([]Process, error) { return list() }
