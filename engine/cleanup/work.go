package cleanup

import (
	"context"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/session"
	"multichat/gitops"
)

// Files is how to read a session's files, wherever they are: in place or in the trash.
func (c *Cleaner) Files(ctx context.Context, id session.ID) (git gitops.Git, diff gitops.Diff, err error) {
	record, err := c.sessions.Read(id)
	if err != nil {
		return git, diff, err
	}
	w := record.Workspace
	diff.Base = w.Base.SHA
	switch {
	case w.Base.SHA == "":
		return git, diff, fault.Failed(baseUnknown, "%s did not start from a commit", id).Next("There is nothing to compare its files with.")
	case c.InTrash(id) && !record.HasWorktree():
		return c.trashedFiles(ctx, record, diff)
	case w.Worktree && !record.HasWorktree():
		return git, diff, c.NoWorktree(record)
	case w.Worktree:
		if objection := gatherWork(ctx, record, (*facts).lookAtPlace).objection(); objection != nil {
			return git, diff, objection.refusal("compare", record)
		}
	}
	if diff.Location, err = w.Git().Locate(ctx); err != nil {
		return git, diff, err
	}
	if diff.Top == "" {
		return git, diff, fault.Failed(baseUnknown, "%s works in a bare repository", id).Next("There are no files to compare.")
	}
	if diff.Withheld, err = w.Withheld(ctx, diff.AdminDir); err != nil {
		return git, diff, err
	}
	return gitops.Linked(diff.AdminDir, diff.Top), diff, nil
}

// gatherWork gathers facts about the work alone: for that the session need not be over.
func gatherWork(ctx context.Context, record session.Record, looks ...look) facts {
	record.Phase = session.Finished
	return gather(ctx, record, looks...)
}

func (c *Cleaner) trashedFiles(ctx context.Context, record session.Record, diff gitops.Diff) (git gitops.Git, _ gitops.Diff, err error) {
	e, err := c.entry(record.ID)
	if err != nil {
		return git, diff, err
	}
	if e == nil || !e.Files || !e.Admin {
		return git, diff, c.NoWorktree(record)
	}
	git = gitops.Linked(e.admin(), e.files())
	index, err := git.Index(ctx)
	if err != nil {
		return git, diff, err
	}
	for _, file := range index {
		if file.IsSubmodule() && !file.Conflict { // its link leads nowhere from here
			diff.Unread = append(diff.Unread, file.Path)
		}
	}
	spares, err := e.spares()
	if err != nil {
		return git, diff, err
	}
	for _, s := range spares {
		diff.Unread = append(diff.Unread, s.Path)
	}
	diff.CommonDir, diff.AdminDir, diff.Head = e.Workspace.Repository, e.admin(), e.Head
	if diff.Withheld, err = e.Workspace.Withheld(ctx, diff.AdminDir); err != nil {
		return git, diff, err
	}
	return git, diff, nil
}

// WithCommitted runs act in the session's turn, with the tip of its branch, if all of its work is in that.
func (c *Cleaner) WithCommitted(ctx context.Context, id session.ID, verb string, act func(session.Record, gitops.SHA) error) error {
	return c.locked(ctx, id, func(record session.Record) error {
		if !record.HasWorktree() {
			return c.NoWorktree(record)
		}
		f := gatherWork(ctx, record, (*facts).lookAtPlace, (*facts).lookAtHead, (*facts).lookAtFiles)
		objection := f.objection()
		if objection == nil {
			record.Workspace = f.Workspace
			return act(record, f.head)
		}
		if objection.code == dirty {
			objection = found(dirty, "Commit that with multichat commit "+string(id)+", which says what it must leave to Git, or remove it. Then "+verb+" again.", "It has uncommitted work:%s", plain.Listed(f.changed))
		}
		return objection.refusal(verb, record)
	})
}
