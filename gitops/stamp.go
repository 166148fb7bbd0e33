package gitops

import (
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
)

// A Stamp sums up the times and sizes of some files. It tells that they have changed, with no git run.
type Stamp uint64

// StampOf takes a missing file as one more state of it.
func StampOf(paths ...string) Stamp {
	sum := fnv.New64a()
	for _, path := range paths {
		fmt.Fprintln(sum, path)
		if info, err := os.Lstat(path); err == nil {
			fmt.Fprintln(sum, info.ModTime().UnixNano(), info.Size(), uint32(info.Mode()))
		}
	}
	return Stamp(sum.Sum64())
}

// RefFiles are the files of which Git writes one to move any of the refs.
func RefFiles(commonDir string, refs ...Ref) (files []string) {
	for _, name := range append([]Ref{"packed-refs", "reftable/tables.list"}, refs...) {
		files = append(files, filepath.Join(commonDir, string(name)))
	}
	return files
}
