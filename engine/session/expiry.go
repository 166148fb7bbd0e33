package session

import (
	"errors"
	"time"

	"multichat/engine/agent"
	"multichat/engine/classify"
	"multichat/engine/config"
)

var errExpired = errors.New("the session expired")

// expireWhenIdle ends the session after a long silence, if the user wants that.
func (o *Owner) expireWhenIdle() {
	for {
		settings := o.store.Settings.Current()
		pause := settings.MaintenanceRefresh.Duration()
		if settings.AutoExpireIdle {
			now := o.live.snapshot()
			left := now.idleLimit(settings) - time.Since(now.Since)
			if left <= 0 && o.hasExpired(now, settings) {
				o.cancel(errExpired)
				return
			}
			if left <= 0 {
				left = now.idleLimit(settings)
			}
			pause = min(pause, max(left, time.Second/4))
		}
		if !o.sleep(pause) {
			return
		}
	}
}

// hasExpired asks Git again, since the summary can lag behind an edit. That can
// take seconds, in which a command or a lease may begin.
func (o *Owner) hasExpired(now live, settings config.Settings) bool {
	if !o.isIdleSince(now.Since) {
		return false
	}
	if place := now.Record.Workspace; place.Repository != "" {
		shown := now.Git
		if now.Git = place.Summarise(o.ctx); now.Git.Clean() != shown.Clean() {
			o.noteChange()
		}
	}
	return time.Since(now.Since) >= now.idleLimit(settings) && o.isIdleSince(now.Since)
}

func (o *Owner) isIdleSince(since time.Time) bool {
	now := o.live.snapshot()
	a := now.Activity
	return now.Since.Equal(since) && a.Class == classify.Ready && len(a.Jobs) == 0 && !a.NeedsUser && (a.Agent == nil || !a.Agent.State.Busy() && a.Agent.State != agent.NeedsYou && !a.Agent.Unseen && len(a.Agent.Queued) == 0) && !o.Leased()
}

func (l live) idleLimit(settings config.Settings) time.Duration {
	if l.Git.Clean() || l.Record.Workspace.Repository == "" {
		return settings.CleanExpire.Duration()
	}
	return settings.DirtyExpire.Duration()
}
