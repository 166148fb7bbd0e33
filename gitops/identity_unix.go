//go:build unix

package gitops

import (
	"time"

	"golang.org/x/sys/unix"
)

func identityOf(path string) (identity, error) {
	var stat unix.Stat_t
	err := unix.Lstat(path, &stat)
	return identity{time.Unix(stat.Ctim.Unix()), time.Unix(stat.Mtim.Unix()), stat.Ino}, err
}
