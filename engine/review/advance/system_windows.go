package advance

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/windows"
)

// checkReplaceable finds a program or a library that is running. Windows lets that be
// renamed but not deleted, so the move could be made and never cleared away.
func checkReplaceable(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err == nil {
		return file.Close()
	}
	if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
		return windows.ERROR_SHARING_VIOLATION
	}
	return nil
}

// suitLink makes a symbolic link one to a folder, if it leads to one from any of the
// places. Windows has two kinds, and Git chose where the folder was not to be seen.
func suitLink(link string, places ...string) error {
	target, notLink := os.Readlink(link)
	if notLink != nil || !slices.ContainsFunc(places, func(place string) bool {
		info, err := os.Stat(filepath.Join(filepath.Dir(place), target))
		return err == nil && info.IsDir()
	}) {
		return nil
	}
	const unprivileged = 2 // SYMBOLIC_LINK_FLAG_ALLOW_UNPRIVILEGED_CREATE
	from, fromErr := windows.UTF16PtrFromString(link)
	to, toErr := windows.UTF16PtrFromString(target)
	if err := cmp.Or(fromErr, toErr, os.Remove(link)); err != nil {
		return err
	}
	return windows.CreateSymbolicLink(from, to, windows.SYMBOLIC_LINK_FLAG_DIRECTORY|unprivileged)
}
