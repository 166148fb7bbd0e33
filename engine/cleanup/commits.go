package cleanup

import (
	"context"
	"errors"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/gitops"
)

// commitFacts say where a worktree's commits are.
type commitFacts struct {
	baseGone, baseNotAncestor bool
	targets                   []gitops.Ref // where the work may have gone
	noTarget                  bool         // none of them exists
	unmerged                  int
	proof                     *proof
}

// proof is why no commit would be lost.
type proof struct {
	in  gitops.Ref // empty if the branch has no commits of its own
	how string
}

func (f *facts) lookAtCommits(ctx context.Context) error {
	w, git := f.Workspace, f.git()
	if f.head == w.Base.SHA {
		f.proof = &proof{}
		return nil
	}
	kinds, err := git.Kinds(ctx, []string{string(w.Base.SHA)})
	if f.baseGone = kinds[w.Base.SHA] != "commit"; f.baseGone {
		return err
	}
	grows, err := git.IsAncestor(ctx, w.Base.SHA, f.head)
	if f.baseNotAncestor = !grows; f.baseNotAncestor {
		return err
	}
	tips, err := f.findTargets(ctx)
	if f.noTarget = len(tips) == 0; f.noTarget || err != nil {
		return err
	}
	for _, tip := range tips {
		how, err := prove(ctx, git, w.Repository, f.head, tip.SHA)
		if err != nil {
			return err
		}
		if how != "" {
			f.proof = &proof{in: tip.Ref, how: how}
			return nil
		}
	}
	f.unmerged, err = git.CountCommits(ctx, f.head, tips[0].SHA)
	return err
}

// findTargets gives the canonical ref, and its upstream unless the user named the ref.
func (f *facts) findTargets(ctx context.Context) (tips []gitops.Revision, err error) {
	w := f.Workspace
	if w.CanonicalRef == "" {
		return nil, nil
	}
	f.targets = []gitops.Ref{w.CanonicalRef}
	if w.CanonicalDefaulted {
		upstream, err := f.git().Upstream(ctx, w.CanonicalRef)
		if err != nil {
			return nil, err
		}
		if upstream == "" && w.Base.Ref.IsRemote() { // the ref was derived from it, and may have no local branch
			upstream = w.Base.Ref
		}
		if upstream != "" {
			f.targets = append(f.targets, upstream)
		}
	}
	for _, ref := range f.targets {
		switch sha, err := f.git().Exact(ctx, ref); {
		case err == nil && ref != w.Branch.Ref(): // a branch cannot vouch for itself
			tips = append(tips, gitops.Revision{SHA: sha, Ref: ref})
		case err != nil && !errors.Is(err, gitops.ErrUnknownRevision):
			return nil, err
		}
	}
	return tips, nil
}

func (f facts) unintegrated() *finding {
	const byHand = "Merge what you want of it with Git, then discard the session."
	w := f.Workspace
	switch {
	case f.baseGone:
		return found(baseUnknown, byHand, "The commit that it started from is not known")
	case f.baseNotAncestor:
		return found(baseIncorrect, byHand, "Its branch no longer grows from its base %s", w.Base.SHA.Short())
	case f.noTarget && w.CanonicalRef == "":
		return found(canonicalMissing, byHand, "It has commits, and no canonical ref to look for them in")
	case f.noTarget:
		return found(canonicalUnresolved, "Bring that ref back, or discard the session.", "Its canonical ref %s does not exist", w.CanonicalRef.Short())
	case f.unmerged > 0:
		return found(unmergedCommits, "Review it with multichat diff, then merge or discard it.", "It has %s that %s has not", plain.Count(f.unmerged, "commit"), w.CanonicalRef.Short())
	}
	return nil
}

// safe is the finding on a worktree that nothing speaks against.
func (f facts) safe() finding {
	switch {
	case f.proof == nil:
		return finding{checkFailed, "Nothing proves that its work is elsewhere", "Run multichat cleanup again."}
	case f.proof.in == "":
		return finding{code: noOwnCommits, cause: "It has no changes and no commits of its own"}
	}
	return *found(integrated, "", "Its commits are in %s, %s", f.proof.in.Short(), f.proof.how)
}

const (
	baseUnknown         fault.Code = "BASE_UNKNOWN"
	baseIncorrect       fault.Code = "BASE_INCORRECT"
	canonicalMissing    fault.Code = "CANONICAL_REF_MISSING"
	canonicalUnresolved fault.Code = "CANONICAL_REF_UNRESOLVED"
	unmergedCommits     fault.Code = "UNMERGED_COMMITS"
)
