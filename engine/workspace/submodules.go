package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"multichat/engine/plain"
	"multichat/engine/state"
	"multichat/gitops"
)

// A superproject is the worktree, or a submodule that has been filled.
type superproject struct {
	path   string // from the worktree's root, with slashes
	gitDir string
	// stores are the Git folders of its other checkouts, the user's first. Each may keep a submodule's repository.
	stores []string
}

// A filling gives a new worktree its submodules, from the copies on this machine.
type filling struct {
	*Plan
	mark  string
	meter *meter
	turns chan struct{}

	mu    sync.Mutex
	notes []string
	empty map[string][]string // those that the user has not checked out either, by superproject
}

// fillSubmodules says what it could not fill. No failure here is worth losing the session over.
func (p *Plan) fillSubmodules(ctx context.Context, mark string) []string {
	if !state.Exists(filepath.Join(p.Path, ".gitmodules")) {
		return nil
	}
	f := &filling{Plan: p, mark: mark, meter: p.Progress.begin("filling submodules"), turns: make(chan struct{}, 4), empty: map[string][]string{}}
	defer f.meter.stop()
	others, _ := gitops.AdminDirs(p.Repository) // the base may be another session's work, whose commits only that one has
	others = slices.DeleteFunc(others, func(dir string) bool { return dir == p.AdminDir })
	f.fillAll(ctx, superproject{".", p.AdminDir, slices.Concat(p.usersGitDirs(), others)})
	for super, paths := range f.empty {
		named := make([]string, len(paths))
		for i := range paths {
			named[i] = path.Join(super, paths[i])
		}
		f.note("Left %s empty, as in your checkout (%s). To fetch: %s", plain.Count(len(paths), "submodule"), firstFew(named), f.fetchCommand(super, paths...))
	}
	slices.Sort(f.notes)
	return f.notes
}

func (f *filling) note(format string, args ...any) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.notes = append(f.notes, fmt.Sprintf(format, args...))
}

func (f *filling) fetchCommand(super string, paths ...string) string {
	return UpdateCommand(filepath.Join(f.Path, super), paths...)
}

// UpdateCommand checks out submodules of the checkout at top, from any folder and in any shell.
func UpdateCommand(top string, paths ...string) string {
	return plain.Typed(slices.Concat([]string{"git", "-C", filepath.ToSlash(top), "submodule", "update", "--init", "--recursive", "--"}, paths)...)
}

func (f *filling) fillAll(ctx context.Context, super superproject) {
	submodules, err := gitops.Linked(super.gitDir, filepath.Join(f.Path, super.path)).WithEnv(f.mark).Submodules(ctx)
	if err != nil {
		f.note("The submodules in %s are empty: %v. Mend that, then run: %s", filepath.Join(f.Path, super.path), err, f.fetchCommand(super.path, "."))
		return
	}
	var all sync.WaitGroup
	for _, s := range submodules {
		place := path.Join(super.path, s.Path)
		copies, isWanted := f.copiesOf(super, s, place)
		if !isWanted {
			if f.mu.Lock(); !s.Optional {
				f.empty[super.path] = append(f.empty[super.path], s.Path)
			}
			f.mu.Unlock()
			continue
		}
		f.meter.total.Add(1)
		all.Go(func() {
			inner := superproject{place, s.StoredIn(super.gitDir), copies}
			f.turns <- struct{}{}
			err := f.fill(ctx, inner, s.Commit)
			<-f.turns
			if f.meter.done.Add(1); err != nil {
				f.note("The submodule %s is empty: %v. To fetch it: %s", place, err, f.fetchCommand(super.path, s.Path))
				return
			}
			f.fillAll(ctx, inner)
		})
	}
	all.Wait()
}

// copiesOf lists a submodule's repositories on this machine, and tells whether the user works with it.
func (f *filling) copiesOf(super superproject, s gitops.Submodule, place string) (copies []string, isWanted bool) {
	for _, top := range f.sources() {
		if gitDir, ok := gitops.GitDirOf(filepath.Join(top, place)); ok {
			copies = append(copies, gitDir)
		}
	}
	isWanted = len(copies) > 0 || s.Registered
	for _, store := range super.stores { // by its name, since the base may have it at another path
		if gitDir := s.StoredIn(store); gitops.IsBare(gitDir) && !slices.Contains(copies, gitDir) {
			copies = append(copies, gitDir)
		}
	}
	return copies, isWanted
}

// sources are the roots of the checkouts that the session comes from: the user's, and the project's if that is another session's.
func (p *Plan) sources() []string {
	return slices.DeleteFunc(slices.Compact([]string{p.Checkout, p.location.Top}), func(top string) bool { return top == "" })
}

// fill leaves the folder empty if it fails, so that git submodule update can begin afresh.
func (f *filling) fill(ctx context.Context, s superproject, commit gitops.SHA) error {
	i := slices.IndexFunc(s.stores, func(gitDir string) bool { return gitops.Bare(gitDir).WithEnv(f.mark).Has(ctx, commit) })
	if i < 0 {
		return fmt.Errorf("no copy of it on this machine has the commit %s", commit.Short())
	}
	files := filepath.Join(f.Path, s.path)
	if inside, err := os.ReadDir(files); err != nil || len(inside) > 0 || state.Resolved(files) != filepath.Join(state.Resolved(f.Path), s.path) || state.Exists(s.gitDir) {
		return errors.New("something else is in its place")
	}
	replica := gitops.Replica{Source: s.stores[i], GitDir: s.gitDir, Files: files, Commit: commit, Env: []string{f.mark}}
	err := replica.Make(ctx)
	if err == nil {
		err = keyring{s.gitDir, f.Repository, s.stores[:i+1]}.follow()
	}
	if err == nil {
		err = replica.Populate(ctx)
	}
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		return errors.Join(errors.New(cause), os.RemoveAll(s.gitDir), os.RemoveAll(files), os.Mkdir(files, 0o777))
	}
	git, theirs := gitops.Linked(s.gitDir, files).WithEnv(f.mark), filepath.Join(f.Checkout, s.path)
	notes := lockedNote(ctx, git, s.gitDir, theirs)
	if _, ok := gitops.GitDirOf(theirs); ok && f.Checkout != "" {
		redirect := func(hooksPath string) error { return gitops.RedirectSubmoduleHooks(ctx, s.gitDir, hooksPath) }
		notes = append(notes, hooks{transfer{from: theirs, to: files, git: git}, s.gitDir, []string{f.mark}, redirect}.bring(ctx)...)
	}
	for _, note := range notes {
		f.note("In the submodule %s: %s", s.path, note)
	}
	return nil
}

// UsersCopies lists the user's own repositories for the submodule that the worktree keeps in gitDir.
// adminDir is where the worktree's admin folder is now.
func (w Workspace) UsersCopies(ctx context.Context, adminDir, gitDir string) (copies []string) {
	if place, inside := state.Within(w.Path, gitops.SubmoduleFiles(ctx, gitDir)); inside && w.Checkout != "" {
		if theirs, ok := gitops.GitDirOf(filepath.Join(w.Checkout, place)); ok {
			copies = append(copies, theirs)
		}
	}
	if rest, inside := state.Within(adminDir, gitDir); inside {
		for _, store := range w.usersGitDirs() {
			if theirs := filepath.Join(store, rest); gitops.IsBare(theirs) && !slices.Contains(copies, theirs) {
				copies = append(copies, theirs)
			}
		}
	}
	return slices.DeleteFunc(copies, func(theirs string) bool { return state.Same(theirs, gitDir) })
}
