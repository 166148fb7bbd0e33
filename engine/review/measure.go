package review

import (
	"context"

	"multichat/engine/session"
	"multichat/gitops"
)

// A Measure is a session's own work at one moment, uncommitted files included.
type Measure struct {
	gitops.Size
	Tree    gitops.SHA
	Changes map[string]gitops.Change
}

// Measure writes nothing to the repository.
func (r *Reviewer) Measure(ctx context.Context, id session.ID) (m Measure, _ error) {
	git, diff, err := r.ownFiles(ctx, id, gitops.DiffStat)
	if err != nil {
		return m, err
	}
	study, err := git.Study(ctx, diff)
	if err != nil {
		return m, err
	}
	defer study.Close()
	m.Tree = study.Tree
	m.Changes, m.Size, err = study.OwnChanges(ctx)
	return m, err
}

// Without makes a commit, on no branch, of the files that were seen, but for some changes. The session stays as it is.
func (r *Reviewer) Without(ctx context.Context, id session.ID, seen gitops.SHA, changes map[string]gitops.Change) (gitops.SHA, error) {
	release, err := r.commitTurn(ctx, id)
	if err != nil {
		return "", err
	}
	defer release()
	t, err := r.openWorktree(ctx, id, "check")
	if err != nil {
		return "", err
	}
	d, err := t.draft(ctx, seen)
	if err != nil {
		return "", err
	}
	defer d.Close()
	if err := d.TakeBack(ctx, changes); err != nil {
		return "", err
	}
	tree, err := d.WriteTree(ctx)
	if err != nil {
		return "", err
	}
	return t.git.Wrap(ctx, tree, t.head)
}
