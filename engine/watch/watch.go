// Package watch tells of changes in folders. That is only a hint: the system may have
// no watch to spare, so whoever needs to know also looks from time to time.
package watch

import (
	"slices"

	"github.com/fsnotify/fsnotify"
)

// A Change is to one entry of a watched folder.
type Change struct {
	Path    string
	Created bool
}

// Folders is a set of watched folders, for one goroutine at a time to add to and close.
type Folders struct {
	// Changed holds one signal for all that mattered, or was lost, since it was last read.
	Changed <-chan struct{}

	events *fsnotify.Watcher // nil if the system had none to give
}

// New watches nothing yet. matters must be quick.
func New(matters func(Change) bool) Folders {
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return Folders{}
	}
	changed := make(chan struct{}, 1)
	go relay(events, matters, changed)
	return Folders{changed, events}
}

// relay never waits for its reader: on Windows, one unread event or error stalls Add for good.
func relay(events *fsnotify.Watcher, matters func(Change) bool, changed chan<- struct{}) {
	for {
		select {
		case event, open := <-events.Events:
			if !open {
				return
			}
			// A reader can cause a Chmod, as git status does to a split index.
			if event.Op == fsnotify.Chmod || !matters(Change{event.Name, event.Has(fsnotify.Create)}) {
				continue
			}
		case _, open := <-events.Errors: // some were lost
			if !open {
				return
			}
		}
		select {
		case changed <- struct{}{}:
		default:
		}
	}
}

// Add reports whether the folder is now watched.
func (f Folders) Add(folder string) bool { return f.events != nil && f.events.Add(folder) == nil }

// Count is how many folders are watched.
func (f Folders) Count() int {
	if f.events == nil {
		return 0
	}
	return len(f.events.WatchList())
}

// Lacking is those of the folders that are not watched. A deleted folder drops out.
func (f Folders) Lacking(folders ...string) []string {
	if f.events == nil {
		return folders
	}
	watched := f.events.WatchList()
	return slices.DeleteFunc(slices.Clone(folders), func(folder string) bool { return slices.Contains(watched, folder) })
}

// Close does not wait: on Windows, a close that meets an error being told never returns.
func (f Folders) Close() {
	if f.events != nil {
		go f.events.Close()
	}
}
