//go:build unix

package workspace

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"multichat/engine/watch"
	"multichat/gitops"
)

// A watcher watches a workspace's folders, and those on the way to the signs.
type watcher struct {
	Workspace
	Watch
	top     string
	ways    []string
	folders watch.Folders
	way     chan struct{} // something on the way to a sign has changed

	mu   sync.Mutex
	made []string // new entries of the workspace's folders
}

// Watch tells of changes until ctx ends.
func (w Workspace) Watch(ctx context.Context, tell Watch) {
	v := &watcher{Workspace: w, Watch: tell, top: w.Path, way: make(chan struct{}, 1)}
	for _, sign := range tell.Signs {
		v.ways = append(v.ways, filepath.Dir(sign))
		for dir := filepath.Dir(filepath.Dir(sign)); strings.HasPrefix(dir, w.Repository+"/"); dir = filepath.Dir(dir) {
			v.ways = append(v.ways, dir) // Git removes a folder of refs that is empty
		}
	}
	v.ways = slices.Compact(slices.Sorted(slices.Values(v.ways)))
	if !w.Worktree {
		if top, err := w.git().Top(ctx); err == nil && top != "" {
			v.top = top
		}
	}
	v.folders = watch.New(v.matters)
	defer v.folders.Close()
	v.folders.Add(w.AdminDir)
	v.folders.Add(w.Path)
	v.addWays()
	late := time.After(lateLook)
	v.addTracked(ctx)
	for {
		select {
		case <-late:
			if v.room() > 0 {
				untracked, _ := v.files().NewFolders(ctx)
				v.addNew(ctx, untracked)
			}
			tell.Changed()
		case <-v.folders.Changed:
			tell.Changed()
			v.mu.Lock()
			made := v.made
			v.made = nil
			v.mu.Unlock()
			if v.addNew(ctx, made) { // a file may have come before the watch
				tell.Changed()
			}
		case <-v.way:
			v.addWays()
			tell.Moved()
		case <-ctx.Done():
			return
		}
	}
}

func (v *watcher) matters(c watch.Change) bool {
	if slices.Contains(v.Signs, c.Path) || slices.Contains(v.ways, c.Path) {
		select {
		case v.way <- struct{}{}:
		default:
		}
	}
	dir := filepath.Dir(c.Path)
	if dir == v.AdminDir || slices.Contains(v.ways, dir) {
		return dir == v.AdminDir
	}
	const most = 10000
	if name, inside := strings.CutPrefix(c.Path, v.top+"/"); c.Created && inside {
		v.mu.Lock()
		defer v.mu.Unlock()
		v.made = append(v.made[:min(len(v.made), most)], name)
	}
	return true
}

func (v *watcher) addWays() {
	for _, folder := range v.ways {
		v.folders.Add(folder)
	}
}

// room is how many more folders may be watched. inotify's watches are shared with the user's editor, so
// 32 sessions take half of them at most. kqueue spends a descriptor on every file.
func (v *watcher) room() int {
	if runtime.GOOS != "linux" {
		return 0
	}
	const least, most = 500, 4000
	text, _ := os.ReadFile("/proc/sys/fs/inotify/max_user_watches")
	all, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	return min(max(all/64, least), most) - v.folders.Count()
}

func (v *watcher) files() gitops.Git { return v.git().In(v.top).WithEnv(v.GitEnv()...) }

func (v *watcher) addTracked(ctx context.Context) {
	if v.room() <= 0 {
		v.Partial()
		return
	}
	tracked, _ := v.files().Folders(ctx) // there are none before the first commit
	v.add(append([]string{"."}, tracked...))
}

// add returns the folders that it now watches.
func (v *watcher) add(names []string) (added []string) {
	room := v.room()
	for _, name := range names {
		folder := filepath.Join(v.top, name)
		if len(added) < room && v.folders.Add(folder) {
			added = append(added, name)
		} else if _, err := os.Lstat(folder); err == nil {
			v.Partial()
			break
		}
	}
	return added
}

// addNew watches those of the entries that are folders and not ignored, with all that is in them.
func (v *watcher) addNew(ctx context.Context, names []string) (some bool) {
	for {
		names = slices.DeleteFunc(names, func(name string) bool {
			info, err := os.Lstat(filepath.Join(v.top, name))
			return err != nil || !info.IsDir() || filepath.Base(name) == ".git"
		})
		if len(names) == 0 {
			return some
		}
		if v.room() <= 0 {
			v.Partial()
			return some
		}
		wanted, _ := v.files().NotIgnored(ctx, names)
		names = nil
		for _, folder := range v.add(wanted) {
			entries, _ := os.ReadDir(filepath.Join(v.top, folder))
			for _, entry := range entries {
				if entry.IsDir() {
					names = append(names, filepath.Join(folder, entry.Name()))
				}
			}
			some = true
		}
	}
}
