package cleanup

import (
	"context"
	"path/filepath"
	"slices"

	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/engine/workspace"
)

// isIn reports whether a repository is the entry's own: only that one has the
// admin folder with the session's key in its name. Without one, the place must do.
func (e *entry) isIn(repository string) bool {
	if !e.Admin {
		return state.Exists(repository)
	}
	places := []string{filepath.Join("multichat-trash", string(e.Session)), filepath.Join("worktrees", filepath.Base(e.Workspace.AdminDir))}
	if e.Target != nil {
		places = append(places, filepath.Join("worktrees", filepath.Base(e.Target.AdminDir)))
	}
	return slices.ContainsFunc(places, func(place string) bool { return state.Exists(filepath.Join(repository, place)) })
}

// follow looks for an entry's repository, if that has moved. git worktree repair
// knows nothing of the trash, so the way leads from near, or from another session.
func (c *Cleaner) follow(e *entry, near string) {
	if e.Phase == purging || e.isIn(e.Workspace.Repository) {
		return
	}
	for _, repository := range c.repositories(near) {
		if repository != "" && e.isIn(repository) && (e.Admin || e.rescue().In(repository)) {
			e.Workspace, e.moved = e.Workspace.MovedTo(repository), true
			if e.Target != nil {
				*e.Target = e.Target.MovedTo(repository)
			}
			return
		}
	}
}

// repositories lists the one around near, and those of the worktrees, in place or in the trash.
func (c *Cleaner) repositories(near string) []string {
	all := []string{workspace.RepositoryAround(near)}
	ids, _ := c.sessions.Worktrees()
	for _, id := range ids {
		record, _ := c.sessions.Read(id)
		all = append(all, record.Workspace.Repository)
	}
	ids, _ = c.entryIDs()
	for _, id := range ids {
		if e, _ := c.storedEntry(id); e != nil {
			all = append(all, e.Workspace.Repository)
		}
	}
	return all
}

// noteMove puts the repository's new place on record. The caller holds the lock.
func (c *Cleaner) noteMove(e *entry) error {
	if !e.moved {
		return nil
	}
	record, err := c.sessions.Read(e.Session)
	if err == nil && !record.Removed.IsZero() {
		record.Workspace = e.Workspace
		err = c.sessions.Save(record)
	}
	if err != nil {
		return err
	}
	e.moved = false
	c.noteFound(e)
	return c.save(e)
}

// Follow is a session's record, once all that is known of a move of its
// repository has been taken in. For one in the trash, near may show the new place.
func (c *Cleaner) Follow(ctx context.Context, id session.ID, near string) (record session.Record, err error) {
	if e, _ := c.storedEntry(id); e == nil {
		if record, err = c.sessions.Read(id); err == nil && record.HasWorktree() {
			err = repointModules(ctx, record.Workspace)
		}
		return record, err
	}
	err = c.locked(ctx, id, func(session.Record) error {
		if e, _ := c.storedEntry(id); e != nil {
			c.follow(e, near)
			if err := c.noteMove(e); err != nil {
				return err
			}
		}
		record, err = c.sessions.Read(id)
		return err
	})
	return record, err
}
