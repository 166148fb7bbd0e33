package review

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"multichat/gitops"
)

// LeftOut is a change that stays uncommitted.
type LeftOut struct {
	Path string `json:"path"`
	Why  string `json:"why"`
}

func (l LeftOut) String() string { return fmt.Sprintf("%s: %s", l.Path, l.Why) }

// The reasons to leave a change out.
const (
	whyHidden   = "it is marked skip-worktree or assume-unchanged"
	whyWithheld = "it was copied from your checkout, and is never committed"
	whyNested   = "it is a repository of its own, and no submodule"
	whyBehind   = "the submodule is behind the commit that the branch pins; run git submodule update"
	whyInside   = "the submodule has uncommitted files; commit them in it"
	whyLater    = "it changed while the commit was made, perhaps by a hook"
)

// A choice is a worktree's changes, parted into those that a commit takes and those that it does not.
type choice struct {
	changes map[string]gitops.Change // from HEAD
	held    map[string]gitops.Change // from what the commit keeps to what is there
	why     map[string]string        // of each that is held
}

// choose parts the changes that lead from HEAD to a tree, which git can read.
func (t worktree) choose(ctx context.Context, git gitops.Git, tree gitops.SHA) (choice, error) {
	changes, err := git.TreeChanges(ctx, t.head, tree)
	if err != nil {
		return choice{}, err
	}
	var incoming map[string]gitops.Change
	if t.merging.Head != "" {
		if incoming, err = git.TreeChanges(ctx, t.head, t.merging.Head); err != nil {
			return choice{}, err
		}
	}
	index := gitops.ByPath(t.index)
	for path, entry := range index { // a merge has staged the new pin, and the submodule is still at the old one
		if _, changed := changes[path]; !changed && entry.IsSubmodule() && incoming[path].New == entry.Version() {
			changes[path] = gitops.Change{Old: incoming[path].Old, New: incoming[path].Old}
		}
	}
	c := choice{changes, map[string]gitops.Change{}, map[string]string{}}
	for path, change := range changes {
		entry, none := index[path], gitops.Version{}
		keep := entry.Version()
		var why string
		switch isRepository := change.New != none && !change.New.IsFile(); {
		case change.Old == none && t.withheld.Has(path) && incoming[path].New != change.New:
			keep, why = incoming[path].New, whyWithheld
		case entry.Conflict || keep == change.New:
			continue
		case entry.IsHidden():
			why = whyHidden
		case isRepository && !entry.IsSubmodule() && (change.Old == none || change.Old.IsFile()):
			keep, why = none, whyNested
		case isRepository && entry.IsSubmodule() && t.isBehind(ctx, path, change.New.Object, entry.Object):
			why = whyBehind
		default:
			continue
		}
		c.held[path], c.why[path] = gitops.Change{Old: keep, New: change.New}, why
		if changes[path] = (gitops.Change{Old: change.Old, New: keep}); keep == change.Old {
			delete(changes, path)
		}
	}
	return c, nil
}

// isBehind tells a submodule that has not followed a merge. To commit it would undo what was merged.
func (t worktree) isBehind(ctx context.Context, path string, at, pinned gitops.SHA) bool {
	gitDir, ok := gitops.GitDirOf(filepath.Join(t.Workspace.Path, path))
	if !ok || !gitops.Bare(gitDir).Has(ctx, pinned) {
		return ok
	}
	behind, err := gitops.Bare(gitDir).IsAncestor(ctx, at, pinned)
	return behind || err != nil
}

// leftOut names what is uncommitted and is not taken.
func (t worktree) leftOut(ctx context.Context, c choice, isTaken func(path string) bool) ([]LeftOut, error) {
	paths, err := t.git.Uncommitted(ctx, t.Workspace.AdminDir, t.index)
	why, index := maps.Clone(c.why), gitops.ByPath(t.index)
	for _, path := range paths {
		switch path, isFolder := strings.CutSuffix(path, "/"); {
		case why[path] != "" || isTaken(path):
		case isFolder:
			why[path] = whyNested
		case index[path].IsHidden():
			why[path] = whyHidden
		case index[path].IsSubmodule():
			why[path] = whyInside
		default:
			why[path] = whyLater
		}
	}
	left := []LeftOut{}
	for _, path := range slices.Sorted(maps.Keys(why)) {
		left = append(left, LeftOut{path, why[path]})
	}
	return left, err
}
