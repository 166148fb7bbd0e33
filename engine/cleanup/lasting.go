package cleanup

import (
	"context"
	"regexp"
	"slices"

	"multichat/gitops"
)

// sessionBranch is the form of the names that a start or a restore gives.
var sessionBranch = regexp.MustCompile(`^refs/heads/(multi)?chat[/-]\d+[/-].*-[0-9a-f]{6}$`)

// isSessions reports whether a ref is a session's branch. That may go to the trash, so
// it vouches for nothing: two sessions could each be removed on the other's word.
// It goes by the name, because the branch may be another home's.
func isSessions(ref gitops.Ref) bool { return sessionBranch.MatchString(string(ref)) }

// holder is a lasting ref that has the head; empty if there is none.
func (f *facts) holder(ctx context.Context) (gitops.Ref, error) {
	refs, err := f.git().Holders(ctx, f.head)
	if i := slices.IndexFunc(refs, func(ref gitops.Ref) bool { return !isSessions(ref) && ref != f.Workspace.Branch.Ref() }); i >= 0 {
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
		holder, err := f.holder(ctx)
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
	holder, err := f.holder(ctx)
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
