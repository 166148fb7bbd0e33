package terminal

import (
	"fmt"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

const setTermios = unix.TCSETS

// linePart fits three times in a line of 4,095 bytes.
const linePart = 1360

// A key's echo is quick, and a spinner cheap, if no thread has to wake another. So on
// Linux one thread does all the work, and every stream waits in Go's poller.

// oneThread holds until undo is called.
func oneThread() (undo func()) {
	before := runtime.GOMAXPROCS(1)
	return func() { runtime.GOMAXPROCS(before) }
}

// polledMaster takes the place of master for reading and writing.
func polledMaster(master *os.File) (*os.File, error) {
	fd, err := unix.FcntlInt(master.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err == nil {
		err = unix.SetNonblock(fd, true)
	}
	return os.NewFile(uintptr(fd), master.Name()), err
}

// reopen gives the user's terminal a description of our own, since their shell needs its one to block.
// It fails where the terminal belongs to another user, as after su.
func reopen(terminal *os.File) (*os.File, error) {
	return os.OpenFile(fmt.Sprint("/proc/self/fd/", terminal.Fd()), os.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK, 0)
}
