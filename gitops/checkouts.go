package gitops

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Checkout is one worktree of a repository.
type Checkout struct {
	Path string
	Ref  Ref // empty on a detached HEAD
}

// Checkouts lists the repository's worktrees. Like Register, it must take its turn.
func (g Git) Checkouts(ctx context.Context) ([]Checkout, error) {
	out, err := g.run(ctx, "worktree", "list", "--porcelain", "-z")
	var all []Checkout
	for _, line := range splitNUL(out) {
		switch name, value, _ := strings.Cut(line, " "); name {
		case "worktree":
			all = append(all, Checkout{Path: filepath.Clean(value)})
		case "branch":
			all[len(all)-1].Ref = Ref(value)
		}
	}
	return all, err
}

// AdminDirs lists the admin folders of the repository's linked worktrees.
func AdminDirs(commonDir string) ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(commonDir, "worktrees"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var dirs []string
	for _, entry := range entries {
		dirs = append(dirs, filepath.Join(commonDir, "worktrees", entry.Name()))
	}
	return dirs, err
}

// RegisteredPath is where an admin folder says that its worktree is.
func RegisteredPath(adminDir string) (string, error) {
	text, err := os.ReadFile(filepath.Join(adminDir, "gitdir"))
	path := filepath.FromSlash(strings.TrimRight(string(text), "\r\n"))
	if !filepath.IsAbs(path) {
		path = filepath.Join(adminDir, path)
	}
	return filepath.Dir(path), err
}

// LockReason is why a worktree is locked, if it is. In doubt it is.
func LockReason(adminDir string) (reason string, locked bool) {
	text, err := os.ReadFile(filepath.Join(adminDir, "locked"))
	return strings.TrimSpace(string(text)), !errors.Is(err, fs.ErrNotExist)
}

// Head is the branch that is checked out; empty on a detached HEAD.
func (g Git) Head(ctx context.Context) (Ref, error) {
	out, err := g.run(ctx, "symbolic-ref", "--quiet", "HEAD")
	if exitedWith(err, 1) {
		return "", nil
	}
	return Ref(out), err
}

// Operation names the command that has stopped halfway in a worktree, if one has.
func (g Git) Operation(ctx context.Context, adminDir string) (string, error) {
	for _, sign := range [][2]string{
		{"rebase-merge", "rebase"}, {"rebase-apply/applying", "am"}, {"rebase-apply", "rebase"}, {"MERGE_HEAD", "merge"}, {"BISECT_LOG", "bisect"},
		{"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"}, {"sequencer", "cherry-pick"},
	} {
		if _, err := os.Lstat(filepath.Join(adminDir, sign[0])); err == nil {
			return sign[1], nil
		}
	}
	if _, err := os.Stat(filepath.Join(adminDir, "reftable")); err == nil { // there these two are no files
		for _, sign := range [][2]string{{"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"}} {
			if _, err := g.Commit(ctx, sign[0]); !errors.Is(err, ErrUnknownRevision) {
				return sign[1], err
			}
		}
	}
	return "", nil
}

// RebaseFiles are where a rebase notes the branch that it will move when it ends.
func RebaseFiles(adminDir string) []string {
	return []string{filepath.Join(adminDir, "rebase-merge", "head-name"), filepath.Join(adminDir, "rebase-apply", "head-name")}
}

// IsRebasing reports whether any worktree is in the middle of rebasing the branch.
func IsRebasing(commonDir string, branch Branch) (bool, error) {
	dirs, err := AdminDirs(commonDir)
	for _, dir := range append(dirs, commonDir) {
		for _, file := range RebaseFiles(dir) {
			if text, _ := os.ReadFile(file); Ref(strings.TrimSpace(string(text))) == branch.Ref() {
				return true, nil
			}
		}
	}
	return false, err
}

// Exact is the commit that a full ref name holds. Unlike Commit, it never takes
// a tag called refs/heads/main for the branch.
func (g Git) Exact(ctx context.Context, ref Ref) (SHA, error) {
	sha, err := g.refField(ctx, ref, "%(objectname)")
	if _, local := ref.Branch(); err != nil || local && sha != "" {
		return SHA(sha), err
	}
	if sha == "" {
		return "", ErrUnknownRevision
	}
	return g.Commit(ctx, sha)
}

// Upstream is the remote-tracking ref that a branch follows; empty if none.
func (g Git) Upstream(ctx context.Context, ref Ref) (Ref, error) {
	upstream, err := g.refField(ctx, ref, "%(upstream)")
	return Ref(upstream), err
}

func (g Git) refField(ctx context.Context, ref Ref, field string) (string, error) {
	out, err := g.run(ctx, "for-each-ref", "--format=%(refname) "+field, string(ref))
	for line := range strings.SplitSeq(out, "\n") {
		if value, ok := strings.CutPrefix(line, string(ref)+" "); ok {
			return value, err
		}
	}
	return "", err
}

// MoveBranch moves a branch only if it is still at from. An empty from creates it.
func (g Git) MoveBranch(ctx context.Context, branch Branch, from, to SHA, why string) error {
	_, err := g.run(ctx, "update-ref", "--no-deref", "-m", why, string(branch.Ref()), string(to), string(from))
	return err
}

// CanCreate tries the creation of a branch without making it. A name may be
// barred by another, as a/b is by a, or by a lock that was left behind.
func (g Git) CanCreate(ctx context.Context, branch Branch, at SHA) bool {
	_, err := g.withInput("start\ncreate "+string(branch.Ref())+" "+string(at)+"\nprepare\nabort\n").run(ctx, "update-ref", "--stdin")
	return err == nil
}

// PointHead sets HEAD to the branch, or with none detaches it at the commit. No file changes.
func (g Git) PointHead(ctx context.Context, ref Ref, at SHA) error {
	args := []string{"symbolic-ref", "HEAD", string(ref)}
	if ref == "" {
		args = []string{"update-ref", "--no-deref", "HEAD", string(at)}
	}
	_, err := g.run(ctx, args...)
	return err
}

// ForgetBranch drops the settings of a branch that no longer exists.
func (g Git) ForgetBranch(ctx context.Context, branch Branch) {
	section := "branch." + string(branch)
	// Most have none, and Git would write the user's file anew all the same.
	if keys, _ := g.run(ctx, "config", "--local", "--list", "--name-only"); !strings.Contains("\n"+keys, "\n"+section+".") {
		return
	}
	if _, err := g.Exact(ctx, branch.Ref()); errors.Is(err, ErrUnknownRevision) {
		_, _ = g.run(ctx, "config", "--local", "--remove-section", section)
	}
}
