package cleanup

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"multichat/engine/state"
	"multichat/engine/workspace"
	"multichat/gitops"
)

// A module is a submodule's repository, which would go with the worktree.
type module struct{ name, gitDir string }

func (m module) ownWork(ctx context.Context, w workspace.Workspace, adminDir string) (string, error) {
	return gitops.OwnWork(ctx, m.gitDir, func() []string { return w.UsersCopies(ctx, adminDir, m.gitDir) })
}

// uncommitted lists the changes in a worktree and in its submodules. It asks
// each submodule itself, because their settings can hide changes too.
func uncommitted(ctx context.Context, dir, adminDir string) (changed []string, modules []module, err error) {
	git := gitops.Linked(adminDir, dir)
	index, err := git.Index(ctx)
	if err != nil {
		return nil, nil, err
	}
	if changed, err = git.Uncommitted(ctx, adminDir, index); err != nil || len(changed) > 0 {
		return changed, nil, err
	}
	for _, entry := range index {
		if !entry.IsSubmodule() {
			continue
		}
		inner := filepath.Join(dir, entry.Path)
		if !state.Exists(filepath.Join(inner, ".git")) {
			// Git never looks into the folder of a submodule that is not checked out.
			if files, _ := os.ReadDir(inner); len(files) > 0 {
				changed = append(changed, path.Join(entry.Path, files[0].Name()))
			}
			continue
		}
		location, err := gitops.Ours(inner).Locate(ctx)
		if err != nil {
			return nil, nil, err
		}
		if !state.Same(location.Top, inner) { // its .git is no repository, so Git went on to the parent's
			changed = append(changed, entry.Path)
			continue
		}
		files, deeper, err := uncommitted(ctx, inner, location.AdminDir)
		if err != nil {
			return nil, nil, err
		}
		for _, file := range files {
			changed = append(changed, path.Join(entry.Path, file))
		}
		modules = append(append(modules, module{entry.Path, location.AdminDir}), deeper...)
	}
	return changed, modules, nil
}

func (f *facts) lookAtSubmodules(ctx context.Context) error {
	stored, err := storedModules(f.Workspace.AdminDir)
	if err != nil {
		return err
	}
	stored = slices.DeleteFunc(stored, func(m module) bool {
		return slices.ContainsFunc(f.modules, func(known module) bool { return state.Same(known.gitDir, m.gitDir) })
	})
	for _, m := range slices.Concat(f.modules, stored) {
		work, err := m.ownWork(ctx, f.Workspace, f.Workspace.AdminDir)
		if err != nil {
			return err
		}
		if work != "" {
			f.submodule = m.name + " has " + work
			return nil
		}
	}
	return nil
}

// storedModules finds the repositories that gitDir keeps for submodules,
// whether or not those are still checked out.
func storedModules(gitDir string) ([]module, error) {
	var modules []module
	root := filepath.Join(gitDir, "modules")
	err := filepath.WalkDir(root, func(dir string, entry fs.DirEntry, err error) error {
		if dir == root && errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil || !entry.IsDir() || !state.Exists(filepath.Join(dir, "HEAD")) || !state.Exists(filepath.Join(dir, "objects")) {
			return err
		}
		deeper, err := storedModules(dir)
		if err != nil {
			return err
		}
		modules = append(append(modules, module{filepath.ToSlash(dir[len(root)+1:]), dir}), deeper...)
		return fs.SkipDir
	})
	return modules, err
}
