package gitops

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Register adds a locked worktree on a new branch, or on none, with no files yet. Git reads
// every other worktree's entry while it does so and fails on a half-written one,
// so callers take turns; the slow part, Populate, can run side by side.
func (g Git) Register(ctx context.Context, path string, branch Branch, start SHA, lockReason string) error {
	// The first relative link rewrites the repository's config, and shuts older Gits out.
	if !g.Enabled(ctx, "extensions.relativeWorktrees") {
		g = g.with("worktree.useRelativePaths=false")
	}
	head := []string{"--no-track", "-b", string(branch)}
	if branch == "" {
		head = []string{"--detach"}
	}
	_, err := g.with(trusting(path)).run(ctx, slices.Concat(
		[]string{"worktree", "add", "--quiet", "--no-checkout", "--lock", "--reason", lockReason}, head, []string{"--", path, string(start)})...)
	return err
}

// Populate writes a registered worktree's files, as git worktree add does.
func (g Git) Populate(ctx context.Context) error {
	_, err := g.run(ctx, "-c", "checkout.workers=8", "reset", "--quiet", "--hard", "--no-recurse-submodules")
	return err
}

// FillGaps writes the files that the index has and the worktree lacks, and names them.
func (g Git) FillGaps(ctx context.Context) ([]string, error) {
	out, err := g.run(ctx, "ls-files", "-z", "--deleted")
	if err == nil && out != "" {
		// With no --force it overwrites nothing, and fails on what is in the way.
		_, err = g.withInput(out).run(ctx, "checkout-index", "--index", "-z", "--stdin")
	}
	return splitNUL(out), err
}

// LockWorktree keeps git worktree prune, move and remove away from a worktree.
// It writes the file that git worktree lock would, without reading every other
// worktree's entry. A lock that is already there stays as it is.
func LockWorktree(adminDir, reason string) error {
	path := filepath.Join(adminDir, "locked")
	if _, err := os.Lstat(path); err == nil {
		return nil
	}
	// Whole or not at all: a lock with its reason cut off would pass for the user's.
	return writeWhole(path, []byte(reason+"\n"))
}

// UnlockWorktree lifts the lock with that reason, and leaves a user's own alone.
func UnlockWorktree(adminDir, reason string) error {
	path := filepath.Join(adminDir, "locked")
	if text, _ := os.ReadFile(path); strings.TrimSpace(string(text)) != reason {
		return nil
	}
	return os.Remove(path)
}

// Unregister takes back a Register that may have been cut short at any point.
// The branch goes only if it is still where it started.
func (g Git) Unregister(ctx context.Context, commonDir, adminDir string, branch Branch, start SHA) error {
	if err := os.RemoveAll(adminDir); err != nil || branch == "" {
		return err
	}
	_ = os.Remove(filepath.Join(commonDir, filepath.FromSlash(string(branch.Ref()))+".lock"))
	// A lock that a killed git left may bar this for good. The branch holds no work, so it can stay.
	_ = g.DeleteBranch(ctx, branch, start)
	return nil
}
