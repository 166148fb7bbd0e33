package cleanup

import (
	"context"
	"errors"
	"fmt"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/session"
	"multichat/gitops"
)

const commitsLeftBehind fault.Code = "COMMITS_LEFT_BEHIND"

func (f *facts) lookAtHead(ctx context.Context) (err error) {
	if f.operation, err = f.git().Operation(ctx, f.Workspace.AdminDir); err != nil {
		return err
	}
	ref, err := f.git().Head(ctx)
	if err != nil {
		return err
	}
	f.Workspace = f.Workspace.On(ref) // it may have switched since the record was read
	if f.foreign, err = f.whyForeign(ctx, ref); f.foreign != "" || err != nil {
		return err
	}
	if f.head, err = f.git().Exact(ctx, ref); errors.Is(err, gitops.ErrUnknownRevision) {
		f.foreign = ref.Short() + ", which has been deleted or has no commits"
		return nil
	}
	return err
}

// whyForeign describes a HEAD that the session's work cannot be on.
func (f *facts) whyForeign(ctx context.Context, ref gitops.Ref) (string, error) {
	w := f.Workspace
	branch, isBranch := ref.Branch()
	if !isBranch {
		return "a detached HEAD", nil
	}
	if branch == w.FirstBranch {
		return "", nil
	}
	canonical, err := f.canonicalBranch(ctx)
	switch {
	case err != nil:
		return "", err
	case w.IsCanonical(branch) || ref.IsAlike(canonical):
		return ref.Short() + ", its canonical branch", nil
	case branch != w.Branch:
		return ref.Short() + ", another session's branch", nil
	}
	return "", nil
}

// canonicalBranch is the one that a merge would move, which may go by another name than the canonical ref.
func (f *facts) canonicalBranch(ctx context.Context) (gitops.Ref, error) {
	ref := f.Workspace.CanonicalRef
	if ref.IsRemote() {
		branch, err := f.git().LocalName(ctx, ref)
		if ref = branch.Ref(); err != nil {
			return "", err
		}
	}
	if ref == "" {
		return "", nil
	}
	return f.git().Aim(ctx, ref)
}

// lookAtFirstBranch is for the branch that MultiChat made, which goes with the worktree even if the work has left it.
func (f *facts) lookAtFirstBranch(ctx context.Context) (err error) {
	w := f.Workspace
	if f.firstTip = f.head; !w.Switched() {
		return nil
	}
	if f.firstTip, err = gitops.OrNone(f.git().Exact(ctx, w.FirstBranch.Ref())); err != nil {
		return err
	}
	if left, err := isLeftBehind(ctx, f.Record, w.AdminDir, f.firstTip, f.head); !left {
		return err
	}
	f.leftBehind, err = f.git().CountCommits(ctx, f.firstTip, f.head)
	return err
}

// isLeftBehind reports whether the first branch, at tip, has work that is neither in head nor anywhere else.
func isLeftBehind(ctx context.Context, record session.Record, adminDir string, tip, head gitops.SHA) (bool, error) {
	if tip == "" || tip == head {
		return false, nil
	}
	kept, err := gitops.Bare(record.Workspace.Repository).LivesOn(ctx, adminDir, tip, head)
	if !kept && err == nil {
		kept, err = isElsewhere(ctx, record, tip)
	}
	return !kept && err == nil, err
}

func (f facts) stranded() *finding {
	if f.leftBehind == 0 {
		return nil
	}
	w := f.Workspace
	return found(commitsLeftBehind, fmt.Sprintf("Run git merge %s in the session, delete that branch, or discard the session.", w.FirstBranch),
		"It went on to %s, and left %s on %s", w.Branch, plain.Count(f.leftBehind, "commit"), w.FirstBranch)
}

// headAfterRestore is the branch that a restored worktree is on, or empty for a detached HEAD.
// A branch that MultiChat did not make is never moved, but it is made again if it has been deleted.
func (e *entry) headAfterRestore(ctx context.Context) (head gitops.Ref, note string, err error) {
	git := e.repository()
	branch, isBranch := e.HeadRef.Branch()
	switch {
	case isBranch && branch == e.Workspace.FirstBranch:
		return e.Target.FirstBranch.Ref(), "", nil
	case !isBranch || e.Head == "":
		return e.HeadRef, "", nil
	}
	tip, tipErr := gitops.OrNone(git.Exact(ctx, e.HeadRef))
	taken, err := checkedOut(ctx, e.Workspace.Repository, branch)
	switch err = errors.Join(tipErr, err); {
	case err != nil || !taken && tip == e.Head:
		return e.HeadRef, "", err
	case !taken && tip == "" && e.Workspace.On(e.HeadRef).Branch == branch && git.CanCreate(ctx, branch, e.Head):
		return e.HeadRef, fmt.Sprintf("Its branch %s had been deleted, and is back too.", branch), git.MoveBranch(ctx, branch, "", e.Head, "multichat restore")
	}
	return "", fmt.Sprintf("It was on %s, which has moved or is checked out elsewhere, so its HEAD is detached where it was. Run git switch -c NAME there, and the session follows.", branch), nil
}
