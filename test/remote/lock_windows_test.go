package remote

import (
	"testing"
	"unsafe"

	"golang.org/x/sys/windows"
)

func TestALockSwitchesOffAndSparesTheBrowser(t *testing.T) {
	newSystemsDoor(t).onlyTheBrowserOutlives(func(d *door, _ *commander) {
		d.await("the supervisor's window", func(s status) bool { return lockScreen(uint32(s.PID)) })
		d.await("the lock to be the reason", func(s status) bool { return s.Reason == "screen-locked" })
	})
}

// lockScreen tells the window of one process what Windows would at a lock, and reports whether it has one yet.
func lockScreen(pid uint32) bool {
	const messageOnly, wmSessionChange = ^uintptr(2), 0x02B1
	user32 := windows.NewLazySystemDLL("user32.dll")
	class := windows.StringToUTF16Ptr("multichat-remote")
	for window := uintptr(0); ; {
		if window, _, _ = user32.NewProc("FindWindowExW").Call(messageOnly, window, uintptr(unsafe.Pointer(class)), 0); window == 0 {
			return false
		}
		var owner uint32
		if _, _ = windows.GetWindowThreadProcessId(windows.HWND(window), &owner); owner == pid {
			_, _, _ = user32.NewProc("PostMessageW").Call(window, wmSessionChange, windows.WTS_SESSION_LOCK, 1)
			return true
		}
	}
}
