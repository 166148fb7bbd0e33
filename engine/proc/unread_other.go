//go:build !linux

package proc

import "os"

// Unread is how many bytes written to a pipe are still in it. It is 0 in doubt,
// and this system does not tell a pipe's writer reliably.
func Unread(*os.File) int { return 0 }
