package cleanup

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"time"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/gitops"
)

const (
	// grace is how long automatic cleanup leaves a worktree that someone may come back for.
	grace = 24 * time.Hour
	// maxPause is the longest that a kept worktree, or a step that failed, goes without another try.
	maxPause = time.Hour
)

// A memo is what the last look at a kept worktree found. It only saves work:
// nothing is removed on its word.
type memo struct {
	Code    fault.Code    `json:"code"`
	Targets []gitops.Ref  `json:"targets"`
	Signs   uint64        `json:"signs"`
	Pause   time.Duration `json:"pause"`
	Looked  time.Time     `json:"looked"`
}

func (c *Cleaner) memoPath(id session.ID) string {
	return filepath.Join(c.sessions.Folder(id), "cleanup.json")
}

// Due reports whether Tidy has anything to look at. It runs no git, and of all
// the processes that ask, only one in each cleanupScanSeconds reads any record.
func (c *Cleaner) Due() bool {
	settings, stamp := c.sessions.Settings.Current(), c.home.Path("scanned")
	if info, err := os.Stat(stamp); err == nil && !hasPassed(info.ModTime(), settings.CleanupScan.Duration()) {
		return false
	}
	now := time.Now()
	c.home.CountFrom(now) // so that only a real gap passes for a jump of the clock
	_, _ = os.WriteFile(stamp, nil, 0o600), os.Chtimes(stamp, now, now)
	return len(c.dueEntries()) > 0 || len(c.dueWorktrees(settings)) > 0
}

// hasPassed is also true of a time in the future, so that a clock that was set back stops nothing.
func hasPassed(since time.Time, pause time.Duration) bool { return time.Since(since).Abs() >= pause }

// Tidy does cleanup's chores: it sees interrupted work through, expires the
// trash, and removes the worktrees that are SAFE and that nobody is likely to miss.
func (c *Cleaner) Tidy(ctx context.Context, settings config.Settings) (err error) {
	for _, id := range c.dueEntries() {
		err = errors.Join(err, c.advance(ctx, id, func(e *entry) error { return c.tend(ctx, e) }))
	}
	for _, id := range c.dueWorktrees(settings) {
		err = errors.Join(err, c.locked(ctx, id, func(record session.Record) error {
			if !c.isDue(record, settings) {
				return nil
			}
			return c.consider(ctx, record, settings)
		}))
	}
	return err
}

func (c *Cleaner) dueEntries() (due []session.ID) {
	ids, _ := c.entryIDs()
	for _, id := range ids {
		e, _ := c.entry(id)
		if e != nil && (c.isOutdated(e) || hasPassed(e.Tried, maxPause) && (e.Phase != trashed && !e.Stranded || c.isDueToExpire(e))) {
			due = append(due, id)
		}
	}
	return due
}

func (c *Cleaner) dueWorktrees(settings config.Settings) (due []session.ID) {
	if !settings.AutoClean {
		return nil
	}
	ids, _ := c.sessions.Worktrees()
	for _, id := range ids {
		if record, err := c.sessions.Read(id); err == nil && c.isDue(record, settings) {
			due = append(due, id)
		}
	}
	return due
}

func (c *Cleaner) isDue(record session.Record, settings config.Settings) bool {
	if !record.HasWorktree() || !isRipe(record, settings.CleanupScan.Duration(), time.Now()) {
		return false
	}
	if record.Facts().AgentName != "" && c.sessions.IsCutOff(record) { // its conversation waits there, however clean the files are
		return false
	}
	if presence, err := c.sessions.Presence(record.ID); err != nil || presence.Slot != 0 {
		return false
	}
	var last memo
	return state.Read(c.memoPath(record.ID), &last) != nil || hasPassed(last.Looked, last.Pause) || last.Signs != signs(record, last.Targets)
}

// isRipe reports whether a session has been over for long enough.
func isRipe(record session.Record, scan time.Duration, now time.Time) bool {
	wait := scan
	if record.End.Abnormal() || record.Race != "" { // a contestant may yet get a follow-up
		wait = max(scan, grace)
	}
	return record.Phase == session.Finished && now.Sub(record.End.At) >= wait && now.Sub(record.Restored) >= grace
}

func (c *Cleaner) consider(ctx context.Context, record session.Record, settings config.Settings) error {
	var last memo
	_ = state.Read(c.memoPath(record.ID), &last)
	next := memo{Signs: signs(record, last.Targets), Pause: settings.CleanupScan.Duration()}
	f := c.inspect(ctx, record)
	verdict := judge(f)
	var err error
	if verdict.verdict() == Safe && (time.Since(record.End.At) >= grace || !hasNewIgnored(ctx, record.Workspace)) {
		var item Item
		if item, err = c.removeIfSafe(ctx, f); item.Removed {
			return state.Remove(c.memoPath(record.ID))
		}
	}
	next.Code, next.Targets, next.Looked = verdict.code, f.targets, time.Now()
	if next.Code == last.Code && next.Signs == last.Signs {
		next.Pause = max(next.Pause, min(2*last.Pause, maxPause))
	}
	return errors.Join(err, state.Publish(c.memoPath(record.ID), next))
}

// signs sums up the files that Git writes when a verdict may have changed.
func signs(record session.Record, targets []gitops.Ref) uint64 {
	w := record.Workspace
	paths := []string{w.Path, filepath.Join(w.AdminDir, "HEAD"), filepath.Join(w.AdminDir, "index"), filepath.Join(w.AdminDir, "locked")}
	for _, name := range append([]gitops.Ref{"packed-refs", "reftable/tables.list", w.Branch.Ref(), w.FirstBranch.Ref()}, targets...) {
		paths = append(paths, filepath.Join(w.Repository, string(name)))
	}
	sum := fnv.New64a()
	fmt.Fprintln(sum, record.End.At.UnixNano())
	for i, path := range paths {
		if info, err := os.Stat(path); err == nil {
			fmt.Fprintln(sum, i, info.ModTime().UnixNano(), info.Size())
		}
	}
	return sum.Sum64()
}
