package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"

	"multichat/engine/state"
)

var copyFileW = windows.NewLazySystemDLL("kernel32.dll").NewProc("CopyFileW")

// cloneFile leaves the copy to Windows, which clones the blocks on ReFS and a Dev Drive.
func cloneFile(from string, info fs.FileInfo, dir *os.Root, name string) error {
	if _, err := dir.Lstat(name); err == nil { // CopyFile would write through a link that leads nowhere
		return fs.ErrExist
	}
	source, sourceErr := extended(from)
	target, targetErr := extended(filepath.Join(dir.Name(), name))
	if sourceErr == nil && targetErr == nil && state.Reaches(name) {
		const failIfExists = 1
		if ok, _, _ := copyFileW.Call(uintptr(unsafe.Pointer(source)), uintptr(unsafe.Pointer(target)), failIfExists); ok != 0 {
			return nil
		}
	}
	return copyBytes(from, info, dir, name)
}

// extended is a full path in the form that may have any length.
func extended(path string) (*uint16, error) {
	if share, ok := strings.CutPrefix(path, `\\`); ok {
		path = `UNC\` + share
	}
	return windows.UTF16PtrFromString(`\\?\` + path)
}
