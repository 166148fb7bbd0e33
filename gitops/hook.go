package gitops

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// WatchesReset reports whether a hook would notice Populate being left out.
func WatchesReset(hooksDir string) bool {
	return hasHook(hooksDir, "post-index-change", "reference-transaction")
}

func hasHook(hooksDir string, names ...string) bool {
	entries, _ := os.ReadDir(hooksDir)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return slices.Contains(names, strings.TrimSuffix(entry.Name(), ".exe"))
	})
}

// runHook is an alias, which Git runs in its own sh on every system. It drops
// what git hook run would hand on: with GIT_DIR set, a hook's git -C OTHER
// would write this worktree's files into that other checkout. It is given the
// hook's file, and then the command that runs it.
const runHook = `!run() { unset GIT_DIR GIT_WORK_TREE GIT_PREFIX; test -x "$1" || exit 0; shift; exec "$@"; }; run`

// AnnounceCheckout runs the project's post-checkout hooks in a new worktree, as
// git worktree add does.
func (g Git) AnnounceCheckout(ctx context.Context, start SHA, hooksDir string) error {
	const name = "post-checkout"
	args := []string{strings.Repeat("0", len(start)), string(start), "1"}
	g.settings = []string{longPaths, trusting(g.dir)} // what a hook runs is the user's own affair
	// A newer Git also takes hooks from its settings. Nothing can lie in a folder below a file.
	_, err := g.with("core.hooksPath="+filepath.Join(g.dir, ".git", "none")).
		run(ctx, append([]string{"hook", "run", "--ignore-missing", name, "--"}, args...)...)
	if err == nil && hasHook(hooksDir, name) {
		hook := filepath.ToSlash(filepath.Join(hooksDir, name))
		_, err = g.with("alias."+name+"="+runHook).run(ctx, slices.Concat([]string{name, hook}, interpreter(hook), []string{hook}, args)...)
	}
	return err
}

// HooksPath is core.hooksPath, which may be relative to the root of whichever worktree Git works in.
func (g Git) HooksPath(ctx context.Context) (string, error) {
	path, err := g.run(ctx, "config", "--type=path", "--get", "core.hooksPath")
	if exitedWith(err, 1) {
		return "", nil
	}
	return filepath.FromSlash(path), err
}

// Untracked lists the files at a path that are not in the index, ignored or not.
func (g Git) Untracked(ctx context.Context, path string) ([]string, error) {
	out, err := g.run(ctx, "ls-files", "-z", "--others", "--", ":(literal)"+filepath.ToSlash(path))
	return splitNUL(out), err
}

const hookSettings = "multichat-hooks"

// RedirectHooks gives a session's Git another core.hooksPath than the repository's, in this worktree alone.
func RedirectHooks(adminDir, path string) error {
	return writeWhole(filepath.Join(adminDir, hookSettings), []byte(configEntry("core.hooksPath\n"+filepath.ToSlash(path))))
}

// RedirectSubmoduleHooks does so for any Git, in the settings that a submodule has to itself.
func RedirectSubmoduleHooks(ctx context.Context, gitDir, path string) error {
	_, err := Bare(gitDir).run(ctx, "config", "--file", filepath.Join(gitDir, "config"), "--replace-all", "core.hooksPath", filepath.ToSlash(path))
	return err
}

// HasHooks reports whether a folder holds more than Git's samples.
func HasHooks(hooksDir string) bool {
	entries, _ := os.ReadDir(hooksDir)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return !strings.HasSuffix(entry.Name(), ".sample") })
}
