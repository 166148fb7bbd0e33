//go:build unix

package workspace

import (
	"context"
	"path/filepath"
	"runtime"

	"multichat/engine/watch"
)

// Watch calls changed when a file may have changed, until ctx ends. It is a
// hint: it may miss changes, or be unable to watch at all.
func (w Workspace) Watch(ctx context.Context, changed func()) {
	watched := watch.New(func(c watch.Change) bool {
		return !w.Worktree || filepath.Dir(c.Path) != w.Repository || c.Path == w.settingsFile()
	})
	defer watched.Close()
	watched.Add(w.AdminDir)
	watched.Add(w.Path)
	// inotify's watches are shared with the user's editor, and kqueue spends a
	// descriptor on every file.
	if runtime.GOOS == "linux" && w.Worktree {
		watched.Add(w.Repository) // for its settings
		const maxFolders = 500
		folders, _ := w.git().Folders(ctx)
		for _, folder := range folders[:min(len(folders), maxFolders)] {
			watched.Add(filepath.Join(w.Path, folder))
		}
	}
	for {
		select {
		case <-watched.Changed:
			changed()
		case <-ctx.Done():
			return
		}
	}
}
