//go:build unix

package proc

import (
	"slices"
	"strings"
)

// request asks processes to end, and returns those that cannot be asked.
func request(processes []Process, how signal, _ Finder) []Process {
	sendAll(processes, how)
	return nil
}

// Signals need no go-between.
func askConsoles() {}

// upholdsTerminal reports whether p's end would send SIGHUP to other programs.
func (p Process) upholdsTerminal() bool {
	if p.standing.onTerminal && p.PID == p.osSession {
		if args := p.Args(); len(args) > 0 && args[0] == KeeperName {
			return true
		}
	}
	return p.isInteractiveShell()
}

func (p Process) isInteractiveShell() bool {
	shells := []string{"sh", "bash", "dash", "ash", "zsh", "ksh", "mksh", "fish", "csh", "tcsh", "nu"}
	if !p.standing.onTerminal || p.standing.forked || !slices.Contains(shells, p.Name) {
		return false
	}
	args := p.Args()
	for i := 1; i < len(args); i++ {
		switch arg := args[i]; {
		case slices.Contains([]string{"-o", "+o", "-O", "+O", "--rcfile", "--init-file"}, arg):
			i++
		case strings.HasPrefix(arg, "--"):
		case !strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "+"): // a script, or the text of -c
			return false
		case strings.Contains(arg, "i"):
			return true
		}
	}
	return len(args) > 0
}

// pauseShells keeps a shell from going on to its next command when this one ends.
func pauseShells(processes []Process) {
	for _, p := range processes {
		if p.isInteractiveShell() {
			_ = p.send(pause) // whatever is sent next wakes it
		}
	}
}

// Foreground finds a hosted program, or the command that a hosted shell is
// running, for a Stopper. It pauses the shell, which must be stopped afterwards.
func Foreground(groups []Group) Finder {
	return func() ([]Process, error) {
		members, err := Members(groups)
		pauseShells(members)
		return slices.DeleteFunc(members, func(p Process) bool {
			isProgram := slices.ContainsFunc(groups, func(g Group) bool { return g.Leader.PID == p.parent })
			return !p.standing.onTerminal || !p.standing.foreground && !isProgram || p.upholdsTerminal()
		}), err
	}
}
