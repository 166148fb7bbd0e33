package workspace

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"multichat/engine/proc"
	"multichat/gitops"
)

// FollowSubmodules checks out the submodules whose pins in the index are not those of an earlier commit,
// from the copies on this machine. It says what it could not do, and overwrites nothing.
func (w Workspace) FollowSubmodules(ctx context.Context, earlier gitops.SHA, group proc.Group) []string {
	f := &filling{Plan: &Plan{Workspace: w}, mark: group.Mark, meter: &meter{}, turns: make(chan struct{}, 4), empty: map[string][]string{}}
	others, _ := gitops.AdminDirs(w.Repository) // the user's copies are tried without them
	f.followAll(ctx, superproject{".", w.AdminDir, slices.Concat(w.usersGitDirs(), others)}, earlier)
	return f.notes
}

func (f *filling) followAll(ctx context.Context, super superproject, earlier gitops.SHA) {
	git := gitops.Linked(super.gitDir, filepath.Join(f.Path, super.path)).WithEnv(f.mark)
	was, lookErr := git.Gitlinks(ctx, earlier)
	submodules, listErr := git.Submodules(ctx)
	if len(was)+len(submodules) == 0 && listErr == nil {
		return
	}
	index, err := git.Index(ctx)
	if err = errors.Join(lookErr, listErr, err); err != nil {
		f.note("The submodules may not have followed: %v. Mend that, then run: %s", err, f.fetchCommand(super.path, "."))
		return
	}
	entries := gitops.ByPath(index)
	for _, s := range submodules {
		if was[s.Path] == s.Commit || entries[s.Path].Conflict {
			continue
		}
		if err := f.follow(ctx, super, s, was[s.Path]); err != nil {
			cause, _, _ := strings.Cut(err.Error(), "\n")
			f.note("The submodule %s has not followed (%s). To follow: %s", path.Join(super.path, s.Path), cause, f.fetchCommand(super.path, s.Path))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(was)) {
		place := path.Join(super.path, name)
		if _, isThere := gitops.GitDirOf(filepath.Join(f.Path, place)); isThere && !entries[name].IsSubmodule() {
			f.note("%s is no longer a submodule. As after git merge, its folder is kept: delete that once you need nothing in it.", place)
		}
	}
}

func (f *filling) follow(ctx context.Context, super superproject, s gitops.Submodule, was gitops.SHA) error {
	place := path.Join(super.path, s.Path)
	copies, isWanted := f.copiesOf(super, s, place)
	files := filepath.Join(f.Path, place)
	gitDir, isFilled := gitops.GitDirOf(files)
	if !isFilled {
		if was != "" || !isWanted { // it was empty before, or the user does without it
			return nil
		}
		inner := superproject{place, s.StoredIn(super.gitDir), copies}
		err := f.fill(ctx, inner, s.Commit)
		if err == nil {
			f.fillAll(ctx, inner)
		}
		return err
	}
	git := gitops.Linked(gitDir, files).WithEnv(f.mark)
	switch at, err := git.Commit(ctx, "HEAD"); {
	case err != nil || at == s.Commit:
		return err
	case at != was:
		if behind, _ := git.IsAncestor(ctx, at, was); !behind { // in doubt it stays
			return errors.New("the session has moved it too")
		}
	}
	if !git.Has(ctx, s.Commit) {
		i := slices.IndexFunc(copies, func(other string) bool { return gitops.Bare(other).Has(ctx, s.Commit) })
		if i < 0 {
			return fmt.Errorf("no copy of it on this machine has the commit %s", s.Commit.Short())
		}
		if err := errors.Join(git.Receive(ctx, copies[i], s.Commit), git.Offer(ctx, copies[i], s.Commit)); err != nil {
			return err
		}
	}
	err := git.Detach(ctx, s.Commit)
	if err == nil {
		f.followAll(ctx, superproject{place, gitDir, copies}, was)
	}
	return err
}
