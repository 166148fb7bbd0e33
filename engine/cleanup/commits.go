package cleanup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/review/intake"
	"multichat/gitops"
)

// commitFacts say where a worktree's commits are.
type commitFacts struct {
	baseGone, baseNotAncestor bool
	targets                   []gitops.Ref // where the work may have gone
	noTarget                  bool         // none of them exists
	unmerged                  int
	undone                    bool       // the target has work that the session has since undone
	revert                    gitops.SHA // the target's, of the work
	fleeting                  gitops.Ref // a session's branch that has the commits, where nothing else does
	baseUnheld                bool
	proof                     *proof
}

// proof is why no commit would be lost.
type proof struct {
	in  gitops.Ref // empty if the branch has no commits of its own
	how string
}

func (f *facts) lookAtCommits(ctx context.Context) error {
	err := f.findProof(ctx)
	if f.proof != nil { // one target is enough, whatever spoke against the other
		f.revert, f.fleeting = "", ""
	}
	return err
}

func (f *facts) findProof(ctx context.Context) error {
	w, git := f.Workspace, f.git()
	if f.head == w.Base.SHA {
		return f.lookAtBase(ctx)
	}
	kinds, err := git.Kinds(ctx, []string{string(w.Base.SHA)})
	if f.baseGone = kinds[w.Base.SHA] != "commit"; f.baseGone {
		return err
	}
	grows, err := git.IsAncestor(ctx, w.Base.SHA, f.head)
	if !grows && err == nil && w.Switched() { // a branch that began elsewhere has dropped nothing, as long as the base is safe
		var holder gitops.Ref
		holder, err = f.holder(ctx, w.Base.SHA)
		grows = holder != "" && err == nil
	}
	if f.baseNotAncestor = !grows; f.baseNotAncestor {
		return err
	}
	tips, err := f.findTargets(ctx)
	if f.noTarget = len(tips) == 0; f.noTarget || err != nil {
		return err
	}
	if err := f.lookIn(ctx, tips); err != nil || f.proof != nil || f.revert != "" || f.fleeting != "" {
		return err
	}
	f.unmerged, err = git.CountCommits(ctx, f.head, tips[0].SHA)
	f.undone = f.unmerged == 0
	return err
}

func (f *facts) work() intake.Work {
	return intake.Work{Session: string(f.ID), Branch: f.Workspace.Branch, Base: f.Workspace.Base.SHA, Head: f.head}
}

// lookIn seeks a proof in each of the targets.
func (f *facts) lookIn(ctx context.Context, tips []gitops.Revision) error {
	scratch, err := f.git().Scratch(f.Workspace.Repository)
	if err != nil {
		return err
	}
	defer scratch.Close()
	for _, tip := range tips {
		history, err := intake.Survey(ctx, scratch.Git, f.work(), tip.SHA)
		if err != nil {
			return err
		}
		how, err := history.Prove(ctx)
		switch {
		case err != nil:
			return err
		case how == "":
			f.revert = cmp.Or(f.revert, history.Reverted())
		case isSessions(tip.Ref):
			f.fleeting = tip.Ref
		case f.proof == nil:
			f.proof = &proof{in: tip.Ref, how: how}
		}
	}
	// A target that is behind the other has not heard of its revert, and one that is ahead has.
	if f.revert != "" && f.proof != nil {
		tip := tips[slices.IndexFunc(tips, func(tip gitops.Revision) bool { return tip.Ref == f.proof.in })]
		if heard, err := f.git().IsAncestor(ctx, f.revert, tip.SHA); !heard {
			f.proof = nil
			return err
		}
	}
	if f.proof == nil && f.fleeting != "" {
		return f.lookBeyond(ctx)
	}
	return nil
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
	case f.revert != "":
		return found(workReverted, "Merge it to apply that again, or discard the session.", "Its work was taken in, and then reverted by %s", f.revert.Short())
	case f.fleeting != "":
		return found(noLastingRef, "Merge that session, or discard this one.", "Its commits are only in %s, a session's branch that may go too", f.fleeting.Short())
	case f.baseUnheld:
		return found(noLastingRef, fmt.Sprintf("Merge it, keep that with git branch NAME %s, or discard the session.", w.Base.SHA.Short()),
			"Its base has commits that no lasting branch or tag has")
	case f.undone:
		return found(unmergedCommits, "Merge or discard it.", "It has undone work that %s took in", w.CanonicalRef.Short())
	case f.unmerged > 0:
		return found(unmergedCommits, "Review it with multichat diff, then land, merge or discard it.", "It has %s that %s has not", plain.Count(f.unmerged, "commit"), w.CanonicalRef.Short())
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
	workReverted        fault.Code = "WORK_REVERTED"
	noLastingRef        fault.Code = "NO_LASTING_REF"
)
