package engine

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"multichat/engine/host"
	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/engine/watch"
)

// changePause gathers a burst of changes into few reads.
const changePause = 30 * time.Millisecond

// Watch calls changed whenever the status, the locks, the leases or the settings may have
// changed, until ctx ends. File events tell of what is written, and each host's socket of
// its end. Only what neither can tell is polled for.
func (e *Engine) Watch(ctx context.Context, changed func()) {
	w := watcher{Engine: e, followed: map[session.ID]*atomic.Bool{}, hostGone: make(chan struct{}, 1)}
	h := e.Home
	w.folders = []string{h.Path("slots"), h.Path("interrupted"), h.Path("landings"), h.Path("leases"), h.Path("remote"), h.Path("restricted"), h.ClaimPath("resources"), h.ClaimPath("leases")}
	files := watch.New(w.matters)
	defer files.Close()
	for ctx.Err() == nil {
		settings := e.Settings.Current()
		pause := settings.Refresh
		if watched := w.watchFolders(files); w.followHosts(ctx) && watched && !w.hasUntold() {
			pause = max(pause, settings.MaintenanceRefresh)
		}
		changed()
		time.Sleep(changePause)
		select {
		case <-files.Changed:
		case <-w.hostGone:
		case <-time.After(pause.Duration()):
		case <-ctx.Done():
		}
	}
}

type watcher struct {
	*Engine
	folders  []string
	followed map[session.ID]*atomic.Bool // false once its host is out of reach
	hostGone chan struct{}
}

// watchFolders watches their parents too, since each is made on first use.
func (w watcher) watchFolders(files watch.Folders) (all bool) {
	all = true
	for _, folder := range files.Lacking(append([]string{w.Home.Dir, w.Home.State, w.Home.Claims}, w.folders...)...) {
		all = (!state.Exists(folder) || files.Add(folder)) && all
	}
	return all
}

func (w watcher) matters(c watch.Change) bool {
	isDraft := strings.HasSuffix(c.Path, ".tmp")
	return !isDraft && (c.Path == w.Settings.Path() || slices.Contains(w.folders, filepath.Dir(c.Path)) || c.Created && slices.Contains(w.folders, c.Path))
}

// followHosts reports whether each session's end will be told.
func (w watcher) followHosts(ctx context.Context) (all bool) {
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
				select {
				case w.hostGone <- struct{}{}:
				default:
				}
			}()
		}
		all = all && w.followed[id].Load()
	}
	return all
}

// hasUntold reports what can change with no file event: a lease runs out, and a lock's holder, a landing or another account's session dies.
func (w watcher) hasUntold() bool {
	leases, _ := w.Leases.All()
	return len(leases) > 0 || w.Broker.InUse() || w.Landings.UnderWay() || len(w.Sessions.Guests()) > 0
}
