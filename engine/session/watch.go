package session

import (
	"errors"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"multichat/engine/forecast"
	"multichat/engine/workspace"
	"multichat/gitops"
)

const longestPause = 10 * time.Minute // one look on a busy machine can take seconds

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
	retryAt    time.Time
	retry      time.Duration // until the forecast is tried again; 0 if it is complete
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
		restFactor = 4                     // times what it took to read the files
		// The same, while nothing happens: the first pause, and the longest.
		firstIdleFactor, idleFactor = 2000, 30000
		watchedFactor               = 4
		checkedFactor               = 500
		busyFactor                  = 20 // while an agent works where no file event tells of it
	)
	l := o.newLookout(isKnown)
	inspector := l.forecaster.Inspector
	var cost, quiet time.Duration
	var littered bool
	due := time.Now()
	for {
		pause := o.store.Settings.Current().MaintenanceRefresh.Duration()
		if l.retry > 0 {
			pause = min(pause, max(time.Until(l.retryAt), 0))
		}
		if o.worksUnseen() {
			pause = min(pause, max(time.Second, busyFactor*cost))
		}
		var reads bool
		select {
		case <-o.ctx.Done():
			return
		case <-o.changed:
			reads, quiet, littered = true, 0, true
		case <-l.moved:
		case <-time.After(pause):
			reads = !time.Now().Before(due) || o.worksUnseen()
			if littered && l.retry == 0 && !o.worksUnseen() { // a small heap is not collected by itself for minutes
				littered = false
				debug.FreeOSMemory()
			}
		}
		if !reads && (l.retry == 0 || time.Now().Before(l.retryAt)) && gitops.StampOf(l.signs()...) == l.stamp || !o.sleep(settle) {
			continue
		}
		reads = drain(o.changed) || reads || !inspector.CanRecount()
		l.stamp = gitops.StampOf(l.signs()...)
		began, before := time.Now(), l.files
		look := l.look(reads)
		took := time.Since(began)
		if l.foresee(look); !reads {
			continue
		}
		if cost = time.Since(began); !slices.Equal(before, l.files) {
			quiet = 0
		}
		first := firstIdleFactor * cost
		if !o.partlyWatched.Load() { // it then looks only for a disk that sends no events
			first *= watchedFactor
		}
		quiet = min(max(2*quiet, first), idleFactor*cost, longestPause)
		if check := o.Record().Check.At(look.Tree); check != nil && check.State == CheckPassed && o.partlyWatched.Load() {
			quiet = min(quiet, checkedFactor*cost) // an edit that no event tells of must not leave it PASSED for long
		}
		due = time.Now().Add(quiet)
		o.sleep(restFactor*took + min(cost-took, time.Second))
	}
}

func (o *Owner) newLookout(isKnown bool) *lookout {
	w, folder := o.Record().Workspace, o.store.forecastFolder(o.claim.id)
	_ = errors.Join(os.RemoveAll(folder), os.MkdirAll(folder, 0o700)) // the first look says what is wrong
	l := &lookout{Owner: o, forecaster: o.store.forecaster(o.Record()), moved: make(chan struct{}, 1), finished: map[ID]ended{}}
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

// sleep reports whether the session is still going.
func (o *Owner) sleep(d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-o.ctx.Done():
		return false
	}
}
