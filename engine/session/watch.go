package session

import (
	"path/filepath"
	"slices"
	"time"

	"multichat/engine/state"
)

func (o *Owner) noteChange() {
	select {
	case o.changed <- struct{}{}:
	default:
	}
}

// summarise keeps the Git summary fresh. It looks after each command and file
// event, and otherwise ever more rarely while nothing changes, since 32 large
// worktrees that are polled cost a good part of a core.
func (o *Owner) summarise(isKnown bool) {
	const (
		settle     = 50 * time.Millisecond // for a burst of changes to end
		restFactor = 4                     // times the last look's cost
		// The same, while nothing happens: the first pause, and the longest.
		firstIdleFactor, idleFactor = 2000, 30000
		longestPause                = 10 * time.Minute // one look on a busy machine can take seconds
	)
	inspector := o.Record().Workspace.Inspector(filepath.Join(o.Scratch(), "files"))
	var cost, quiet time.Duration
	var files []string
	due := time.Now()
	if isKnown {
		o.live.setGit(inspector.Fresh(o.ctx).Summary, 0)
	} else {
		o.noteChange()
	}
	for {
		tick := o.store.Settings.Current().MaintenanceRefresh.Duration()
		select {
		case <-o.ctx.Done():
			return
		case <-o.changed:
			quiet = 0
		case <-time.After(tick):
			if time.Now().Before(due) && !inspector.Moved(o.ctx) {
				continue
			}
		}
		if !o.sleep(settle) {
			return
		}
		select {
		case <-o.changed:
		default:
		}
		began := time.Now()
		inspector.FollowSettings(o.ctx)
		look := inspector.Inspect(o.ctx)
		summary, now := look.Summary, inspector.Files(look)
		if cost = time.Since(began); o.ctx.Err() != nil {
			return
		}
		if !slices.Equal(files, now) {
			files, quiet = now, 0
			_ = state.Publish(o.store.filesPath(o.claim.id), files)
		}
		o.live.setGit(summary, len(files))
		quiet = min(max(2*quiet, firstIdleFactor*cost), idleFactor*cost, longestPause)
		due = time.Now().Add(quiet)
		if !o.sleep(restFactor * cost) {
			return
		}
	}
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
