package gitops

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// Anchor makes any git that is run in the linked worktree at top work on the
// files there, and reports whether that took settings of the worktree's own.
//
// Git reads core.worktree and core.bare from two files only, and follows no
// include for them: the repository's config, then the worktree's config.worktree.
// Under extensions.worktreeConfig the first applies to every worktree, so there
// git reset --hard would reset the user's own checkout. The second is written
// even without the extension, which may be turned on at any time.
func Anchor(ctx context.Context, commonDir, adminDir, top string) (needed bool, err error) {
	git, ownFile := Bare(commonDir), filepath.Join(adminDir, "config.worktree")
	shared, err := git.placement(ctx, filepath.Join(commonDir, "config"))
	if err != nil {
		return false, err
	}
	own, err := git.placement(ctx, ownFile)
	if err != nil {
		return false, err
	}
	set := func(key, value string) {
		if err == nil {
			_, err = git.run(ctx, "config", "--file", ownFile, "--replace-all", key, value)
		}
	}
	moved, bare := shared.workTree != "" || own.workTree != "", !isFalse(shared.bare) || !isFalse(own.bare)
	if top = filepath.ToSlash(top); moved && own.workTree != top {
		set("core.worktree", top)
	}
	if bare && own.bare != "false" {
		set("core.bare", "false")
	}
	return moved || bare, err
}

// A placement is what one settings file says of where the files are.
type placement struct{ workTree, bare string }

func (g Git) placement(ctx context.Context, file string) (p placement, err error) {
	if _, err := os.Stat(file); os.IsNotExist(err) {
		return p, nil
	}
	out, err := g.run(ctx, "config", "--file", file, "--list", "-z")
	for _, setting := range splitNUL(out) {
		switch key, value, hasValue := strings.Cut(setting, "\n"); {
		case key == "core.worktree":
			p.workTree = value
		case key == "core.bare" && !hasValue:
			p.bare = "true"
		case key == "core.bare":
			p.bare = value
		}
	}
	return p, err
}

// isFalse knows only the usual spelling: for another, a needless setting does no harm.
func isFalse(value string) bool { return value == "" || value == "false" }

// Top is the root of the files that Git works on from this folder, which need not lie among them.
func (g Git) Top(ctx context.Context) (string, error) {
	top, err := g.run(ctx, "rev-parse", "--show-toplevel")
	return filepath.Clean(top), err
}
