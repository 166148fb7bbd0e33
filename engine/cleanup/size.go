package cleanup

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"

	"multichat/engine/plain"
)

// largeTrash is the size from which the trash is worth a warning.
const largeTrash = 5e9

// Size adds up the files in a folder, as far as they can be read.
func Size(ctx context.Context, dir string) (size int64) {
	_ = filepath.WalkDir(dir, func(_ string, file fs.DirEntry, err error) error {
		if err == nil && file.Type().IsRegular() {
			if info, err := file.Info(); err == nil {
				size += info.Size()
			}
		}
		return ctx.Err()
	})
	return size
}

// Entries are some of what is in the trash.
type Entries []Entry

// Size is the space that they take.
func (entries Entries) Size() (size int64) {
	for _, e := range entries {
		size += e.Size
	}
	return size
}

// Warning is a sentence if the trash is large, and otherwise empty.
func (entries Entries) Warning() string {
	if size := entries.Size(); size >= largeTrash {
		return fmt.Sprintf("The trash takes %s. multichat trash list shows what, and multichat trash empty frees it.", plain.Bytes(size))
	}
	return ""
}
