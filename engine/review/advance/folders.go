package advance

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"multichat/engine/state"
	"multichat/gitops"
)

// respelled lists the folders whose names a move changes in letter case alone, outermost first.
func respelled(index []gitops.IndexEntry, changes map[string]gitops.Change) (names [][]byte) {
	next := slices.DeleteFunc(slices.Clone(index), func(file gitops.IndexEntry) bool { return changes[file.Path] != gitops.Change{} })
	for name, change := range changes {
		if change.New != (gitops.Version{}) {
			next = append(next, gitops.IndexEntry{Path: name})
		}
	}
	before, after := gitops.FoldersOf(index), gitops.FoldersOf(next)
	gone := map[string]bool{}
	for dir := range before {
		if !after[dir] {
			gone[strings.ToLower(dir)] = true
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(after)) {
		if !before[dir] && gone[strings.ToLower(dir)] {
			names = append(names, []byte(dir))
		}
	}
	return names
}

// tidyFolders follows a move that has been made. It removes the folders that are left
// empty, and gives their new spelling to those that the disk could not tell from the old.
func (r *run) tidyFolders(s *swap) {
	for _, gone := range s.Gone {
		for name := string(gone); name != "."; name = path.Dir(name) {
			if info, err := os.Lstat(r.at(name)); err == nil && (!info.IsDir() || isCurrentFolder(info) || os.Remove(r.at(name)) != nil) {
				break
			}
		}
	}
	for _, name := range s.Respelled {
		parent, want := path.Split(string(name))
		siblings, _ := state.List(r.at(parent))
		for _, have := range siblings {
			if have != want && strings.EqualFold(have, want) && state.Same(r.at(parent+have), r.at(parent+want)) {
				_ = state.Rename(r.at(parent+have), r.at(parent+want)) // one that is in use keeps its spelling, as it would for Git
			}
		}
	}
}

// isCurrentFolder spares the folder that the user's shell is in, as Git does.
func isCurrentFolder(info fs.FileInfo) bool {
	here, err := os.Stat(".")
	return err == nil && os.SameFile(here, info)
}
