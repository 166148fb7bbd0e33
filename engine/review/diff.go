package review

import (
	"context"
	"io"
	"slices"

	"multichat/engine/fault"
	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/engine/workspace"
	"multichat/gitops"
)

// Diff writes a session's own work. The session may be live, finished or in the trash.
func (r *Reviewer) Diff(ctx context.Context, id session.ID, out io.Writer, form gitops.DiffForm) error {
	git, diff, err := r.ownFiles(ctx, id, form)
	if err != nil {
		return err
	}
	return git.Diff(ctx, out, diff)
}

// Compare writes the patch from one session's present work to another's.
func (r *Reviewer) Compare(ctx context.Context, id, other session.ID, out io.Writer, form gitops.DiffForm) error {
	if id == other {
		return fault.Invalid("USAGE", "both names mean %s", id).Next("Name two sessions to compare them, or one to see its work.")
	}
	git, diff, err := r.ownFiles(ctx, id, form)
	if err != nil {
		return err
	}
	otherGit, otherDiff, err := r.ownFiles(ctx, other, form)
	if err != nil {
		return err
	}
	if !state.Same(diff.CommonDir, otherDiff.CommonDir) {
		return fault.Invalid("DIFFERENT_REPOSITORIES", "%s works in %s, and %s in %s", id, diff.CommonDir, other, otherDiff.CommonDir).
			Next("Only sessions of one repository can be compared. Look at each by itself.")
	}
	from, err := git.Study(ctx, diff)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := otherGit.Study(ctx, otherDiff)
	if err != nil {
		return err
	}
	defer to.Close()
	if err := to.Borrow(from); err != nil {
		return err
	}
	return to.WriteSince(ctx, out, from.Work)
}

// ownFiles is how to read a session's files, and to tell its work from that of others.
func (r *Reviewer) ownFiles(ctx context.Context, id session.ID, form gitops.DiffForm) (gitops.Git, gitops.Diff, error) {
	git, diff, err := r.worktrees.Files(ctx, id)
	if diff.Form = form; err != nil {
		return git, diff, err
	}
	record, err := r.sessions.Read(id)
	if err == nil {
		diff.Targets, err = sources(ctx, git, record.Workspace)
	}
	return git, diff, err
}

// sources are the refs from which a session takes the work of others: the canonical ref, its local
// or remote twin, and the base's.
func sources(ctx context.Context, git gitops.Git, w workspace.Workspace) ([]gitops.Ref, error) {
	var twin gitops.Ref
	var err error
	if w.CanonicalRef.IsRemote() {
		var local gitops.Branch
		local, err = git.LocalName(ctx, w.CanonicalRef)
		twin = local.Ref()
	} else if w.CanonicalRef != "" {
		twin, err = git.Upstream(ctx, w.CanonicalRef)
	}
	return slices.DeleteFunc(slices.Compact([]gitops.Ref{w.Base.Ref, w.CanonicalRef, twin}), func(ref gitops.Ref) bool {
		return ref == "" || ref == w.Branch.Ref() || !w.Worktree && ref == w.Base.Ref // the branch that it works on
	}), err
}
