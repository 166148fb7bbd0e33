//go:build !linux

package proc

import "io"

// Quiet is the stream itself. Only Linux lets a program make its own system calls.
func Quiet(stream io.ReadWriter) io.ReadWriter { return stream }
