package cleanup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"multichat/engine/fault"
	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/engine/workspace"
	"multichat/gitops"
)

// Apply is Verdicts, and moves to the trash each worktree that is still SAFE
// when checked again under its lock. progress may be nil.
func (c *Cleaner) Apply(ctx context.Context, progress func(done, total int), ids ...session.ID) ([]Item, error) {
	items, err := c.Verdicts(ctx, ids...)
	if err != nil {
		return nil, err
	}
	var safe []*Item
	for i := range items {
		if items[i].Verdict == Safe {
			safe = append(safe, &items[i])
		}
	}
	for done, item := range safe {
		if progress != nil {
			progress(done, len(safe))
		}
		err := c.locked(ctx, item.Session, func(record session.Record) (err error) {
			if item.Removed = !record.HasWorktree(); !item.Removed { // another process may have been first
				*item, err = c.removeIfSafe(ctx, c.inspect(ctx, record))
			}
			return err
		})
		if ctx.Err() != nil {
			return items, context.Cause(ctx)
		}
		if err != nil {
			item.Error = err.Error()
		}
		c.noteTrash(ctx, item)
	}
	return items, nil
}

// removeIfSafe takes facts that were gathered under the lock.
func (c *Cleaner) removeIfSafe(ctx context.Context, f facts) (Item, error) {
	verdict := judge(f)
	item := newItem(f.Record, verdict)
	if item.Verdict != Safe {
		return item, nil
	}
	days := c.sessions.Settings.Current().Trash
	e := &entry{Code: verdict.code, Days: &days, Files: true, Admin: true, Tip: f.firstTip, Head: f.head, HeadRef: f.Workspace.Branch.Ref()}
	err := c.remove(ctx, f.Record, e)
	if fault.Is(err, inUse) {
		item = newItem(f.Record, finding{inUse, err.Error(), fault.From(err).Hint})
	}
	item.Removed = err == nil
	return item, err
}

func (c *Cleaner) noteTrash(ctx context.Context, item *Item) {
	if e, _ := c.entry(item.Session); item.Removed && e != nil && e.Phase != purging {
		listed := c.describe(ctx, e)
		item.Trash = &listed
	}
}

func (c *Cleaner) remove(ctx context.Context, record session.Record, e *entry) error {
	switch earlier, err := c.entry(record.ID); {
	case err != nil:
		return err
	case earlier != nil && earlier.Phase != purging:
		return fault.Failed("TRASH_CONFLICT", "the trash already holds a copy of %s", record.ID).Next("See multichat trash list.")
	case earlier != nil:
		if err := c.purge(ctx, earlier); err != nil {
			return err
		}
	}
	w := record.Workspace
	e.Session, e.Task, e.Workspace, e.Removed = record.ID, record.Task, w, time.Now()
	if state.Exists(e.files()) || state.Exists(e.admin()) {
		return fault.Failed("TRASH_CONFLICT", "the trash holds a copy of %s that is not on record", record.ID).Next("Move %s and %s out of the way.", e.folder(), e.admin())
	}
	if err := errors.Join(context.Cause(ctx), c.enter(e, removing)); err != nil {
		return errors.Join(err, state.Remove(c.entryPath(e.Session)))
	}
	steady := context.WithoutCancel(ctx)
	var err error
	if e.Admin {
		// While the files are away and the admin folder is not, git worktree prune would delete it.
		err = w.Protect(string(e.Session))
	}
	if err == nil && e.Files {
		err = move(w.Path, e.files())
	}
	if err != nil && !state.Exists(e.files()) {
		return errors.Join(err, c.cancelRemoval(steady, e))
	}
	if err := c.finishRemoval(steady, e); err != nil {
		return err
	}
	_ = c.tend(ctx, e) // a failure only keeps more, and the chores try again
	return nil
}

// finishRemoval goes on if the files have moved, and otherwise takes the removal back.
func (c *Cleaner) finishRemoval(ctx context.Context, e *entry) error {
	w := e.Workspace
	if e.Files && !state.Exists(e.files()) {
		if !state.Exists(w.Path) && state.Exists(e.admin()) {
			return fmt.Errorf("%s is out of reach", e.files())
		}
		return c.cancelRemoval(ctx, e)
	}
	if e.Admin || e.Tip != "" {
		if err := c.unregister(ctx, e); err != nil {
			if !state.Exists(e.admin()) && (!e.Files || move(e.files(), w.Path) == nil) {
				err = errors.Join(err, c.cancelRemoval(ctx, e))
			}
			return fmt.Errorf("removing the worktree of %s: %w", e.Session, err)
		}
	}
	record, err := c.sessions.Read(e.Session)
	if err != nil {
		return err
	}
	record.Removed = e.Removed
	if err := c.sessions.Save(record); err != nil {
		return err
	}
	return c.enter(e, thinning)
}

func (c *Cleaner) cancelRemoval(ctx context.Context, e *entry) error {
	if presence, err := c.sessions.Presence(e.Session); err == nil && presence.Slot == 0 { // else it has been resumed
		_ = e.Workspace.Unprotect(string(e.Session))
	}
	if state.Exists(e.Workspace.Repository) {
		_ = e.rescue().Drop(ctx) // a ref that stays only keeps more
	}
	_ = syscall.Rmdir(e.folder()) // and not a file that is in its way
	return state.Remove(c.entryPath(e.Session))
}

// unregister pins what the worktree knew, and then takes its admin folder and the branch that MultiChat made.
func (c *Cleaner) unregister(ctx context.Context, e *entry) error {
	w, git := e.Workspace, e.repository()
	tip, err := gitops.OrNone(git.Exact(ctx, w.FirstBranch.Ref()))
	if err != nil {
		return err
	}
	if e.Admin && !state.Exists(e.admin()) || !e.Admin && tip != "" {
		if err := e.pin(ctx, tip); err != nil {
			return err
		}
	}
	release, err := workspace.LockRepository(ctx, c.home, w.Repository)
	if err != nil {
		return err
	}
	defer release()
	if e.Admin && !state.Exists(e.admin()) {
		if err := move(w.AdminDir, e.admin()); err != nil {
			return err
		}
	}
	// A branch that has moved, is in use or cannot be deleted stays, and loses nothing by that.
	if taken, err := checkedOut(ctx, w.Repository, w.FirstBranch); tip != "" && tip == e.Tip && err == nil && !taken {
		if log, err := os.ReadFile(reflogPath(w.Repository, w.FirstBranch)); err == nil && os.MkdirAll(e.folder(), 0o700) == nil {
			_ = state.WriteFile(e.reflog(), log)
		}
		_ = git.DeleteBranch(ctx, w.FirstBranch, tip)
	}
	return nil
}

func (e *entry) pin(ctx context.Context, tip gitops.SHA) error {
	w := e.Workspace
	kinds, err := e.repository().Kinds(ctx, []string{string(w.Base.SHA)})
	if err != nil {
		return err
	}
	pins := gitops.Pins{Head: e.Head, Tip: tip, Branch: w.FirstBranch}
	if len(kinds) > 0 {
		pins.Base = w.Base.SHA
	}
	if e.Admin {
		pins.AdminDir = w.AdminDir
	}
	return e.rescue().Pin(ctx, pins)
}

func (e *entry) reflog() string { return filepath.Join(e.folder(), "reflog") }

func reflogPath(repository string, branch gitops.Branch) string {
	return filepath.Join(repository, "logs", string(branch.Ref()))
}

// checkedOut reports whether any worktree is on the branch. The caller holds the repository's lock.
func checkedOut(ctx context.Context, repository string, branch gitops.Branch) (bool, error) {
	checkouts, err := gitops.Bare(repository).Checkouts(ctx)
	if err != nil || slices.ContainsFunc(checkouts, func(c gitops.Checkout) bool { return c.Ref.IsAlike(branch.Ref()) }) {
		return true, err
	}
	return gitops.IsRebasing(repository, branch)
}
