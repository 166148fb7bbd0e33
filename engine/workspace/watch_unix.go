//go:build unix

package workspace

import (
	"context"
	"path/filepath"
	"runtime"

	"github.com/fsnotify/fsnotify"
)

// Watch calls changed when a file may have changed, until ctx ends. It is a
// hint: it may miss changes, or be unable to watch at all.
func (w Workspace) Watch(ctx context.Context, changed func()) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return
	}
	defer watcher.Close()
	_ = watcher.Add(w.AdminDir)
	_ = watcher.Add(w.Path)
	// inotify's watches are shared with the user's editor, and kqueue spends a
	// descriptor on every file.
	if runtime.GOOS == "linux" && w.Worktree {
		_ = watcher.Add(w.Repository) // for its settings
		const maxFolders = 500
		folders, _ := w.git().Folders(ctx)
		for _, folder := range folders[:min(len(folders), maxFolders)] {
			_ = watcher.Add(filepath.Join(w.Path, folder))
		}
	}
	for {
		select {
		case event := <-watcher.Events:
			isOthers := w.Worktree && filepath.Dir(event.Name) == w.Repository && event.Name != w.settingsFile()
			if event.Op != fsnotify.Chmod && !isOthers { // git status itself touches a split index
				changed()
			}
		case <-watcher.Errors:
			changed()
		case <-ctx.Done():
			return
		}
	}
}
