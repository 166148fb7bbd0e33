package forecast

import (
	"context"
	"path/filepath"
	"slices"

	"multichat/gitops"
)

// An aim is a ref that the work may end up in.
type aim struct {
	ref gitops.Ref
	// later is set for the canonical ref's upstream, which can have the work, but is never merged with.
	later bool
}

type target struct {
	aim
	tip gitops.SHA
}

// findAims gives first the branch that multichat merge moves.
func (f *Forecaster) findAims(ctx context.Context) []aim {
	w := f.workspace
	now := gitops.StampOf(filepath.Join(w.Repository, "config"))
	if now == f.settings || w.CanonicalRef == "" {
		return f.aims
	}
	git, local := w.Git(), w.CanonicalRef
	if w.CanonicalRef.IsRemote() {
		branch, _ := git.LocalName(ctx, w.CanonicalRef) // it has a guess even then
		local = branch.Ref()
	}
	local, _ = git.Aim(ctx, local)
	aims := []aim{{ref: local}}
	if w.CanonicalRef.IsRemote() {
		aims = append(aims, aim{ref: w.CanonicalRef})
	}
	if w.CanonicalDefaulted && w.Worktree {
		upstream, _ := git.Upstream(ctx, w.CanonicalRef)
		if upstream == "" && w.Base.Ref.IsRemote() {
			upstream = w.Base.Ref
		}
		if upstream != "" {
			aims = append(aims, aim{upstream, true})
		}
	}
	if f.aims = aims; ctx.Err() == nil {
		f.settings = now
	}
	return aims
}

// Signs are the files of which Git writes one when a target moves.
func (f *Forecaster) Signs(ctx context.Context) []string {
	var refs []gitops.Ref
	for _, a := range f.findAims(ctx) {
		refs = append(refs, a.ref)
	}
	return gitops.RefFiles(f.workspace.Repository, refs...)
}

// targets are the aims that exist, each commit once. Without any, the work is measured from where it began.
func (f *Forecaster) targets(ctx context.Context, head gitops.SHA) (targets []target) {
	w := f.workspace
	for _, a := range f.findAims(ctx) {
		tip, _ := w.Git().Tip(ctx, w.Repository, a.ref, w.Base.SHA)
		if tip != "" && !slices.ContainsFunc(targets, func(t target) bool { return t.tip == tip }) {
			targets = append(targets, target{a, tip})
		}
	}
	switch {
	case len(targets) > 0:
		targets[0].later = false
		return targets
	case w.Worktree:
		return []target{{tip: w.Base.SHA}}
	}
	return []target{{tip: head}}
}

// openTrials prepares for merges, by the attributes of the checkout that multichat merge would go by.
func (f *Forecaster) openTrials(ctx context.Context) (gitops.Trials, error) {
	snapshots, w := f.Inspector.Snapshots(), f.workspace
	if f.trialsAt == f.past.of && f.trialsAt != "" {
		return f.trials, nil
	}
	top := snapshots.Top()
	if gitDir, ok := gitops.GitDirOf(w.Checkout); ok && w.Checkout != "" && len(f.aims) > 0 {
		if ref, tables := gitops.ReadHead(gitDir); ref == f.aims[0].ref || tables != "" {
			top = w.Checkout
		}
	}
	var err error
	if f.trials, err = snapshots.Trials(ctx, top); err == nil {
		f.trialsAt = f.past.of
	}
	return f.trials, err
}
