package doctor

import (
	"os"
	"os/exec"
	"path/filepath"
	"unsafe"

	"github.com/Microsoft/go-winio"
	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"multichat/engine/proc"
)

const (
	linkName     literal = "Junction"
	tempVariable         = "TMP"
	mendTemp             = "set " + tempVariable + " to a folder of yours on a local NTFS disk with room"
	mendTerminal         = "They need the pseudo-console of Windows 10 1809 or later: update Windows."
	mendLongPath         = "Install Git for Windows, which has core.longpaths, and put it first on the PATH."
	onWindows            = true
)

func describeOS() Words {
	version := windows.RtlGetVersion()
	words := say("Windows %v.%v.%v", int(version.MajorVersion), int(version.MinorVersion), int(version.BuildNumber))
	if key, err := registry.OpenKey(registry.LOCAL_MACHINE, `SOFTWARE\Microsoft\Windows NT\CurrentVersion`, registry.QUERY_VALUE); err == nil {
		if revision, _, err := key.GetIntegerValue("UBR"); err == nil {
			words = say("%v.%v", words, int(revision))
		}
		_ = key.Close()
	}
	words = say("%v, code page %v", words, int(windows.GetACP()))
	if windows.GetCurrentProcessToken().IsElevated() {
		words = say("%v, elevated", words)
	}
	if windows.NewLazySystemDLL("ntdll.dll").NewProc("wine_get_version").Find() == nil {
		return say("%v, under Wine", words)
	}
	return words
}

// linkFolder makes a junction, as pnpm and mklink /J do. That needs no privilege.
func linkFolder(target, link string) error {
	if err := os.Mkdir(link, 0o700); err != nil {
		return err
	}
	folder, err := winio.OpenForBackup(link, windows.GENERIC_WRITE, 0, windows.OPEN_EXISTING)
	if err != nil {
		return err
	}
	defer folder.Close()
	point := winio.EncodeReparsePoint(&winio.ReparsePoint{Target: target, IsMountPoint: true})
	return windows.DeviceIoControl(windows.Handle(folder.Fd()), windows.FSCTL_SET_REPARSE_POINT, &point[0], uint32(len(point)), nil, 0, new(uint32), nil)
}

// executableFor is a copy in dir. A home gets hard links to its executable, and
// Windows may refuse to delete one while the program runs under any name.
func executableFor(dir string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	program, err := os.ReadFile(self)
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "multichat.exe")
	return path, os.WriteFile(path, program, 0o700)
}

// A pseudo-console is its program's own already.
func leadTerminal(*exec.Cmd) {}

func loginTrials() []trial { return []trial{{say("Detaching"), tryDetaching}} }

// tryDetaching detaches a process as a session's host is, and sees where it ends up.
func tryDetaching(b *bench) {
	var inJob int32
	if !b.shows("a process can be detached", "Neither --detach nor automatic cleanup will work. "+mendBlocked, func() error {
		if err := proc.Detach(b.command(probeArgs(probeWait, b.path("waiting"))...)); err != nil {
			return err
		}
		probe, err := b.awaitProbe(b.path("waiting"), nil)
		if err != nil {
			return err
		}
		handle, err := windows.OpenProcess(windows.PROCESS_QUERY_INFORMATION, false, uint32(probe.PID))
		if err != nil {
			return err
		}
		defer windows.CloseHandle(handle) //nolint:errcheck // it was only read
		if ok, _, err := windows.NewLazySystemDLL("kernel32.dll").NewProc("IsProcessInJob").Call(uintptr(handle), 0, uintptr(unsafe.Pointer(&inJob))); ok == 0 {
			return err
		}
		return nil
	}) {
		return
	}
	if inJob != 0 {
		b.note(say("whatever started this keeps its processes in a job that they cannot leave"),
			"Sessions that are detached from here may end with this window or login. Start them from Windows Terminal, or over Windows' own OpenSSH.")
	} else {
		b.ok("a detached session is in no job that could end it with this login")
	}
}
