package review

import (
	"cmp"
	"context"
	"os"
	"slices"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/review/advance"
	"multichat/engine/state"
	"multichat/engine/workspace"
	"multichat/gitops"
)

// checkoutOf is the worktree in which a branch is checked out; zero if there is none.
func (r *Reviewer) checkoutOf(ctx context.Context, w workspace.Workspace, branch gitops.Branch) (none advance.Checkout, err error) {
	const hint = "Nothing was changed. Finish or abort that, then try again."
	release, err := workspace.LockRepository(ctx, r.home, w.Repository)
	if err != nil {
		return none, err
	}
	defer release()
	if rebasing, err := gitops.IsRebasing(w.Repository, branch); err != nil || rebasing {
		return none, cmp.Or[error](err, fault.Busy("CHECKOUT_BUSY", "%s is being rebased", branch).Next(hint))
	}
	checkouts, err := gitops.At(w.Repository).WithEnv("GIT_DIR=" + w.Repository).Checkouts(ctx)
	if err != nil {
		return none, err
	}
	var paths []string
	for _, checkout := range checkouts {
		if checkout.Ref == branch.Ref() {
			paths = append(paths, checkout.Path)
		} else if checkout.Ref.IsAlike(branch.Ref()) {
			if ref, err := gitops.Bare(w.Repository).Spelled(ctx, w.Repository, checkout.Ref); err != nil || ref == branch.Ref() {
				return none, cmp.Or[error](err, fault.Busy("CHECKOUT_BUSY", "%s is checked out as %s in %s", branch, checkout.Ref.Short(), checkout.Path).
					Next("Nothing was changed. Run git switch %s there, then try again.", branch))
			}
		}
	}
	switch {
	case len(paths) == 0:
		return none, nil
	case len(paths) > 1:
		return none, fault.Busy("CHECKOUT_BUSY", "%s is checked out in more than one folder:%s", branch, plain.Listed(paths)).
			Next("Nothing was changed. Switch all but one to another branch, then try again.")
	}
	found := linkedCheckout(ctx, w.Repository, paths[0])
	if paths[0] == checkouts[0].Path {
		found = mainCheckout(ctx, w, paths[0])
	}
	if found == none {
		return none, fault.Refused("CHECKOUT_MISSING", "%s is checked out in %s, which cannot be opened as a worktree", branch, paths[0]).
			Next("Nothing was changed. Bring that folder back, or merge with Git yourself.")
	}
	if operation, err := gitops.Bare(found.AdminDir).Operation(ctx, found.AdminDir); err != nil || operation != "" {
		return none, cmp.Or[error](err, fault.Busy("CHECKOUT_BUSY", "a git %s is under way in %s", operation, found.Top).Next(hint))
	}
	return found, nil
}

// linkedCheckout goes by the folder that Git has on record, since core.worktree may name another's.
func linkedCheckout(ctx context.Context, repository, path string) advance.Checkout {
	location, err := gitops.Within(path).Locate(ctx)
	if err != nil || !state.Same(location.CommonDir, repository) || state.Same(location.AdminDir, repository) {
		return advance.Checkout{}
	}
	if registered, err := gitops.RegisteredPath(location.AdminDir); err != nil || !state.Same(registered, path) {
		return advance.Checkout{}
	}
	return advance.Checkout{Top: path, AdminDir: location.AdminDir}
}

// mainCheckout finds the first worktree. Git lists its own folder for that if the two lie
// apart, and may not know where the files are: then the session's origin does.
func mainCheckout(ctx context.Context, w workspace.Workspace, listed string) advance.Checkout {
	for _, folder := range slices.DeleteFunc([]string{w.Checkout, listed}, func(folder string) bool { return folder == "" }) {
		location, err := gitops.At(folder).Locate(ctx)
		if err != nil || !state.Same(location.AdminDir, w.Repository) {
			continue
		}
		top, err := gitops.At(folder).Top(ctx)
		if info, missing := os.Stat(top); err == nil && missing == nil && info.IsDir() && !state.Same(top, w.Repository) {
			return advance.Checkout{Top: top, AdminDir: w.Repository}
		}
	}
	return advance.Checkout{}
}
