package engine

import (
	"context"
	"errors"
	"os"
	"time"

	"multichat/engine/proc"
	"multichat/engine/review/advance"
	"multichat/engine/session"
)

// Chores run in a process of their own, so they never delay a prompt and no
// session's end cuts them short.
const choresLock = "chores"

// RunChoresAlong sees to the chores for as long as ctx lasts. A dashboard or a
// session runs it in the background.
func (e *Engine) RunChoresAlong(ctx context.Context) {
	e.StartChores()
	e.Races.Revive()
	e.repeatChores(ctx, e.Races.Revive)
}

// runChoresFor is RunChoresAlong in the background. A session that ends at once waits
// for the first chores to be started, or the spare that it asked for would not be.
func (e *Engine) runChoresFor(owner *session.Owner) {
	started := make(chan struct{})
	go func() {
		e.StartChores()
		close(started)
		// A runner hands its environment to the agents that it resumes, so no other project's session may start one.
		revive := func() { e.Races.ReviveOwn(owner.Record().Race) }
		revive()
		e.repeatChores(owner.Context(), revive)
	}()
	owner.AtEnd(func() {
		select {
		case <-started:
		case <-time.After(5 * time.Second):
		}
	})
}

func (e *Engine) repeatChores(ctx context.Context, reviveRaces func()) {
	for {
		settings := e.Settings.Current()
		pause := min(settings.MaintenanceRefresh, settings.CleanupScan).Duration()
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
		if reviveRaces(); e.takeRound(pause / 2) {
			_ = e.Sessions.Recover(ctx) // Status reports what could not be recovered
			_ = e.MendMerges(ctx)       // and each command this
			e.StartChores()
		}
	}
}

// MendMerges takes back the merges whose process was killed halfway.
func (e *Engine) MendMerges(ctx context.Context) error { return advance.Mend(ctx, e.Home) }

// takeRound is false if any process has begun a round within the time given, so
// that 32 sessions do not each probe the other 31. A lock would not do: its holder
// may be paused.
func (e *Engine) takeRound(within time.Duration) bool {
	stamp := e.Home.Path("round")
	if info, err := os.Stat(stamp); err == nil && time.Since(info.ModTime()).Abs() < within {
		return false
	}
	_ = os.WriteFile(stamp, nil, 0o600) // without it, everyone takes every round
	return true
}

// StartChores starts the chores if any are due, and does not wait for them.
func (e *Engine) StartChores() {
	e.Rooms.Revive()
	if e.pruneDue() || e.Cleanup.Due() || e.Fresh.Due() {
		e.detachChores()
	}
	if e.Spares().Due() {
		e.detach(sparesLock, "spares")
	}
}

func (e *Engine) detachChores() { e.detach(choresLock, "chores") }

// detach starts a command that works under lock, unless one is at it already.
func (e *Engine) detach(lock string, args ...string) {
	release, free, _ := e.Home.TryLock(lock)
	if !free {
		return
	}
	release()
	_ = proc.Detach(proc.AgainFor(e.Home, os.Environ(), args...)) // they stay due, so the next process tries again
}

// RunChores does the chores that are due.
func (e *Engine) RunChores(ctx context.Context) error {
	release, err := e.Home.Lock(ctx, choresLock)
	if err != nil {
		return err
	}
	defer release()
	settings, err := e.Settings.Load()
	if err != nil {
		return err
	}
	err = errors.Join(e.Sessions.Settle(ctx), e.Fresh.Mend(ctx), e.Cleanup.Tidy(ctx, settings))
	if e.pruneDue() {
		err = errors.Join(err, os.WriteFile(e.pruneStamp(), nil, 0o600), e.Sessions.Prune(ctx, settings.HistoryLimit, e.Cleanup.InTrash), e.Rooms.Purge(ctx))
	}
	// Again, for a session that ended while the lock was held.
	return errors.Join(err, e.Sessions.Settle(ctx))
}

func (e *Engine) pruneStamp() string { return e.Home.Path("pruned") }

func (e *Engine) pruneDue() bool {
	info, err := os.Stat(e.pruneStamp())
	if err != nil {
		_ = os.WriteFile(e.pruneStamp(), nil, 0o600) // a new home has nothing old
		return false
	}
	return time.Since(info.ModTime()) > 24*time.Hour
}
