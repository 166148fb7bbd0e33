package terminal

import "golang.org/x/sys/unix"

const setTermios = unix.TIOCSETA

// linePart fits three times in a line of 1,024 bytes.
const linePart = 336
