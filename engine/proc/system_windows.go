package proc

import (
	"context"
	"fmt"
	"os"
	ossignal "os/signal"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A signal is the exit code that the process is ended with.
type signal uint32

const (
	interrupt signal = 130
	terminate signal = 143
	hangUp    signal = 129
	kill      signal = 137
)

// CanInterrupt is whether a process can be interrupted and live on.
const CanInterrupt = false

func (id Identity) send(s signal) error {
	handle, err := windows.OpenProcess(inspectAccess|windows.PROCESS_TERMINATE, false, uint32(id.PID))
	if err != nil {
		if !id.Alive() {
			return nil
		}
		return err
	}
	defer closeHandle(handle)
	if found, alive := identify(handle, id.PID); !alive || found != id {
		return nil
	}
	return windows.TerminateProcess(handle, uint32(s))
}

// objectName is in the global namespace, which an SSH login shares with the desktop.
func (id Identity) objectName(kind string) *uint16 {
	return windows.StringToUTF16Ptr(fmt.Sprintf(`Global\multichat-%s-%d-%d`, kind, id.PID, id.Start))
}

// forUser opens a named object to this user in every login. By default one that is
// made with an administrator's rights, as an SSH login has them, is closed to the desktop.
func forUser() *windows.SecurityAttributes {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil
	}
	access, err := windows.SecurityDescriptorFromString("D:(A;;GA;;;SY)(A;;GA;;;BA)(A;;GA;;;" + user.User.Sid.String() + ")")
	if err != nil {
		return nil
	}
	return &windows.SecurityAttributes{Length: uint32(unsafe.Sizeof(windows.SecurityAttributes{})), SecurityDescriptor: access}
}

// AskToStop cancels the Stopping context of another multichat process.
func (id Identity) AskToStop() error {
	event, err := windows.OpenEvent(windows.EVENT_MODIFY_STATE, false, id.objectName("stop"))
	if err != nil {
		return err
	}
	defer closeHandle(event)
	return windows.SetEvent(event)
}

// Stopping returns a context that ends when this process is asked to stop.
func Stopping(parent context.Context, except ...os.Signal) (context.Context, context.CancelFunc) {
	ctx, cancel := ossignal.NotifyContext(parent, without([]os.Signal{os.Interrupt, syscall.SIGTERM}, except)...)
	if event, _ := windows.CreateEvent(forUser(), 1, 0, Self().objectName("stop")); event != 0 {
		go func() { // it waits for as long as the process lives
			_, _ = windows.WaitForSingleObject(event, windows.INFINITE)
			cancel()
		}()
	}
	return ctx, cancel
}

// ShuttingDown reports whether Windows is logging the user off or shutting down. It ends
// each console's programs then, and tells a process that has no console nothing.
func ShuttingDown() bool {
	const smShuttingDown = 0x2000
	metrics := windows.NewLazySystemDLL("user32.dll").NewProc("GetSystemMetrics")
	if metrics.Find() != nil { // as on Nano Server
		return false
	}
	is, _, _ := metrics.Call(smShuttingDown)
	return is != 0
}

// ExitCode is a process's end as a shell reports it.
func ExitCode(state *os.ProcessState) int { return int(int32(state.ExitCode())) }

// ReaderGone reports whether nobody can read what is written to file.
func ReaderGone(file *os.File) bool {
	const filePipeLocalInformation, stateField, connected = 24, 8, 3
	var info [10]uint32 // FILE_PIPE_LOCAL_INFORMATION
	err := windows.NtQueryInformationFile(windows.Handle(file.Fd()), new(windows.IO_STATUS_BLOCK),
		(*byte)(unsafe.Pointer(&info)), uint32(unsafe.Sizeof(info)), filePipeLocalInformation)
	return err == windows.STATUS_PIPE_DISCONNECTED || err == nil && info[stateField] != connected //nolint:errorlint // a bare status
}

// AwaitReading returns once all that was written to the pipe file has been read.
func AwaitReading(ctx context.Context, file *os.File) {
	read, done := context.WithCancel(ctx)
	go func() {
		_ = file.Sync() // flushing a pipe waits for its reader
		done()
	}()
	<-read.Done()
}

func ownOSSession() int { return 0 }
