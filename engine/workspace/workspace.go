// Package workspace makes the place where a session works: it settles the base,
// creates the worktree, brings in the files that Git does not, and keeps an eye
// on what changes there.
package workspace

import (
	"os"
	"path/filepath"
	"strings"

	"multichat/gitops"
)

// Workspace is where a session works and what it started from. Its paths are
// absolute and free of symbolic links.
type Workspace struct {
	Project   string `json:"project"` // the folder that the user named
	Path      string `json:"path"`    // the worktree's root, or the project itself
	Subfolder string `json:"subfolder,omitempty"`

	// Origin is the user's own folder, and Checkout the root of its worktree.
	// They lead past any session's worktree that Project lies in.
	Origin   string `json:"origin"`
	Checkout string `json:"checkout,omitempty"`

	// Worktree is whether MultiChat made Path and FirstBranch, and so may remove them.
	Worktree   bool   `json:"worktree"`
	Repository string `json:"repository,omitempty"` // Git's common folder
	AdminDir   string `json:"adminDir,omitempty"`

	// Branch is the one that the work is on, or was last known to be: see On. FirstBranch is the
	// one that it began on. That has the key by which earlier releases delete a branch.
	Branch      gitops.Branch `json:"workBranch,omitempty"`
	FirstBranch gitops.Branch `json:"branch,omitempty"`

	Base Base `json:"base,omitzero"`

	// CanonicalRef is where the work is meant to end up; empty if that is unknown.
	CanonicalRef       gitops.Ref `json:"canonicalRef,omitempty"`
	CanonicalDefaulted bool       `json:"canonicalDefaulted,omitempty"`
}

// Base is the commit that a workspace started from.
type Base struct {
	Name string     `json:"name"`          // as the user gave it
	Ref  gitops.Ref `json:"ref,omitempty"` // in full, if Name was a ref
	SHA  gitops.SHA `json:"sha"`
}

// Name is the project as people call it.
func (w Workspace) Name() string {
	if w.Origin == "" {
		return ""
	}
	dir := w.Origin
	if filepath.Base(dir) == ".git" {
		dir = filepath.Dir(dir)
	}
	return strings.TrimSuffix(filepath.Base(dir), ".git")
}

// Dir is where a session starts: the project's subfolder, or else the root.
func (w Workspace) Dir() string {
	dir, _ := w.startingFolder()
	return dir
}

// startingFolder is Dir, and why that is not the subfolder.
func (w Workspace) startingFolder() (dir, whyNot string) {
	dir, usable := workingFolder(filepath.Join(w.Path, w.Subfolder))
	switch info, err := os.Stat(dir); {
	case err != nil || !info.IsDir():
		whyNot = "The base has no folder " + w.Subfolder
	case !usable:
		whyNot = "Windows starts no program in a folder with a path as long as " + dir
	default:
		return dir, ""
	}
	dir, _ = workingFolder(w.Path)
	return dir, whyNot
}

// Git is git as the session would run it in the workspace's root.
func (w Workspace) Git() gitops.Git {
	if !w.Worktree {
		return gitops.At(w.Path)
	}
	return gitops.Ours(w.Path)
}

// git works on the worktree's own files, whatever the repository's settings say.
func (w Workspace) git() gitops.Git {
	if !w.Worktree {
		return gitops.At(w.Path)
	}
	return gitops.Within(w.Path)
}

// Protect keeps the user's git worktree prune and remove away, in holder's name.
func (w Workspace) Protect(holder string) error {
	if !w.Worktree {
		return nil
	}
	return gitops.LockWorktree(w.AdminDir, lockReason(holder))
}

// Unprotect undoes Protect.
func (w Workspace) Unprotect(holder string) error {
	if !w.Worktree {
		return nil
	}
	return gitops.UnlockWorktree(w.AdminDir, lockReason(holder))
}

func lockReason(holder string) string { return "in use by MultiChat " + holder }
