package gitops

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// ReadLink is where a checkout's .git file leads, as it is written there: the
// path may be relative to dir.
func ReadLink(dir string) (string, bool) {
	text, err := os.ReadFile(filepath.Join(dir, ".git"))
	path, ok := strings.CutPrefix(strings.TrimRight(string(text), "\r\n"), "gitdir: ")
	return filepath.FromSlash(path), ok && err == nil
}

// GitDirOf is the folder that Git keeps for the checkout whose root is dir. It runs no git.
func GitDirOf(dir string) (string, bool) {
	gitDir := filepath.Join(dir, ".git")
	if link, ok := ReadLink(dir); ok {
		gitDir = From(dir, link)
	}
	_, err := os.Lstat(filepath.Join(gitDir, "HEAD"))
	return gitDir, err == nil
}

// From is a path that may be relative to dir, in full.
func From(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// IsBare reports whether dir is itself a repository's folder.
func IsBare(dir string) bool {
	head, err := os.Lstat(filepath.Join(dir, "HEAD"))
	objects, objectsErr := os.Stat(filepath.Join(dir, "objects"))
	return err == nil && !head.IsDir() && objectsErr == nil && objects.IsDir()
}

// CommonDirAround is Locate's CommonDir for where no git may run.
func CommonDirAround(dir string) (string, bool) {
	for ; !IsBare(dir); dir = filepath.Dir(dir) {
		if gitDir, ok := GitDirOf(dir); ok {
			return commonOf(gitDir), true
		}
		if dir == filepath.Dir(dir) {
			return "", false
		}
	}
	return dir, true
}

// commonOf is the folder that a checkout's Git folder shares with other worktrees, which may be itself.
func commonOf(gitDir string) string {
	common, _ := os.ReadFile(filepath.Join(gitDir, "commondir")) // only a linked worktree has one
	return From(gitDir, filepath.FromSlash(strings.TrimSpace(string(common))))
}

// PointSubmodule tells a submodule's repository where its files are.
func PointSubmodule(ctx context.Context, gitDir, files string) error {
	_, err := Bare(gitDir).run(ctx, "config", "--file", filepath.Join(gitDir, "config"), "core.worktree", filepath.ToSlash(files))
	return err
}

// In reports whether the repository at commonDir has the refs, loose or packed. It runs no git.
func (r Rescue) In(commonDir string) bool {
	_, err := os.Lstat(filepath.Join(commonDir, r.Prefix(), "branch"))
	packed, _ := os.ReadFile(filepath.Join(commonDir, "packed-refs"))
	return err == nil || strings.Contains(string(packed), r.Prefix())
}
