package workspace

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/windows"
)

// Watch tells of changes until ctx ends.
func (w Workspace) Watch(ctx context.Context, tell Watch) {
	stop, err := windows.CreateEvent(nil, 1, 0, nil)
	if err != nil {
		return
	}
	defer windows.CloseHandle(stop) //nolint:errcheck // nothing can be done about it
	defer context.AfterFunc(ctx, func() { _ = windows.SetEvent(stop) })()

	const changes = windows.FILE_NOTIFY_CHANGE_FILE_NAME | windows.FILE_NOTIFY_CHANGE_DIR_NAME | windows.FILE_NOTIFY_CHANGE_LAST_WRITE
	handles, calls := []windows.Handle{stop}, []func(){nil}
	refs := filepath.Join(w.Repository, "refs") // whole, since Git makes and removes its folders
	dirs := []string{w.Path, w.AdminDir, refs}
	for _, sign := range tell.Signs {
		if dir := filepath.Dir(sign); !slices.Contains(dirs, dir) && !strings.HasPrefix(dir, refs) {
			dirs = append(dirs, dir)
		}
	}
	for i, dir := range dirs {
		handle, err := windows.FindFirstChangeNotification(dir, dir == w.Path || dir == refs, changes)
		if err != nil {
			if dir == w.Path {
				tell.Partial()
			}
			continue
		}
		defer windows.FindCloseChangeNotification(handle) //nolint:errcheck // nothing can be done about it
		call := tell.Moved
		if i < 2 {
			call = tell.Changed
		}
		handles, calls = append(handles, handle), append(calls, call)
	}
	defer time.AfterFunc(lateLook, tell.Changed).Stop()
	for {
		fired, err := windows.WaitForMultipleObjects(handles, false, windows.INFINITE)
		if err != nil || fired == 0 || int(fired) >= len(handles) || windows.FindNextChangeNotification(handles[fired]) != nil {
			return
		}
		calls[fired]()
	}
}
