package cleanup

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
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

// Bytes is a size as people say it.
func Bytes(n int64) string {
	if n < 1000 {
		return fmt.Sprintf("%d B", n)
	}
	size, units := float64(n)/1000, "kMGTPE"
	for ; size >= 999.95; size /= 1000 {
		units = units[1:]
	}
	return fmt.Sprintf("%.1f %cB", size, units[0])
}

// TrashSize is the space that the entries take.
func TrashSize(entries []Entry) (size int64) {
	for _, e := range entries {
		size += e.Size
	}
	return size
}

// TrashWarning is a sentence if the trash is large, and otherwise empty.
func TrashWarning(entries []Entry) string {
	if size := TrashSize(entries); size >= largeTrash {
		return fmt.Sprintf("The trash takes %s. multichat trash list shows what, and multichat trash empty frees it.", Bytes(size))
	}
	return ""
}
