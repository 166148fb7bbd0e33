package state

import (
	"io/fs"
	"os"
	"path/filepath"
)

// Erase deletes a folder, read-only parts too. Neither step follows a link.
func Erase(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, file fs.DirEntry, err error) error {
		if err == nil && file.Type() == fs.ModeDir {
			_ = os.Chmod(path, 0o700) // Go's module cache, for one, is read-only
		}
		return nil
	})
	return os.RemoveAll(dir)
}
