package gitops

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// ReadHead is the branch that a worktree is on, from its files alone. A reftable
// repository has that in no plain file: then tables is set, which changes whenever HEAD does.
func ReadHead(adminDir string) (ref Ref, tables string) {
	text, _ := os.ReadFile(filepath.Join(adminDir, "HEAD"))
	name, isRef := strings.CutPrefix(strings.TrimSpace(string(text)), "ref: ")
	switch {
	case !isRef:
		return "", ""
	case name == branchPrefix+".invalid":
		list, _ := os.ReadFile(filepath.Join(adminDir, "reftable", "tables.list"))
		return "", string(list)
	}
	return Ref(name), ""
}

// Rebasing is the branch that a worktree will be back on when its rebase ends; empty if there is none.
func Rebasing(adminDir string) Ref {
	for _, file := range RebaseFiles(adminDir) {
		if text, err := os.ReadFile(file); err == nil {
			return Ref(strings.TrimSpace(string(text)))
		}
	}
	return ""
}

// BranchesAt lists the local branches whose tip is the commit.
func (g Git) BranchesAt(ctx context.Context, commit SHA) (branches []Branch, err error) {
	out, err := g.run(ctx, "for-each-ref", "--format=%(refname:lstrip=2)", "--points-at", string(commit), "refs/heads")
	for name := range strings.FieldsSeq(out) {
		branches = append(branches, Branch(name))
	}
	return branches, err
}

// LivesOn reports whether head has a commit, or a worktree amended or rebased one that had it.
func (g Git) LivesOn(ctx context.Context, adminDir string, commit, head SHA) (bool, error) {
	names := []string{string(head)}
	for _, sha := range readReflog(adminDir).rewritten {
		names = append(names, string(sha))
	}
	kinds, err := g.Kinds(ctx, names) // git gc may have taken some
	if err != nil {
		return false, err
	}
	var heirs []SHA
	for sha := range kinds {
		heirs = append(heirs, sha)
	}
	left, err := g.asStored().tips(ctx, []SHA{commit}, heirs...)
	return err == nil && len(left) == 0, err
}
