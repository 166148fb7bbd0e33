package install

import (
	"cmp"
	"fmt"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// An object is a COM interface pointer.
type object struct{ methods *[21]uintptr }

// Places in the method tables of IUnknown, IShellLinkW and IPersistFile.
const (
	queryInterface      = 0
	release             = 2
	setWorkingDirectory = 9
	setArguments        = 11
	setPath             = 20
	save                = 6
)

func (o *object) call(method int, first, second unsafe.Pointer) error {
	result, _, _ := syscall.SyscallN(o.methods[method], uintptr(unsafe.Pointer(o)), uintptr(first), uintptr(second))
	return check(result)
}

func check(result uintptr) error {
	if int32(result) < 0 {
		return fmt.Errorf("the shell answered %#x", uint32(result))
	}
	return nil
}

func saveShortcut(path, target, arguments, dir string) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := windows.CoInitializeEx(0, windows.COINIT_APARTMENTTHREADED); err != nil {
		return err
	}
	defer windows.CoUninitialize()
	guid := func(first uint32) unsafe.Pointer {
		return unsafe.Pointer(&windows.GUID{Data1: first, Data4: [8]byte{0xC0, 7: 0x46}})
	}
	text := func(s string) unsafe.Pointer { return unsafe.Pointer(windows.StringToUTF16Ptr(s)) }
	const shellLink, iShellLinkW, iPersistFile = 0x21401, 0x214F9, 0x10B

	var link, file *object
	result, _, _ := windows.NewLazySystemDLL("ole32.dll").NewProc("CoCreateInstance").
		Call(uintptr(guid(shellLink)), 0, windows.CLSCTX_INPROC_SERVER, uintptr(guid(iShellLinkW)), uintptr(unsafe.Pointer(&link)))
	if err := check(result); err != nil {
		return err
	}
	defer link.call(release, nil, nil) //nolint:errcheck // it returns a count
	if err := cmp.Or(
		link.call(setPath, text(target), nil), link.call(setArguments, text(arguments), nil), link.call(setWorkingDirectory, text(dir), nil),
		link.call(queryInterface, guid(iPersistFile), unsafe.Pointer(&file)),
	); err != nil {
		return err
	}
	defer file.call(release, nil, nil) //nolint:errcheck // it returns a count
	return file.call(save, text(path), nil)
}
