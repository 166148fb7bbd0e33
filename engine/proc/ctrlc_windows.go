package proc

import (
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"
)

// ignoresCtrlC is the console flag that SetConsoleCtrlHandler sets when it is given no handler.
const ignoresCtrlC = 1

// ctrlCSetting guards a setting of the whole process.
var ctrlCSetting sync.Mutex

// WithCtrlC runs start, which starts a program on a console of its own, so
// that Ctrl-C can ask that program to end. A child inherits "ignore Ctrl-C",
// which this process has if it was started in the background or by a service.
func WithCtrlC(start func() error) error {
	ctrlCSetting.Lock()
	defer ctrlCSetting.Unlock()
	if windows.RtlGetCurrentPeb().ProcessParameters.ConsoleFlags&ignoresCtrlC != 0 {
		_, _, _ = setConsoleCtrlHandler.Call(0, 0)
		defer setConsoleCtrlHandler.Call(0, 1) //nolint:errcheck // it only sets a flag
	}
	return start()
}

// enableCtrlC takes "ignore Ctrl-C" off a program that is about to be asked to end.
// Git Bash gives that to all that it starts while it has no terminal, and Windows
// has no call that changes it for another process. One that stays deaf is killed and reported.
func (p Process) enableCtrlC() {
	reader, peb, ok := p.openPEB()
	if !ok {
		return
	}
	defer closeHandle(reader)
	var parameters uintptr
	var flags uint32
	if !readMemory(reader, peb+unsafe.Offsetof(windows.PEB{}.ProcessParameters), &parameters) {
		return
	}
	at := parameters + unsafe.Offsetof(windows.RTL_USER_PROCESS_PARAMETERS{}.ConsoleFlags)
	if !readMemory(reader, at, &flags) || flags&ignoresCtrlC == 0 {
		return
	}
	if writer, err := windows.OpenProcess(windows.PROCESS_QUERY_INFORMATION|windows.PROCESS_VM_OPERATION|windows.PROCESS_VM_WRITE, false, uint32(p.PID)); err == nil {
		defer closeHandle(writer)
		flags &^= ignoresCtrlC
		_ = windows.WriteProcessMemory(writer, at, (*byte)(unsafe.Pointer(&flags)), unsafe.Sizeof(flags), nil)
	}
}
