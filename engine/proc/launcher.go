package proc

import (
	"errors"
	"runtime"
	"slices"
	"strings"
)

// KeeperName is the first argument of the process that leads a hosted
// program's terminal on Unix. It ends on SIGHUP, as a shell does.
const KeeperName = "multichat-keeper"

// Settle is for a leader that is a shell, once that is ready and before its
// first command. On Windows the leader may only have launched the real shell, as
// Git's bin\bash.exe and Scoop's shims do.
func (g *Group) Settle() {
	if runtime.GOOS != "windows" {
		return
	}
	all, _ := list()
	for _, p := range Descendants(all, func(p Process) bool { return p.Identity == g.Leader }) {
		if p.isWindowsShell() {
			g.shell = p.Identity
		}
	}
}

// Shells lists the leader and the shell that it launched, while they live.
func (g Group) Shells() (shells []Process, _ error) {
	for _, id := range []Identity{g.Leader, g.shell} {
		if p, ok := lookup(id.PID); ok && p.Identity == id {
			shells = append(shells, p)
		}
	}
	return shells, nil
}

// KillShell kills the leader, and the shell that it launched.
func (g Group) KillShell() error {
	if g.shell == (Identity{}) || g.shell == g.Leader {
		return g.Leader.Kill()
	}
	return errors.Join(g.Leader.Kill(), g.shell.Kill())
}

func (p Process) isWindowsShell() bool {
	return slices.Contains([]string{"cmd.exe", "powershell.exe", "pwsh.exe", "bash.exe", "sh.exe"}, strings.ToLower(p.Name))
}
