package terminal

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

const setTermios = unix.TIOCSETA

// linePart fits three times in a line of 1,024 bytes.
const linePart = 336

// macOS's poller does not take every terminal, so threads wait in their reads.

func oneThread() (undo func()) { return func() {} }

func polledMaster(master *os.File) (*os.File, error) { return master, nil }

func reopen(*os.File) (*os.File, error) { return nil, errors.ErrUnsupported }
