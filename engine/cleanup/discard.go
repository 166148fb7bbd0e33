package cleanup

import (
	"context"
	"path/filepath"

	"multichat/engine/config"
	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/gitops"
)

// Discard moves a finished session's worktree to the trash, whatever work it
// holds, for as many days as the user was told. It takes nothing that is in use
// or is no longer MultiChat's.
func (c *Cleaner) Discard(ctx context.Context, id session.ID, days config.Days) (item Item, err error) {
	_ = c.sessions.Recover(ctx)
	err = c.locked(ctx, id, func(record session.Record) error {
		if !record.HasWorktree() {
			return c.NoWorktree(record)
		}
		f := c.inspect(ctx, record)
		item = newItem(record, judge(f))
		e, err := c.planDiscard(ctx, record)
		if err == nil {
			e.Code, e.Days, e.Asked = item.Code, &days, true
			err = c.remove(ctx, record, e)
		}
		item.Removed = err == nil
		return err
	})
	c.noteTrash(ctx, &item)
	return item, err
}

// Discardable is the verdict on a worktree that Discard would take, and otherwise why it would not.
func (c *Cleaner) Discardable(ctx context.Context, id session.ID) (Item, error) {
	items, err := c.Verdicts(ctx, id)
	if err != nil {
		return Item{}, err
	}
	record, err := c.sessions.Read(id)
	if err == nil {
		_, err = c.planDiscard(ctx, record)
	}
	return items[0], err
}

func (c *Cleaner) planDiscard(ctx context.Context, record session.Record) (*entry, error) {
	w := record.Workspace
	f := gather(ctx, record, c.lookAtClaims, (*facts).lookAtPlace, (*facts).lookAtGuards, (*facts).lookAtUsers)
	e := &entry{Files: true, Admin: true}
	// Without its parent, the folder may only be on a disk that is not plugged in.
	if f.place == folderGone && state.Exists(filepath.Dir(w.Path)) {
		f = gather(ctx, record, (*facts).lookAtGuards)
		registered, err := gitops.RegisteredPath(w.AdminDir)
		e.Files, e.Admin = false, err == nil && state.Same(filepath.Dir(registered), filepath.Dir(w.Path)) && filepath.Base(registered) == filepath.Base(w.Path)
	}
	if objection := f.objection(); objection != nil {
		return nil, objection.refusal("discard", record)
	}
	if !state.Exists(w.Repository) {
		return e, nil
	}
	var err error
	if e.Tip, err = gitops.OrNone(gitops.Bare(w.Repository).Exact(ctx, w.FirstBranch.Ref())); err != nil || !e.Admin {
		return e, err
	}
	if e.HeadRef, err = gitops.Bare(w.AdminDir).Head(ctx); err == nil {
		e.Head, err = gitops.OrNone(gitops.Bare(w.AdminDir).Commit(ctx, "HEAD"))
	}
	return e, err
}
