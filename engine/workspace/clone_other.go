//go:build !darwin && !windows

package workspace

import (
	"io/fs"
	"os"
)

func cloneFile(from string, info fs.FileInfo, dir *os.Root, name string) error {
	return copyBytes(from, info, dir, name)
}
