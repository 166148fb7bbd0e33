//go:build unix

package engine

import (
	"os/exec"
	"syscall"
)

// become replaces this process with cmd. If that fails, running it will say why.
func become(cmd *exec.Cmd) { _ = syscall.Exec(cmd.Path, cmd.Args, cmd.Environ()) }
