package review

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/session"
	"multichat/gitops"
)

// A draft is a copy of the index, with all in it that a commit takes.
type draft struct {
	gitops.Scratch
	choice
	found gitops.SHA // the files as they were, but for hidden edits
	tree  gitops.SHA
}

func draftFolder(record session.Record) string {
	return filepath.Join(record.Workspace.AdminDir, "multichat-commit")
}

// draft needs the session's commitTurn. The caller closes it.
func (t worktree) draft(ctx context.Context, seen gitops.SHA) (d draft, err error) {
	adminDir := t.Workspace.AdminDir
	if err := indexLock(t.Record).AwaitFree(); err != nil {
		return d, fault.Busy("CHECKOUT_BUSY", "another Git is at work in %s: %w", t.Facts().Name(), err).
			Next("Nothing was changed. Wait for it, or if no Git is running delete the lock file. Then try again.")
	}
	folder := draftFolder(t.Record)
	if err := cmp.Or(os.RemoveAll(folder), os.Mkdir(folder, 0o777)); err != nil {
		return d, err
	}
	defer func() {
		if err != nil {
			d.Close()
		}
	}()
	if d.Scratch, err = t.git.Draft(adminDir, folder); err != nil {
		return d, err
	}
	if d.found, err = d.AddAll(ctx, t.withheld); err != nil {
		return d, err
	}
	if err := t.refuseUnseen(ctx, d.found, seen); err != nil {
		return d, err
	}
	if d.choice, err = t.choose(ctx, t.git, d.found); err != nil || len(d.held) == 0 {
		d.tree = d.found
		return d, err
	}
	if err := d.TakeBack(ctx, d.held); err != nil {
		return d, err
	}
	d.tree, err = d.WriteTree(ctx)
	return d, err
}

func (t worktree) refuseUnseen(ctx context.Context, found, seen gitops.SHA) error {
	if seen == "" || seen == found {
		return nil
	}
	now, err := t.snapshot(ctx) // which has the hidden edits too
	if err != nil {
		return err
	}
	defer now.Close()
	if now.Tree == seen {
		if others, err := now.Differing(ctx, found, seen); err != nil || len(t.withoutHidden(others)) == 0 {
			return err
		}
	}
	return fault.Refused("FILES_CHANGED", "the files of %s have changed since they were listed", t.Facts().Name()).
		Next("Nothing was committed. Look at them again.")
}

func (t worktree) refuseUnresolved(ctx context.Context, d draft) error {
	unresolved, err := t.unresolved(ctx, t.git, d.found, d.changes)
	if err != nil || len(unresolved) == 0 {
		return err
	}
	return fault.Refused("CONFLICTS_UNRESOLVED", "%s still has conflicts in:%s", t.Facts().Name(), plain.Listed(unresolved)).
		Next("Nothing was changed. Remove the conflict markers. For a file that has none, choose with git add or git rm. Then try again.")
}

// refuseClear keeps a secret out of a commit while git-crypt is locked.
func (t worktree) refuseClear(ctx context.Context, d draft) error {
	if !t.git.UsesCrypt(ctx, t.Workspace.AdminDir) {
		return nil
	}
	var written []gitops.IndexEntry
	for path, change := range d.changes {
		written = append(written, gitops.IndexEntry{Path: path, Mode: change.New.Mode, Object: change.New.Object})
	}
	exposed, err := t.git.InTheClear(ctx, written)
	if err != nil || len(exposed) == 0 {
		return err
	}
	return fault.Refused("CRYPT_CLEAR", "%s would be committed in the clear, though git-crypt should encrypt it", exposed[0].Path).
		Next("Nothing was committed. Unlock git-crypt in your checkout, and run git add --renormalize on the file in the session. Then commit again.")
}
