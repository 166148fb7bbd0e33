package workspace

import (
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// cloneFile makes a clone within one APFS volume.
func cloneFile(from string, info fs.FileInfo, dir *os.Root, name string) error {
	if _, err := dir.Lstat(name); err == nil { // it may be a link, which is not to be followed
		return fs.ErrExist
	}
	if unix.Clonefile(from, filepath.Join(dir.Name(), name), unix.CLONE_NOOWNERCOPY) == nil {
		return nil
	}
	return copyBytes(from, info, dir, name)
}
