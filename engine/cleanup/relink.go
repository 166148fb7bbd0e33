package cleanup

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"multichat/engine/state"
	"multichat/engine/workspace"
	"multichat/gitops"
)

// relink tells the worktree, its admin folder and its submodules their new
// folder's name. Git's links may be absolute or relative, but all of them pass
// through a name that ends in the session's key, and only that name changes.
func (e *entry) relink() error {
	links := []string{filepath.Join(e.admin(), "gitdir"), filepath.Join(e.admin(), "config.worktree")}
	modules, err := storedModules(e.admin())
	for _, m := range modules {
		links = append(links, filepath.Join(m.gitDir, "config"))
	}
	_ = filepath.WalkDir(e.files(), func(path string, file fs.DirEntry, err error) error {
		if err == nil && file.Name() == ".git" && file.Type().IsRegular() {
			links = append(links, path)
		}
		return nil
	})
	name := regexp.MustCompile(`/[a-z0-9-]+-` + e.Session.Key())
	for _, link := range links {
		err = errors.Join(err, rewrite(link, func(text string) string {
			return name.ReplaceAllLiteralString(text, "/"+filepath.Base(e.Target.Path))
		}))
	}
	// A rebase that is under way must not end by moving what now has the old name.
	for _, file := range gitops.RebaseFiles(e.admin()) {
		err = errors.Join(err, rewrite(file, func(text string) string {
			if gitops.Ref(strings.TrimSpace(text)) == e.Workspace.FirstBranch.Ref() {
				return string(e.Target.FirstBranch.Ref()) + "\n"
			}
			return text
		}))
	}
	return err
}

// rewrite edits a small file, if it is there.
func rewrite(path string, edit func(string) string) error {
	text, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) || err == nil && edit(string(text)) == string(text) {
		return nil
	}
	if err != nil {
		return err
	}
	return state.WriteFile(path, []byte(edit(string(text))))
}

// linkIntoAdmin is the path, within the worktree's admin folder, to which the
// .git file in dir leads. The folder is known by its name, wherever it was.
func linkIntoAdmin(dir string, w workspace.Workspace) (rest string, ok bool) {
	link, ok := gitops.ReadLink(dir)
	key := w.AdminDir[max(len(w.AdminDir)-state.KeyLength, 0):]
	_, rest, found := strings.Cut(link, "-"+key)
	return strings.TrimPrefix(rest, string(filepath.Separator)), ok && found
}

// repointModules is repoint for a worktree that is in place, if a submodule needs it.
func repointModules(ctx context.Context, w workspace.Workspace) error {
	if !state.Exists(filepath.Join(w.AdminDir, "modules")) {
		return nil
	}
	index, _ := gitops.Linked(w.AdminDir, w.Path).Index(ctx) // whoever needs the index reports its damage
	for _, file := range index {
		if dir := filepath.Join(w.Path, file.Path); file.IsSubmodule() && state.Exists(filepath.Join(dir, ".git")) {
			if _, sound := gitops.GitDirOf(dir); !sound {
				return repoint(ctx, w.Path, w.AdminDir, w)
			}
		}
	}
	return nil
}

// repoint mends the links between a worktree's files and its admin folder that
// broke when the repository moved, so that they are right once both are at w.
// git worktree repair leaves out the submodules', and all that is in the trash.
func repoint(ctx context.Context, files, adminDir string, w workspace.Workspace) error {
	return filepath.WalkDir(files, func(path string, file fs.DirEntry, err error) error {
		if err != nil || file.Name() != ".git" {
			return nil
		}
		dir := filepath.Dir(path)
		link, _ := gitops.ReadLink(dir)
		rest, ours := linkIntoAdmin(dir, w)
		place, want := filepath.Join(w.Path, dir[len(files):]), filepath.Join(w.AdminDir, rest)
		if !ours || gitops.From(place, link) == want || files == w.Path && state.Exists(gitops.From(place, link)) {
			return nil
		}
		// The way back comes first, so that a kill leaves the link that shows what is left to do.
		if rest != "" {
			err = gitops.PointSubmodule(ctx, filepath.Join(adminDir, rest), place)
		} else {
			err = state.WriteFile(filepath.Join(adminDir, "gitdir"), []byte(filepath.ToSlash(place)+"/.git\n"))
		}
		if err != nil {
			return err
		}
		return state.WriteFile(path, []byte("gitdir: "+filepath.ToSlash(want)+"\n"))
	})
}
