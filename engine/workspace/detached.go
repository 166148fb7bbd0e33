package workspace

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"multichat/engine/state"
	"multichat/gitops"
	"multichat/locks"
)

// A Lane tells apart the detached worktrees that one repository has at a time. The first is 0.
type Lane int

// TakeLane holds the lowest that is free.
func TakeLane(home state.Home, repository string) (Lane, locks.Release, error) {
	for lane := Lane(0); ; lane++ {
		if release, free, err := home.TryLock(fmt.Sprintf("lane-%s-%d", repositoryKey(repository), lane)); free || err != nil {
			return lane, release, err
		}
	}
}

// PlanDetached plans another worktree of the same project, at a commit and on no branch. A lane's
// folder is the same each time if that is free, since build caches go by paths.
func (w Workspace) PlanDetached(ctx context.Context, home state.Home, lane Lane, commit gitops.SHA, parent Parent) (Plan, error) {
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
	const tries = 100
	for try := 0; try == 0 || state.Exists(p.Path) || state.Exists(p.AdminDir); try++ {
		if try == tries {
			return p, fmt.Errorf("%s is full of workspaces that could not be removed", root)
		}
		folder := cmp.Or(slug(p.Name(), 12), "project") + "-" + repositoryKey(fmt.Sprint(home.Key(), p.Repository, int(lane)*tries+try))[:8]
		p.Path, p.AdminDir = filepath.Join(root, folder), filepath.Join(p.Repository, "worktrees", folder)
	}
	return p, nil
}
