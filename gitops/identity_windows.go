package gitops

import (
	"os"
	"syscall"
	"time"
)

// Git for Windows takes the time of creation for that of change, and no inode.
func identityOf(path string) (identity, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return identity{}, err
	}
	return identity{changed: time.Unix(0, info.Sys().(*syscall.Win32FileAttributeData).CreationTime.Nanoseconds()), modified: info.ModTime()}, nil
}
