package workspace

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"multichat/engine/state"
	"multichat/gitops"
)

// PlanDetached plans another worktree of the same project, at a commit and on no branch. Its folder
// is the same each time if that is free, since build caches go by paths. Callers take turns.
func (w Workspace) PlanDetached(ctx context.Context, home state.Home, commit gitops.SHA, parent Parent) (Plan, error) {
	p, err := NewPlan(ctx, Request{Project: w.Origin, From: string(commit)}, parent)
	if err != nil || !p.Worktree || !state.Same(p.Repository, w.Repository) { // the user's own folder has gone
		p, err = NewPlan(ctx, Request{Project: w.Dir(), From: string(commit)}, parent)
	}
	if err != nil {
		return p, err
	}
	p.Origin, p.Checkout, p.CanonicalRef = w.Origin, w.Checkout, w.CanonicalRef
	root := filepath.Join(home.Workspaces, ".landing")
	if err := os.MkdirAll(root, 0o700); err != nil {
		return p, err
	}
	if root, err = state.RealPath(root); err != nil {
		return p, err
	}
	for try := 0; try == 0 || state.Exists(p.Path) || state.Exists(p.AdminDir); try++ {
		if try == 100 {
			return p, fmt.Errorf("%s is full of workspaces that could not be removed", root)
		}
		folder := cmp.Or(slug(p.Name(), 12), "project") + "-" + repositoryKey(fmt.Sprint(home.Key(), p.Repository, try))[:8]
		p.Path, p.AdminDir = filepath.Join(root, folder), filepath.Join(p.Repository, "worktrees", folder)
	}
	return p, nil
}
