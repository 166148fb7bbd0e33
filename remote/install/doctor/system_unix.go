//go:build unix

package doctor

import (
	"os"
	"os/exec"
	"syscall"
)

const (
	linkName     literal = "Symbolic link"
	tempVariable         = "TMPDIR"
	mendTemp             = "set " + tempVariable + " to a folder of yours on a local disk with room"
	mendTerminal         = "Check that /dev/ptmx can be opened, which a sandbox or container may forbid."
	mendLongPath         = "Use a Git from your system's packages."
	// An open file keeps no folder from being moved, and PowerShell has no policy.
	onWindows = false
)

func linkFolder(target, link string) error { return os.Symlink(target, link) }

func executableFor(string) (string, error) { return os.Executable() }

// leadTerminal makes its input cmd's own terminal, so that it hears of a resize.
func leadTerminal(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true} }
