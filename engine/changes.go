package engine

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/fsnotify/fsnotify"

	"multichat/engine/host"
	"multichat/engine/session"
	"multichat/engine/state"
)

// changePause gathers a burst of changes into few reads.
const changePause = 30 * time.Millisecond

// Watch calls changed whenever the status, the locks, the leases or the settings may have
// changed, until ctx ends. File events tell of what is written, and each host's socket of
// its end. Only what neither can tell is polled for.
func (e *Engine) Watch(ctx context.Context, changed func()) {
	w := watch{Engine: e, followed: map[session.ID]*atomic.Bool{}, told: make(chan struct{}, 1)}
	files, err := fsnotify.NewWatcher()
	if err == nil {
		defer files.Close()
		go w.relay(files)
	}
	for ctx.Err() == nil {
		settings := e.Settings.Current()
		pause := settings.Refresh
		if watched := err == nil && w.watchFolders(files); w.followHosts(ctx) && watched && !w.hasUntold() {
			pause = max(pause, settings.MaintenanceRefresh)
		}
		changed()
		time.Sleep(changePause)
		select {
		case <-w.told:
		case <-time.After(pause.Duration()):
		case <-ctx.Done():
		}
	}
}

type watch struct {
	*Engine
	followed map[session.ID]*atomic.Bool // false once its host is out of reach
	told     chan struct{}
}

func (w watch) tell() {
	select {
	case w.told <- struct{}{}:
	default:
	}
}

func (w watch) folders() []string {
	h := w.Home
	return []string{h.Path("slots"), h.Path("leases"), h.Path("remote"), h.Path("restricted"), h.ClaimPath("resources"), h.ClaimPath("leases")}
}

// watchFolders watches their parents too, since each is made on first use.
func (w watch) watchFolders(files *fsnotify.Watcher) (all bool) {
	all, watched := true, files.WatchList()
	for _, folder := range append([]string{w.Home.Dir, w.Home.State, w.Home.Claims}, w.folders()...) {
		if !slices.Contains(watched, folder) && state.Exists(folder) {
			all = files.Add(folder) == nil && all
		}
	}
	return all
}

func (w watch) relay(files *fsnotify.Watcher) {
	folders := w.folders()
	for open := true; open; {
		var event fsnotify.Event
		select {
		case event, open = <-files.Events:
			isDraft := strings.HasSuffix(event.Name, ".tmp")
			if !isDraft && event.Op != fsnotify.Chmod &&
				(event.Name == w.Settings.Path() || slices.Contains(folders, filepath.Dir(event.Name)) || event.Has(fsnotify.Create) && slices.Contains(folders, event.Name)) {
				w.tell()
			}
		case _, open = <-files.Errors: // some were lost
			w.tell()
		}
	}
}

// followHosts reports whether each session's end will be told.
func (w watch) followHosts(ctx context.Context) (all bool) {
	ids, err := w.Sessions.Claimed()
	maps.DeleteFunc(w.followed, func(id session.ID, _ *atomic.Bool) bool { return !slices.Contains(ids, id) })
	all = err == nil
	for _, id := range ids {
		if w.followed[id] == nil {
			reached := new(atomic.Bool)
			reached.Store(true)
			w.followed[id] = reached
			go func() {
				_ = host.Follow(ctx, w.Sessions, id, false, func() {}) // an older build's is polled for
				reached.Store(false)
				w.tell()
			}()
		}
		all = all && w.followed[id].Load()
	}
	return all
}

// hasUntold reports what can change with no file event: a lease runs out, and a lock's holder or another account's session dies.
func (w watch) hasUntold() bool {
	leases, _ := w.Leases.All()
	return len(leases) > 0 || w.Broker.InUse() || len(w.Sessions.Guests()) > 0
}
