//go:build unix

package proc

import (
	"os"
	ossignal "os/signal"
	"time"

	"golang.org/x/sys/unix"
)

// InForeground reports whether the terminal's Ctrl-C reaches this process.
func InForeground() bool {
	tty, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer tty.Close()
	group, err := unix.IoctlGetInt(int(tty.Fd()), unix.TIOCGPGRP)
	return err == nil && group == unix.Getpgrp()
}

// ReadInBackground makes a background job's read of its terminal fail, where it would
// pause the job. A program that is started later inherits that.
func ReadInBackground() { ossignal.Ignore(unix.SIGTTIN) }

// FollowCtrlC ends this process as Ctrl-C ended its program, if code says that it did.
// A shell breaks off a loop or a script only for a command that died of the signal.
func FollowCtrlC(code int) {
	leader, _ := unix.Getsid(0) // a terminal's first process has no shell above it
	if code == 128+int(unix.SIGINT) && leader != os.Getpid() && InForeground() {
		ossignal.Reset(os.Interrupt)
		_ = unix.Kill(os.Getpid(), unix.SIGINT)
		time.Sleep(time.Second) // another thread may take it
	}
}
