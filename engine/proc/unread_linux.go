package proc

import (
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// Unread is how many bytes written to a pipe are still in it. It is 0 in doubt.
func Unread(pipe *os.File) (count int) {
	if info, err := pipe.Stat(); err != nil || info.Mode()&fs.ModeNamedPipe == 0 {
		return 0
	}
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { count, _ = unix.IoctlGetInt(int(fd), unix.TIOCINQ) })
	}
	return count
}
