//go:build unix

package proc

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// AwaitInput reports whether file has something to read, or has ended, within the limit. It takes nothing from it.
func AwaitInput(file *os.File, limit time.Duration) bool {
	poll := []unix.PollFd{{Fd: int32(file.Fd()), Events: unix.POLLIN}}
	for deadline := time.Now().Add(limit); ; {
		ready, err := unix.Poll(poll, int(max(time.Until(deadline).Milliseconds(), 0)))
		if !errors.Is(err, unix.EINTR) {
			return ready > 0
		}
	}
}

// IsTerminalPipe is always false here, where no terminal passes for a pipe.
func IsTerminalPipe(*os.File) bool { return false }
