package terminal

import "golang.org/x/sys/unix"

const setTermios = unix.TCSETS

// linePart fits three times in a line of 4,095 bytes.
const linePart = 1360
