package review

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/review/intake"
	"multichat/gitops"
)

// A syncPlan is the canonical branch merged into a commit of the session's, in memory.
type syncPlan struct {
	gitops.Incoming
	gitops.Merge
	changes       map[string]gitops.Change // what it does to that commit's files
	isFastForward bool
	notes         []string
}

// planSync merges into HEAD if the uncommitted work can stay as it is. Otherwise it merges into that work, which is then to be committed first.
func (t worktree) planSync(ctx context.Context, d draft, in gitops.Incoming) (plan syncPlan, commitFirst bool, err error) {
	if err := t.refuseUnresolved(ctx, d); err != nil {
		return plan, false, err
	}
	if plan, err = t.mergeInto(ctx, t.head, in); err != nil || len(d.changes) == 0 || plan.Clean && !touch(plan.changes, d.changes) && !touch(d.changes, plan.changes) {
		return plan, false, err
	}
	present, err := t.git.Wrap(ctx, d.tree, t.head)
	if err == nil {
		plan, err = t.mergeInto(ctx, present, in)
	}
	return plan, true, err
}

// touch reports whether any of some paths is one of the others, or lies under one.
func touch(some, others map[string]gitops.Change) bool {
	for name := range some {
		for ; name != "."; name = path.Dir(name) {
			if _, found := others[name]; found {
				return true
			}
		}
	}
	return false
}

// mergeInto remembers a squash as a merge into the canonical branch does. Git would bring back
// what the session has removed since, and find conflicts with the session's own lines.
func (t worktree) mergeInto(ctx context.Context, head gitops.SHA, in gitops.Incoming) (syncPlan, error) {
	w, plan := t.Workspace, syncPlan{Incoming: in}
	history, err := intake.Survey(ctx, t.git, intake.Work{Session: string(t.ID), Branch: w.Branch, Base: w.Base.SHA, Head: head}, in.Tip)
	if err != nil {
		return plan, err
	}
	candidate, err := history.Candidate(ctx, t.git)
	if err != nil {
		return plan, err
	}
	ours, err := t.git.Tree(ctx, head)
	if err != nil {
		return plan, err
	}
	theirs, err := t.git.Tree(ctx, in.Tip)
	if err != nil {
		return plan, err
	}
	var proof string
	if !candidate.Clean || candidate.Unclear != "" {
		if proof, err = history.Prove(ctx); err != nil {
			return plan, err
		}
	}
	// The candidate is made again with the sides turned, since a merge driver may favour its own.
	switch {
	case proof != "":
		plan.Merge = gitops.Merge{Tree: theirs, Clean: true}
	case candidate.Base == "" || candidate.Unclear != "" || len(candidate.Dropped) > 0:
		plan.Merge, err = t.git.MergeTree(ctx, head, in.Tip)
	default:
		plan.Base = candidate.Base
		plan.Merge, err = t.git.Replay(ctx, plan.Base, theirs, ours)
	}
	if err == nil && proof == "" {
		plan.notes, err = plan.doubts(ctx, history, candidate)
	}
	if err == nil && plan.Clean && plan.Tree == theirs {
		plan.isFastForward, err = t.git.IsAncestor(ctx, head, in.Tip)
	}
	if err == nil {
		plan.changes, err = t.git.TreeChanges(ctx, ours, plan.Tree)
	}
	return plan, err
}

// doubts says what only a person can judge.
func (p syncPlan) doubts(ctx context.Context, history *intake.History, candidate intake.Candidate) (notes []string, err error) {
	if revert := history.Reverted(); revert != "" && p.Base != "" {
		notes = append(notes, fmt.Sprintf("%s reverted work of the session in %s. The session keeps that work, so its next merge applies it again.", p.Branch, revert.Short()))
	}
	if candidate.Unclear != "" {
		notes = append(notes, fmt.Sprintf("What %s did to the session's work cannot be told from the other changes in %s. Check the result.", candidate.Unclear.Short(), p.Branch))
	}
	back := candidate.Dropped
	if len(back) == 0 && p.Clean {
		back, err = history.Leftovers(ctx, p.Tree)
	}
	if len(back) > 0 {
		notes = append(notes, fmt.Sprintf("%s brought back work that the session had dropped. Remove what should go from:%s", p.Branch, plain.Listed(back)))
	}
	return notes, err
}

// refuseInTheWay guards what no commit has: ignored files, which Git would overwrite, and those that a commit leaves out.
func (t worktree) refuseInTheWay(ctx context.Context, d draft, plan syncPlan) error {
	left, err := t.leftOut(ctx, d.choice, func(name string) bool { _, taken := d.changes[name]; return taken })
	if err != nil {
		return err
	}
	var blocked []string
	for _, l := range left {
		if _, changes := plan.changes[l.Path]; changes && l.Why == whyHidden {
			blocked = append(blocked, l.Path)
		}
	}
	leaving := map[string]bool{} // by folded name, for a disk that ignores case
	for name, change := range plan.changes {
		leaving[strings.ToLower(name)] = leaving[strings.ToLower(name)] || change.Old.IsFile()
	}
	for name, change := range plan.changes {
		if change.New.Mode != "" && change.Old.Mode == "" {
			blocked = append(blocked, t.obstacles(name, change.New.IsFile(), leaving)...)
		}
	}
	if slices.Sort(blocked); len(blocked) > 0 {
		return t.inTheWay(slices.Compact(blocked))
	}
	return nil
}

// obstacles are the files that stay, and lie where a new file or submodule needs room.
func (t worktree) obstacles(name string, isFile bool, leaving map[string]bool) (files []string) {
	top := t.Workspace.Path
	for place := name; place != "."; place = path.Dir(place) {
		switch info, err := os.Lstat(filepath.Join(top, place)); {
		case err != nil:
		case !info.IsDir() && !leaving[strings.ToLower(place)]:
			return []string{place}
		case info.IsDir() && place == name && isFile:
			_ = fs.WalkDir(os.DirFS(top), name, func(inner string, entry fs.DirEntry, err error) error {
				if err != nil || !entry.IsDir() && !leaving[strings.ToLower(inner)] {
					files = append(files, inner)
					return fs.SkipAll
				}
				return nil
			})
		}
	}
	return files
}

func (t worktree) inTheWay(files []string) error {
	return fault.Refused("LOCAL_FILES_IN_THE_WAY", "the merge would overwrite files in %s that no commit has:%s", t.Workspace.Path, plain.Listed(files)).
		Next("Nothing was changed. Commit or move them, then sync again.")
}
