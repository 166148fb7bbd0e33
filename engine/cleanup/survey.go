package cleanup

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"multichat/engine/state"
	"multichat/engine/workspace"
	"multichat/gitops"
)

// maxListed is how many only copies an untracked folder may have before it is named in their place.
const maxListed = 20

// A survey goes through a worktree's folder, in place or in the trash, for what
// the worktree's commits do not hold. It follows no link. Its paths are relative
// to the root, with slashes, and a folder's ends in one.
type survey struct {
	w              workspace.Workspace
	root, adminDir string
	// reposOnly spares the reading of files, and leaves all but repos incomplete.
	reposOnly bool

	repos  []string // each repository inside that has work of its own, and what work
	only   []string // what has no other copy, those repositories included
	output []string
}

// A checkout is the worktree, a submodule, or a clean repository inside either.
type checkout struct {
	git      gitops.Git
	dir, top string // in full, and from the survey's root
	index    map[string]gitops.IndexEntry
	folders  map[string]bool // those with something tracked in them
	suspect  map[string]bool
	hooks    workspace.HookCopies
	output   string // the outermost output folder that the survey last went into
}

func (s *survey) run(ctx context.Context) error {
	return s.checkout(ctx, ".", s.adminDir, false)
}

func (s *survey) checkout(ctx context.Context, top, gitDir string, inOutput bool) error {
	git := gitops.Linked(gitDir, filepath.Join(s.root, top))
	index, err := git.Index(ctx)
	if err != nil {
		return err
	}
	c := &checkout{
		git: git, dir: filepath.Join(s.root, top), top: top, hooks: workspace.HookCopiesIn(gitDir),
		index: gitops.ByPath(index), folders: gitops.FoldersOf(index), suspect: map[string]bool{},
	}
	if !s.reposOnly {
		suspect, err := git.Suspect(ctx, index)
		if err != nil {
			return err
		}
		for _, name := range suspect {
			c.suspect[name] = true
		}
	}
	_, err = s.files(ctx, c, ".", inOutput)
	return err
}

// files goes through one folder of a checkout, and reports whether it holds nothing but output.
func (s *survey) files(ctx context.Context, c *checkout, dir string, inOutput bool) (allOutput bool, err error) {
	files, err := os.ReadDir(filepath.Join(c.dir, dir))
	if err != nil {
		s.only = append(s.only, path.Join(c.top, dir)+"/") // in doubt
		return false, nil
	}
	allOutput = true
	for _, file := range files {
		name := path.Join(dir, file.Name())
		_, tracked := c.index[name]
		isOutput := !tracked && (inOutput && !isData(name, c.output) || isOneOf(outputFiles, file.Name()))
		switch {
		case name == ".git":
			continue
		case !state.Reaches(file.Name()): // whatever was read or deleted by that name would be another
			if isOutput = isOutput && !file.IsDir(); !isOutput {
				s.only = append(s.only, path.Join(c.top, name))
			}
		case file.IsDir():
			isOutput, err = s.folder(ctx, c, name, inOutput)
		case s.reposOnly:
		case isOutput:
			s.output = append(s.output, path.Join(c.top, name))
		case s.isOnlyCopy(c, name, file):
			s.only = append(s.only, path.Join(c.top, name))
		}
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			return false, err
		}
		allOutput = allOutput && isOutput
	}
	return allOutput, nil
}

func (s *survey) folder(ctx context.Context, c *checkout, dir string, inOutput bool) (isOutput bool, err error) {
	name, full := path.Join(c.top, dir), filepath.Join(c.dir, dir)
	if gitDir, ok := s.moduleDir(full); ok && c.index[dir].IsSubmodule() {
		return false, s.checkout(ctx, name, gitDir, inOutput)
	}
	if !inOutput && !s.reposOnly && !c.index[dir].IsSubmodule() {
		if inOutput, err = c.isOutputFolder(ctx, dir); err != nil {
			return false, err
		} else if inOutput {
			c.output = dir
		}
	}
	only, output := len(s.only), len(s.output)
	gitDir, isCheckout := gitops.GitDirOf(full)
	isCheckout = isCheckout || s.wasCheckout(name)
	_, tracked := c.index[path.Join(dir, "HEAD")] // such as a test's fixture
	switch {
	case !isCheckout && (tracked || !gitops.IsBare(full)):
		isOutput, err = s.files(ctx, c, dir, inOutput)
	case s.hasWork(ctx, name, gitDir, isCheckout):
	case isCheckout:
		err = s.checkout(ctx, name, gitDir, inOutput)
		isOutput = len(s.only) == only
	default:
		isOutput = true
	}
	if c.folders[dir] || c.index[dir].IsSubmodule() {
		return false, err
	}
	if isOutput = isOutput && inOutput; isOutput {
		s.output = append(s.output[:output], name+"/")
	}
	if len(s.only)-only > maxListed {
		s.only = append(s.only[:only], name+"/")
	}
	return isOutput, err
}

// moduleDir is where the worktree's admin folder keeps the repository of the
// submodule in dir. In the trash, the submodule's own link leads nowhere.
func (s *survey) moduleDir(dir string) (string, bool) {
	rest, ok := linkIntoAdmin(dir, s.w)
	return filepath.Join(s.adminDir, rest), ok && rest != ""
}

// wasCheckout reports whether the move to the trash is all that broke a folder's .git link.
func (s *survey) wasCheckout(name string) bool {
	link, ok := gitops.ReadLink(filepath.Join(s.root, name))
	if !ok {
		return false
	}
	gitDir := gitops.From(filepath.Join(s.w.Path, name), link)
	if rest, inside := strings.CutPrefix(gitDir, s.w.Path); inside {
		gitDir = s.root + rest
	}
	return state.Exists(filepath.Join(gitDir, "HEAD"))
}

// hasWork notes a repository that cloning again would not bring back. In doubt it is one.
func (s *survey) hasWork(ctx context.Context, name, gitDir string, isCheckout bool) bool {
	dir := filepath.Join(s.root, name)
	var changed []string
	var err error
	if isCheckout {
		// Git refuses another user's repository only where it finds that by itself.
		if _, err = gitops.At(dir).Locate(ctx); err == nil {
			changed, _, err = uncommitted(ctx, dir, gitDir)
		}
	} else {
		gitDir = dir
	}
	work := "uncommitted files"
	if err == nil && len(changed) == 0 {
		work, err = gitops.Unpushed(ctx, gitDir, dir)
	}
	switch {
	case err != nil:
		s.repos = append(s.repos, name+" cannot be checked ("+strings.TrimSpace(err.Error())+")")
	case work == "a commit":
		s.repos = append(s.repos, name+" has a commit that is on no remote")
	case work != "":
		s.repos = append(s.repos, name+" has "+work)
	default:
		return false
	}
	s.only = append(s.only, name+"/")
	return true
}

func (s *survey) isOnlyCopy(c *checkout, name string, file fs.DirEntry) bool {
	full := filepath.Join(c.dir, name)
	if _, err := os.Readlink(full); err == nil || !state.HoldsBytes(file.Type()) {
		return false // a link, a socket or a pipe holds nothing
	}
	if entry, tracked := c.index[name]; tracked {
		if !c.suspect[name] {
			return false
		}
		if _, same := proveSpare(c.dir, entry, false); same {
			return false
		}
	} else if c.hooks.Has(c.dir, name) {
		return false
	}
	return !isCopy(full, filepath.Join(cmp.Or(s.w.Checkout, s.w.Origin), c.top, name))
}

func (f *facts) lookAtRepositories(ctx context.Context) error {
	s := survey{w: f.Workspace, root: f.Workspace.Path, adminDir: f.Workspace.AdminDir, reposOnly: true}
	err := s.run(ctx)
	f.repos = s.repos
	return err
}

// hasNewIgnored reports whether a SAFE worktree has build output, or a file with
// no other copy. In doubt it has.
func hasNewIgnored(ctx context.Context, w workspace.Workspace) bool {
	s := survey{w: w, root: w.Path, adminDir: w.AdminDir}
	return s.run(ctx) != nil || len(s.only)+len(s.output) > 0
}

// OnlyCopies names the files of a SAFE worktree that would keep it in the trash.
func OnlyCopies(ctx context.Context, w workspace.Workspace) (string, error) {
	s := survey{w: w, root: w.Path, adminDir: w.AdminDir}
	err := s.run(ctx)
	return some(s.only, 5), err
}
