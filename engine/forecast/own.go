package forecast

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"multichat/engine/plain"
	"multichat/engine/review/intake"
	"multichat/engine/workspace"
	"multichat/gitops"
)

// maxConflicts bounds the files that are named for one conflict, since every status reads them.
const maxConflicts = 200

// weigh merges the present files with each target.
func (f *Forecaster) weigh(ctx context.Context, look workspace.Look, targets []target, merging []gitops.SHA) (own Forecast, work Work, err error) {
	asked := f.asWork(look.Branch, look.Head)
	if err := f.recall(ctx, asked, targets); err != nil {
		return own, work, err
	}
	p, git := f.past, f.Inspector.Snapshots().Git()
	own = Forecast{Ahead: p.ahead, Unknown: leftOut(look.Taken.LeftOut)}
	isHead := look.Taken.Clean && len(merging) == 0
	if r := p.relations[p.main]; isHead && (p.merged || r.within && !r.rewrote) {
		own.Merged = p.merged && look.Clean()
		return own, work, nil
	}
	if !isHead {
		if asked.Head, err = git.Wrap(ctx, look.Taken.Tree, append([]gitops.SHA{look.Head}, merging...)...); err != nil {
			return own, work, err
		}
	}
	work = Work{Commit: asked.Head, Synced: asked.Head, Target: targets[p.main].ref, Tip: targets[p.main].tip}
	tree := look.Taken.Tree
	for i, t := range targets {
		var result outcome
		if r := &p.relations[i]; !t.later && !r.has {
			if result, err = f.merge(ctx, asked, look.Head, t.tip, r); err != nil {
				return own, work, err
			}
			if i == p.main {
				tree, work.Conflicts = result.tree, first(result.conflicts, maxFiles)
				if work.Synced, err = git.Wrap(ctx, tree, t.tip, asked.Head); err != nil {
					return own, work, err
				}
			}
		}
		if f.isResolving(ctx, look, merging, t) {
			result.stops, result.conflicts = true, sorted(result.conflicts, look.Status.Conflicts)
		}
		own.add(t.ref, result)
	}
	files, gone, err := git.Touched(ctx, work.Tip, tree)
	if err != nil {
		return own, work, err
	}
	changed := sorted(files, work.Conflicts, look.Status.Conflicts, look.Taken.LeftOut)
	own.Files = ownFiles(look, p.committed, func(file string) bool { return has(changed, file) })
	// What it has undone of another session's commits is no change to the target, but can conflict with that session.
	undone := ownFiles(look, p.committed, nil)
	if work.Paths = sorted(files, gone, work.Conflicts, undone); len(work.Paths) > maxFiles {
		work.Paths, work.Many = nil, true
	}
	return own, work, nil
}

// An outcome is a merge with a target.
type outcome struct {
	tree      gitops.SHA
	stops     bool // Git names no file for some conflicts of renamed folders
	conflicts []string
}

func (own *Forecast) add(ref gitops.Ref, result outcome) {
	if !result.stops || ref == "" {
		return
	}
	if own.Target == nil {
		own.Target = &Clash{With: string(ref)}
	}
	own.Target.Files = first(sorted(own.Target.Files, result.conflicts), maxConflicts)
}

// merge gives what multichat merge would, had the files been committed.
func (f *Forecaster) merge(ctx context.Context, work intake.Work, head, tip gitops.SHA, r *relation) (outcome, error) {
	trials, err := f.openTrials(ctx)
	var merge gitops.Merge
	surveys := r.rewrote
	if err == nil && !surveys {
		merge, err = trials.MergeTree(ctx, tip, work.Head)
	}
	if err == nil && len(merge.Conflicts) > 0 && work.Head != head && f.workspace.Worktree {
		surveys, err = r.changedTwice(ctx, trials.Git, tip, head, merge.Conflicts)
	}
	if err == nil && surveys {
		merge, err = candidate(ctx, trials.Git, work, tip)
	}
	if err != nil {
		return outcome{}, err
	}
	conflicts, err := trials.Conflicts(merge)
	return outcome{merge.Tree, !merge.Clean, conflicts}, err
}

// changedTwice reports whether the target can have taken in uncommitted work in one of the files, and changed it since.
func (r *relation) changedTwice(ctx context.Context, git gitops.Git, tip, head gitops.SHA, files []string) (bool, error) {
	if r.twice == nil {
		all, err := git.CommittedFiles(ctx, tip, head)
		if err != nil {
			return false, err
		}
		slices.Sort(all)
		r.twice = []string{}
		for i := 1; i < len(all); i++ {
			if all[i] == all[i-1] && !has(r.twice, all[i]) {
				r.twice = append(r.twice, strings.Clone(all[i]))
			}
		}
	}
	return slices.ContainsFunc(files, func(file string) bool { return has(r.twice, file) }), nil
}

func candidate(ctx context.Context, git gitops.Git, work intake.Work, tip gitops.SHA) (gitops.Merge, error) {
	history, err := intake.Survey(ctx, git, work, tip)
	if err != nil {
		return gitops.Merge{}, err
	}
	c, err := history.Candidate(ctx, git)
	if err != nil || c.Clean {
		return c.Merge, err
	}
	if how, err := history.Prove(ctx); err != nil || how == "" {
		return c.Merge, err
	}
	tree, err := git.Tree(ctx, tip)
	return gitops.Merge{Tree: tree, Clean: true}, err
}

// isResolving reports whether the session has stopped at conflicts with a target. They count until they are resolved.
func (f *Forecaster) isResolving(ctx context.Context, look workspace.Look, merging []gitops.SHA, t target) bool {
	if len(look.Status.Conflicts) == 0 {
		return false
	}
	return slices.ContainsFunc(append(slices.Clone(merging), gitops.RebasingOnto(f.workspace.AdminDir)), func(theirs gitops.SHA) bool {
		if theirs == "" {
			return false
		}
		is, _ := f.workspace.Git().IsAncestor(ctx, theirs, t.tip)
		return is
	})
}

// ownFiles lists, sorted, those of the committed and uncommitted files that count. A nil counts takes all.
func ownFiles(look workspace.Look, committed []string, counts func(string) bool) []string {
	files := sorted(look.Status.New, look.Status.Changed, look.Status.Conflicts, committed)
	return first(slices.DeleteFunc(files, func(file string) bool { return counts != nil && !counts(file) }), maxFiles)
}

func leftOut(files []string) string {
	if len(files) == 0 {
		return ""
	}
	which := plain.Clip(files[0], 80)
	if len(files) > 1 {
		which += fmt.Sprintf(" and %d more", len(files)-1)
	}
	return "too much is uncommitted to read " + which
}
