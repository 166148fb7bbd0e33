package session

import (
	"context"
	"errors"
	"slices"
	"time"

	"multichat/engine/forecast"
	"multichat/engine/state"
	"multichat/engine/workspace"
)

// foresee publishes a look with its forecast. The summary does not wait for slow merges.
func (l *lookout) foresee(look workspace.Look) {
	const slow, limit = time.Second, time.Minute
	ctx, cancel := context.WithTimeoutCause(l.ctx, limit, errors.New("the trial merges took over a minute"))
	defer cancel()
	now := news{Git: look.Summary, Stashes: l.stashes.of(ctx, l.Record(), look.Branch, l.Folder()), Edited: l.last.Edited}
	if look.Tree == "" && look.Taken.Stamp != l.unread {
		l.unread, now.Edited = look.Taken.Stamp, time.Now()
	}
	early, shown := l.meanwhile(now), make(chan struct{})
	timer := time.AfterFunc(slow, func() {
		l.live.setNews(early)
		close(shown)
	})
	now.Forecast = l.compare(ctx, l.forecaster.Offer(ctx, look))
	if !timer.Stop() {
		<-shown
	}
	if l.ctx.Err() == nil {
		l.publish(now)
	}
}

// meanwhile is a look with the last forecast, marked as such.
func (l *lookout) meanwhile(now news) news {
	now.Files, now.Forecast, now.Pending = l.last.Files, l.last.Forecast, true
	isSameHead := now.Git.Head == l.last.Git.Head
	if now.Forecast.Merged = now.Forecast.Merged && isSameHead && now.Git.Clean(); isSameHead && now.Forecast.Ahead == 0 {
		now.Git = now.Git.WithAhead(0)
	}
	return now
}

// compare adds the conflicts with other sessions, and sets when to try again what it could not do.
func (l *lookout) compare(ctx context.Context, own forecast.Forecast) forecast.Forecast {
	const (
		firstRetry = 100 * time.Millisecond
		offerLife  = 5 * time.Minute // an edit in a finished session's worktree leaves no sign
	)
	retry := min(max(2*l.retry, firstRetry), longestPause)
	if l.retry = 0; !l.forecaster.HasWork() {
		return own
	}
	var since time.Time
	if own.Version != l.last.Forecast.Version { // so nothing expires while all is idle
		since = time.Now().Add(-offerLife)
	}
	live, ids := l.store.liveRivals(l.claim.id)
	finished, made, left := l.store.finishedRivals(ctx, l.store.finishedIn(l.Record().Workspace.Repository, ids, l.finished), since)
	all, settled := l.forecaster.Compare(ctx, append(live, finished...))
	switch {
	case left > 0 && made > 0:
		l.retry = firstRetry
	case left > 0 || !settled:
		l.retry = retry
	}
	l.retryAt = time.Now().Add(l.retry)
	return all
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
