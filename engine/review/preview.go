package review

import (
	"context"

	"multichat/engine/session"
	"multichat/gitops"
)

// Preview names the files that a merge of a session's present work would change in its branch, or
// refuses as that merge would. It takes uncommitted work in too, and writes nothing to the repository.
func (r *Reviewer) Preview(ctx context.Context, record session.Record) (into gitops.Branch, files []string, err error) {
	into, tip, err := Target(ctx, record)
	if err != nil {
		return "", nil, err
	}
	git, diff, err := r.worktrees.Files(ctx, record.ID)
	if err != nil {
		return "", nil, err
	}
	now, err := git.WithEnv(record.Workspace.GitEnv()...).Snapshot(ctx, diff)
	if err != nil {
		return "", nil, err
	}
	defer now.Close()
	head, err := asCommitted(ctx, now)
	if err != nil {
		return "", nil, err
	}
	_, tree, err := work{record, head}.merged(ctx, now.Git, into, tip, false)
	if err == nil && tree != "" {
		files, err = now.Differing(ctx, tip, tree)
	}
	return into, files, err
}

// asCommitted is what HEAD would be after a commit of the snapshot.
func asCommitted(ctx context.Context, now gitops.Snapshot) (gitops.SHA, error) {
	head, err := now.Commit(ctx, "HEAD")
	if err != nil {
		return "", err
	}
	if merging, _ := now.Commit(ctx, "MERGE_HEAD"); merging != "" {
		return now.Wrap(ctx, now.Tree, head, merging)
	}
	if tree, err := now.Git.Tree(ctx, head); err != nil || tree == now.Tree {
		return head, err
	}
	return now.Wrap(ctx, now.Tree, head)
}
