package session

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"multichat/engine/forecast"
	"multichat/engine/state"
	"multichat/engine/workspace"
	"multichat/gitops"
)

func (o *Owner) noteChange() { signal(o.changed) }

func signal(to chan<- struct{}) {
	select {
	case to <- struct{}{}:
	default:
	}
}

func drain(from <-chan struct{}) bool {
	select {
	case <-from:
		return true
	default:
		return false
	}
}

// A lookout keeps a live session's summary and forecast fresh.
type lookout struct {
	*Owner
	forecaster *forecast.Forecaster
	moved      chan struct{} // one of the signs may have changed
	stamp      gitops.Stamp  // theirs, before the last look
	finished   map[ID]ended
	stashes    stashCount
	files      []string
	unread     gitops.Stamp // of files that have no tree
	last       news
}

// signs are the files, outside the workspace, that the summary and the forecast depend on.
func (l *lookout) signs() []string {
	w := l.Record().Workspace
	return slices.Concat(l.forecaster.Signs(l.ctx), stashSigns(w.Repository), []string{w.SettingsFile(), l.store.rivalsSign()})
}

// summarise looks after each command and file event, and otherwise ever more rarely
// while nothing changes, since 32 large worktrees that are polled cost a good part of a core.
func (o *Owner) summarise(isKnown bool) {
	const (
		settle     = 15 * time.Millisecond // for a burst of changes to end
		restFactor = 4                     // times the last look's cost
		// The same, while nothing happens: the first pause, and the longest.
		firstIdleFactor, idleFactor = 2000, 30000
		longestPause                = 10 * time.Minute // one look on a busy machine can take seconds
		busyFactor                  = 20               // while an agent works where no file event tells of it
		firstRetry                  = 100 * time.Millisecond
	)
	l := o.newLookout(isKnown)
	inspector := l.forecaster.Inspector
	var cost, quiet, retry time.Duration
	due := time.Now()
	for {
		pause := o.store.Settings.Current().MaintenanceRefresh.Duration()
		if retry > 0 {
			pause = min(pause, retry)
		}
		if o.worksUnseen() {
			pause = min(pause, max(time.Second, busyFactor*cost))
		}
		var reads bool
		select {
		case <-o.ctx.Done():
			return
		case <-o.changed:
			reads, quiet = true, 0
		case <-l.moved:
		case <-time.After(pause):
			reads = !time.Now().Before(due) || o.worksUnseen()
		}
		if !reads && retry == 0 && gitops.StampOf(l.signs()...) == l.stamp || !o.sleep(settle) {
			continue
		}
		reads = drain(o.changed) || reads || !inspector.CanRecount()
		l.stamp = gitops.StampOf(l.signs()...)
		began, before := time.Now(), l.files
		look := l.look(reads)
		took := time.Since(began)
		if retry = min(max(2*retry, firstRetry), longestPause); l.foresee(look) {
			retry = 0
		}
		if !reads {
			continue
		}
		if cost = took; !slices.Equal(before, l.files) {
			quiet = 0
		}
		quiet = min(max(2*quiet, firstIdleFactor*cost), idleFactor*cost, longestPause)
		due = time.Now().Add(quiet)
		o.sleep(time.Since(began) - cost + restFactor*cost)
	}
}

func (o *Owner) newLookout(isKnown bool) *lookout {
	id, w := o.claim.id, o.Record().Workspace
	folder := o.store.forecastFolder(id)
	_ = errors.Join(os.RemoveAll(folder), os.MkdirAll(folder, 0o700)) // the first look says what is wrong
	l := &lookout{Owner: o, forecaster: forecast.New(string(id), w, folder), moved: make(chan struct{}, 1), finished: map[ID]ended{}}
	if isKnown {
		look := l.forecaster.Inspector.Fresh(o.ctx)
		l.last = news{Git: look.Summary}
		o.live.setNews(l.last)
	} else {
		o.noteChange()
	}
	watch := workspace.Watch{
		Signs: l.signs(), Changed: o.noteChange, Moved: func() { signal(l.moved) },
		Partial: func() { o.partlyWatched.Store(true) },
	}
	o.watchers.Go(func() { w.Watch(o.ctx, watch) })
	return l
}

// worksUnseen reports whether an agent may be editing files that are not watched.
func (o *Owner) worksUnseen() bool {
	if !o.partlyWatched.Load() {
		return false
	}
	agent := o.live.snapshot().Activity.Agent
	return agent != nil && agent.State.Busy()
}

func (l *lookout) look(reads bool) workspace.Look {
	inspector := l.forecaster.Inspector
	if inspector.FollowSettings(l.ctx, reads) || reads {
		return inspector.Inspect(l.ctx)
	}
	return inspector.Recount(l.ctx)
}

// foresee publishes a look with its forecast, and reports whether nothing is left to try again.
func (l *lookout) foresee(look workspace.Look) (settled bool) {
	const slow, limit = time.Second, time.Minute
	ctx, cancel := context.WithTimeoutCause(l.ctx, limit, errors.New("the trial merges took over a minute"))
	defer cancel()
	now := news{Git: look.Summary, Stashes: l.stashes.of(ctx, l.Record(), l.Folder()), Edited: l.last.Edited}
	if look.Tree == "" && look.Taken.Stamp != l.unread {
		l.unread, now.Edited = look.Taken.Stamp, time.Now()
	}
	// The summary does not wait for slow merges.
	early, shown := now, make(chan struct{})
	early.Files, early.Forecast, early.Pending = l.last.Files, l.last.Forecast, true
	if early.Forecast.Merged = early.Forecast.Merged && look.Head == l.last.Git.Head && look.Clean(); early.Forecast.Merged {
		early.Git = early.Git.WithAhead(0)
	}
	timer := time.AfterFunc(slow, func() { l.live.setNews(early); close(shown) })
	now.Forecast, settled = l.forecaster.Offer(ctx, look), true
	if l.forecaster.HasWork() {
		rivals, ids := l.store.liveRivals(l.claim.id)
		ids = l.store.finishedIn(l.Record().Workspace.Repository, ids, l.finished)
		began := time.Now()
		finished, offered := l.store.finishedRivals(ctx, ids, func() bool { return time.Since(began) > slow/4 })
		now.Forecast, settled = l.forecaster.Compare(ctx, append(rivals, finished...))
		settled = settled && offered
	}
	if !timer.Stop() {
		<-shown
	}
	if l.ctx.Err() == nil {
		l.publish(now)
	}
	return settled
}

func (l *lookout) publish(now news) {
	if ahead := now.Forecast.Ahead; ahead >= 0 {
		now.Git = now.Git.WithAhead(ahead)
	}
	if files := now.Forecast.Files; !slices.Equal(l.files, files) {
		l.files = files
		_ = state.Publish(l.store.filesPath(l.claim.id), files)
	}
	now.Files, now.Forecast.Files = len(l.files), nil
	l.last = now
	l.live.setNews(now)
}

// sleep reports whether the session is still going.
func (o *Owner) sleep(d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-o.ctx.Done():
		return false
	}
}
