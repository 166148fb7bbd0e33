package proc

import (
	"io"
	"syscall"
	"unsafe"
)

// Quiet is for a non-blocking stream that carries keys or their echo. An ordinary system call wakes
// Go's monitor thread, which costs an idle process more than the work does. These calls do not.
// One goroutine at a time may read.
func Quiet(stream io.ReadWriter) io.ReadWriter {
	if conn, ok := stream.(syscall.Conn); ok {
		if raw, err := conn.SyscallConn(); err == nil {
			return &quiet{stream: stream, raw: raw}
		}
	}
	return stream
}

type quiet struct {
	stream io.ReadWriter
	raw    syscall.RawConn
	busy   int // reads since the last wait
}

// maxBusy ends a streak of quiet reads, since only the monitor makes a busy goroutine give way.
const maxBusy = 4

func call(trap, fd uintptr, data []byte) (int, syscall.Errno) {
	n, _, errno := syscall.RawSyscall(trap, fd, uintptr(unsafe.Pointer(unsafe.SliceData(data))), uintptr(len(data)))
	return max(int(n), 0), errno
}

// Read leaves an end or an error for the ordinary call to find and to word.
func (q *quiet) Read(buffer []byte) (n int, _ error) {
	if q.busy++; q.busy <= maxBusy {
		_ = q.raw.Read(func(fd uintptr) bool {
			var errno syscall.Errno
			if n, errno = call(syscall.SYS_READ, fd, buffer); errno == syscall.EAGAIN {
				q.busy = 0
			}
			return errno != syscall.EAGAIN
		})
	}
	if n > 0 {
		return n, nil
	}
	q.busy = 0
	return q.stream.Read(buffer)
}

// Write leaves what does not fit at once to the ordinary call.
func (q *quiet) Write(data []byte) (n int, _ error) {
	_ = q.raw.Write(func(fd uintptr) bool {
		n, _ = call(syscall.SYS_WRITE, fd, data)
		return true
	})
	if n == len(data) {
		return n, nil
	}
	rest, err := q.stream.Write(data[n:])
	return n + rest, err
}
