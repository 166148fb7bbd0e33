package cleanup

import (
	"context"
	"slices"

	"multichat/engine/workspace"
	"multichat/gitops"
)

// isSessions reports whether a ref is a session's branch. That may go to the trash, so
// it vouches for nothing: two sessions could each be removed on the other's word.
func isSessions(ref gitops.Ref) bool { return workspace.IsSessionBranch(ref) }

// holder is a lasting ref that has a commit; empty if there is none. The branch that the session is on
// does not vouch for it under any name, except for the base that it started from there.
func (f *facts) holder(ctx context.Context, commit gitops.SHA) (gitops.Ref, error) {
	w := f.Workspace
	refs, err := f.git().Holders(ctx, commit)
	lasts := func(ref gitops.Ref) bool {
		return !isSessions(ref) && ref != w.FirstBranch.Ref() && (ref != w.Branch.Ref() || ref == w.Base.Ref && commit == w.Base.SHA)
	}
	if i := slices.IndexFunc(refs, lasts); i >= 0 {
		return refs[i], err
	}
	return "", err
}

// lookAtBase is for a branch with no commits of its own. It may still be the
// last to hold those that it started from.
func (f *facts) lookAtBase(ctx context.Context) error {
	tips, err := f.findTargets(ctx)
	if err != nil {
		return err
	}
	held := slices.ContainsFunc(tips, func(tip gitops.Revision) bool { return tip.SHA == f.head && !isSessions(tip.Ref) })
	if !held {
		holder, err := f.holder(ctx, f.head)
		if held = holder != ""; err != nil {
			return err
		}
	}
	if !held { // it may have been squashed in
		if err := f.lookIn(ctx, tips); err != nil {
			return err
		}
		held = f.proof != nil
	}
	if f.baseUnheld = !held; held {
		f.proof = &proof{}
	}
	return nil
}

// lookBeyond follows commits that went into another session's branch on to a lasting
// one: any that has them, or the repository's own branch by a squash.
func (f *facts) lookBeyond(ctx context.Context) error {
	holder, err := f.holder(ctx, f.head)
	if err != nil {
		return err
	}
	if holder != "" {
		f.proof = &proof{in: holder, how: "by a merge"}
		return nil
	}
	repository := gitops.Bare(f.Workspace.Repository)
	ref, err := repository.Head(ctx)
	if err != nil || ref == "" || isSessions(ref) {
		return err
	}
	tip, err := gitops.OrNone(repository.Exact(ctx, ref))
	if err != nil || tip == "" {
		return err
	}
	beyond := facts{Record: f.Record, head: f.head}
	err = beyond.lookIn(ctx, []gitops.Revision{{SHA: tip, Ref: ref}})
	f.proof = beyond.proof
	return err
}
