package gitops

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

// Why a folder has no repository to work with.
var (
	ErrNoRepository = errors.New("not a Git repository")
	ErrNoGit        = errors.New("git is not on the PATH")
)

// Location is where a folder lies in its repository. Its paths are absolute.
type Location struct {
	CommonDir string // shared by all worktrees; it identifies the repository
	AdminDir  string // this worktree's HEAD and index
	HooksDir  string
	Top       string // the worktree's root; empty in a bare repository
	Prefix    string // the folder, relative to Top
}

// Locate finds the repository that the folder belongs to.
func (g Git) Locate(ctx context.Context) (Location, error) {
	// Git fails to make the hooks' path absolute in a worktree, if core.hooksPath is .git/hooks.
	out, err := g.WithEnv("LC_ALL=C").run(ctx, "rev-parse", "--is-inside-work-tree", "--git-path", "hooks",
		"--path-format=absolute", "--git-common-dir", "--git-dir", "--show-prefix")
	failure, failed := errors.AsType[*Error](err)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return Location{}, ErrNoGit
	case failed && strings.Contains(failure.Message, "not a git repository (or any"):
		return Location{}, ErrNoRepository
	case err != nil:
		return Location{}, err
	}
	lines := append(strings.Split(out, "\n"), "")
	if len(lines) < 5 || !filepath.IsAbs(lines[2]) {
		return Location{}, fmt.Errorf("git rev-parse gave an answer that Git 2.38 or later would not: %q", out)
	}
	location := Location{HooksDir: From(g.dir, lines[1]), CommonDir: filepath.Clean(lines[2]), AdminDir: filepath.Clean(lines[3])}
	if lines[0] == "true" {
		location.Prefix = filepath.Clean(lines[4])
		location.Top, err = g.Top(ctx)
		return location, err
	}
	return location, nil
}

// Folders lists the tracked folders of HEAD, relative to the worktree's root.
func (g Git) Folders(ctx context.Context) ([]string, error) {
	out, err := g.run(ctx, "ls-tree", "-r", "-d", "-z", "--name-only", "--full-tree", "HEAD")
	return splitNUL(out), err
}

func splitNUL(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
