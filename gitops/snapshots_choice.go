package gitops

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Snapshots reads no more than this of what differs from the index.
const (
	MaxSnapshotFiles = 2000
	MaxSnapshotFile  = 16 << 20
	MaxSnapshotBytes = 64 << 20
)

// A choice is the paths to bring up to date in a copy of the index.
type choice struct {
	files, nested, missing []string
	leftOut                []string

	stamp, rules Stamp
	unsure       bool // the stamp may stay the same through a further change
}

func (c choice) all() []string {
	return slices.Sorted(slices.Values(slices.Concat(c.files, c.nested, c.missing)))
}

// choose takes the tracked files and then the untracked ones, each if all of them fit the limits.
func choose(top string, tracked, untracked, missing []string) choice {
	const (
		coarsestClock = 2 * time.Second // FAT's
		nestedCost    = 50              // each takes a process
	)
	c := choice{missing: missing}
	count, size := 0, int64(0)
	var rules []string
	for _, group := range [][]string{tracked, untracked} {
		var files, nested, large []string
		for _, name := range group {
			if count > MaxSnapshotFiles {
				break
			}
			count++
			file := filepath.Join(top, name)
			if path.Base(name) == ".gitattributes" {
				rules = append(rules, file)
			}
			info, err := os.Lstat(file)
			c.unsure = c.unsure || err != nil || info.IsDir() || time.Since(info.ModTime()) < coarsestClock
			switch repository, isNested := strings.CutSuffix(name, "/"); {
			case isNested:
				nested, count = append(nested, repository), count+nestedCost
			case err != nil:
				files = append(files, name)
			case info.Size() > MaxSnapshotFile:
				large = append(large, name)
			default:
				files, size = append(files, name), size+info.Size()
			}
		}
		if count > MaxSnapshotFiles || size > MaxSnapshotBytes {
			files, nested, large = nil, nil, group
		}
		c.files, c.nested, c.leftOut = append(c.files, files...), append(c.nested, nested...), append(c.leftOut, large...)
	}
	all := slices.Concat(tracked, untracked, missing)
	for i, name := range all {
		all[i] = filepath.Join(top, name)
	}
	c.stamp, c.rules = StampOf(all...), StampOf(rules...)
	return c
}
