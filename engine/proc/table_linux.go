package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// /proc is read directly: a start time in ticks since boot is exact, where one
// turned into wall time shifts whenever the clock is set.

var bootID = sync.OnceValue(func() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return string(bytes.TrimSpace(id))
})

func list() ([]Process, error) {
	entries, err := os.ReadDir("/proc")
	var all []Process
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p, ok := lookup(pid); ok {
				all = append(all, p)
			}
		}
	}
	return all, err
}

// readStat gives a process's name, and the fields that follow it in proc_pid_stat(5).
func readStat(pid int) (name string, fields []string, ok bool) {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	open, end := bytes.IndexByte(stat, '('), bytes.LastIndexByte(stat, ')')
	if err != nil || open < 0 || end < open {
		return "", nil, false
	}
	fields = strings.Fields(string(stat[end+1:]))
	return string(stat[open+1 : end]), fields, len(fields) >= 24
}

func lookup(pid int) (Process, bool) {
	name, fields, ok := readStat(pid)
	if !ok {
		return Process{}, false
	}
	// A zombie whose other threads are still ending has not closed its files.
	if state, threads := fields[0], fields[17]; state == "X" || state == "Z" && threads == "1" {
		return Process{}, false
	}
	p := Process{Identity: Identity{PID: pid, Boot: bootID()}, Name: name}
	p.parent, _ = strconv.Atoi(fields[1])
	p.osSession, _ = strconv.Atoi(fields[3])
	p.Start, _ = strconv.ParseInt(fields[19], 10, 64)
	const forkedWithoutExec = 0x40 // PF_FORKNOEXEC
	flags, _ := strconv.ParseUint(fields[6], 10, 64)
	p.standing = standing{onTerminal: fields[4] != "0", foreground: fields[2] == fields[5], forked: flags&forkedWithoutExec != 0}
	return p, true
}

// Now is the present moment.
func Now() Moment {
	const nanosPerTick = 1e7
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &now)
	load, _ := os.ReadFile("/proc/loadavg")
	lastPID, _ := strconv.Atoi(string(bytes.TrimSpace(load[bytes.LastIndexByte(load, ' ')+1:])))
	return Moment{time: now.Nano() / nanosPerTick, lastPID: lastPID}
}
