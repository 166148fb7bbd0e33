package proc

import (
	"os"
	"regexp"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// AwaitInput reports whether file has something to read, or has ended, within the limit. It takes nothing from it.
func AwaitInput(file *os.File, limit time.Duration) bool {
	peek, ready := windows.NewLazySystemDLL("kernel32.dll").NewProc("PeekNamedPipe"), make(chan struct{})
	go func() { // a look hangs while another process waits to read the same pipe
		for deadline := time.Now().Add(limit); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
			var waiting uint32
			// It fails for a pipe that has ended, and for a file.
			if looked, _, _ := peek.Call(file.Fd(), 0, 0, 0, uintptr(unsafe.Pointer(&waiting)), 0); looked == 0 || waiting > 0 {
				close(ready)
				return
			}
		}
	}()
	select {
	case <-ready:
		return true
	case <-time.After(limit):
		return false
	}
}

// IsTerminalPipe reports whether file is the pipe that Git Bash's window gives a program in place of a console.
func IsTerminalPipe(file *os.File) bool {
	var info struct { // FILE_NAME_INFO
		bytes uint32
		name  [windows.MAX_PATH]uint16
	}
	err := windows.GetFileInformationByHandleEx(windows.Handle(file.Fd()), windows.FileNameInfo, (*byte)(unsafe.Pointer(&info)), uint32(unsafe.Sizeof(info)))
	return err == nil && regexp.MustCompile(`\\(msys|cygwin)-\w+-pty\d+-from-master`).MatchString(windows.UTF16ToString(info.name[:]))
}
