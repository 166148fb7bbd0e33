package workspace

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/Microsoft/go-winio"
	"golang.org/x/sys/windows"
)

// makeLink makes a link whose target is relative to its folder. For a folder
// that is a junction, as npm and pnpm make, since it takes no privilege.
func makeLink(root *os.Root, name, target string, isFolder bool) error {
	name = filepath.FromSlash(name)
	if !isFolder {
		return root.Symlink(target, name)
	}
	if err := root.Mkdir(name, 0o777); err != nil {
		return err
	}
	link := filepath.Join(root.Name(), name)
	if err := setJunction(link, filepath.Join(filepath.Dir(link), target)); err != nil {
		return errors.Join(err, root.Remove(name))
	}
	return nil
}

// setJunction turns an empty folder into one.
func setJunction(folder, target string) error {
	path, err := extended(folder)
	if err != nil {
		return err
	}
	handle, err := windows.CreateFile(path, windows.GENERIC_WRITE, 0, nil, windows.OPEN_EXISTING,
		windows.FILE_FLAG_OPEN_REPARSE_POINT|windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(handle) //nolint:errcheck // nothing can be done about it
	data := winio.EncodeReparsePoint(&winio.ReparsePoint{Target: target, IsMountPoint: true})
	var returned uint32
	return windows.DeviceIoControl(handle, windows.FSCTL_SET_REPARSE_POINT, &data[0], uint32(len(data)), nil, 0, &returned, nil)
}
