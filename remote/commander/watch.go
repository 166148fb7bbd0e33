package commander

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"multichat/engine/state"
	"multichat/engine/watch"
)

// watchFiles signals shortly after a file changes, or the file that it links
// to. Where the system has no watch to spare it stays silent, so the caller
// also looks every recheck.
func watchFiles(ctx context.Context, paths ...string) <-chan struct{} {
	const settle = 50 * time.Millisecond // an editor saves in several steps
	var files, names []string
	for _, path := range paths {
		files = append(files, path, state.Resolved(path))
	}
	for _, file := range files {
		names = append(names, filepath.Base(file))
	}
	folders := watch.New(func(c watch.Change) bool { return slices.Contains(names, filepath.Base(c.Path)) })
	for _, file := range files {
		folders.Add(filepath.Dir(file))
	}
	changes := make(chan struct{})
	go func() {
		defer folders.Close()
		var settled <-chan time.Time
		var due chan<- struct{}
		for {
			select {
			case <-folders.Changed:
				if settled == nil {
					settled = time.After(settle)
				}
			case <-settled:
				settled, due = nil, changes
			case due <- struct{}{}:
				due = nil
			case <-ctx.Done():
				return
			}
		}
	}()
	return changes
}
