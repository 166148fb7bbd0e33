package gitops

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// IsHidden reports whether Git has been told not to look at the file.
func (e IndexEntry) IsHidden() bool { return e.assumed || e.skipped }

// AddAll puts the files as they are into a draft, as git add --all does, and gives its tree.
func (s Scratch) AddAll(ctx context.Context, withheld Withheld) (SHA, error) {
	if err := s.addAll(ctx, withheld); err != nil {
		return "", err
	}
	return s.WriteTree(ctx)
}

// WriteTree is a draft as a tree.
func (s Scratch) WriteTree(ctx context.Context) (SHA, error) {
	tree, err := s.edit(ctx, "", "write-tree", "--missing-ok")
	return SHA(tree), err
}

// TreeChanges gives the paths in which two trees differ.
func (g Git) TreeChanges(ctx context.Context, from, to SHA) (map[string]Change, error) {
	out, err := g.run(ctx, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", string(from), string(to), "--")
	return parseChanges("heading\x00" + out)[0], err
}

// HasIdentity reports whether Git knows whose name to put on a commit.
func (g Git) HasIdentity(ctx context.Context) (bool, error) {
	for _, role := range []string{"GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"} {
		if _, err := g.run(ctx, "var", role); exitedWith(err, 128) {
			return false, nil
		} else if err != nil {
			return false, err
		}
	}
	return true, nil
}

// CommitDraft runs git commit on a draft, with the user's hooks and signing. A line that begins with # stays in the message.
func (s Scratch) CommitDraft(ctx context.Context, message string) error {
	s.mayAsk = s.Enabled(ctx, "commit.gpgSign")
	_, err := s.withInput(message).run(ctx, "commit", "--quiet", "--cleanup=whitespace", "--file=-")
	return err
}

// Merging is a merge that has stopped before its commit.
type Merging struct {
	Head    SHA // what is being merged in; empty if nothing is
	Subject string
}

// MergingIn reads the merge that is under way in a worktree.
func MergingIn(adminDir string) (m Merging) {
	heads, _ := os.ReadFile(filepath.Join(adminDir, "MERGE_HEAD")) // a file with every kind of ref store
	first, _, _ := strings.Cut(string(heads), "\n")
	if head, ok := ParseSHA(strings.TrimSpace(first)); ok {
		message, _ := os.ReadFile(filepath.Join(adminDir, "MERGE_MSG"))
		subject, _, _ := strings.Cut(string(message), "\n")
		m = Merging{head, strings.TrimSpace(subject)}
	}
	return m
}

// AutoMerge is the files as the last merge left them, conflicts and all; empty if Git has not noted that.
func (g Git) AutoMerge(ctx context.Context) SHA {
	tree, _ := g.run(ctx, "rev-parse", "--verify", "--quiet", "AUTO_MERGE^{tree}")
	return SHA(tree)
}

// CheckedOut is a blob as a checkout would write it at path.
func (g Git) CheckedOut(ctx context.Context, blob SHA, path string) (string, error) {
	return g.run(ctx, "cat-file", "--filters", "--path="+path, string(blob))
}
