package gitops

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Stash is one entry of the stash, which all of a repository's worktrees share.
type Stash struct {
	SHA     SHA
	Subject string // as Git wrote it: "WIP on BRANCH: …" or "On BRANCH: …"
}

// Branch is the branch that the entry was made on.
func (s Stash) Branch() Branch {
	on, _, _ := strings.Cut(s.Subject, ": ")
	return Branch(strings.TrimPrefix(strings.TrimPrefix(on, "WIP on "), "On "))
}

// A Call is someone else's call of git, whose options say which repository it means.
type Call struct {
	git     Git
	options []string
}

// Call looks at things as a git that was given these options before its command would.
func (g Git) Call(options []string) Call { return Call{g, options} }

func (c Call) run(ctx context.Context, args ...string) (string, error) {
	return c.git.run(ctx, slices.Concat(c.options, args)...)
}

// CommonDir identifies the call's repository.
func (c Call) CommonDir(ctx context.Context) (string, error) {
	dir, err := c.run(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir")
	return filepath.Clean(dir), err
}

// Alias is what a command stands for, or "".
func (c Call) Alias(ctx context.Context, command string) string {
	alias, _ := c.run(ctx, "config", "--get", "alias."+command) // a name that is no key has none
	return alias
}

// Commit is the commit that a revision names, or "".
func (c Call) Commit(ctx context.Context, revision string) SHA {
	sha, _ := c.run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision)
	return SHA(sha)
}

// Stashes lists the entries, stash@{0} first.
func (c Call) Stashes(ctx context.Context) ([]Stash, error) {
	out, err := c.run(ctx, "rev-list", "--walk-reflogs", "--ignore-missing", "--no-commit-header", "--format=%H %s", "refs/stash", "--")
	var stashes []Stash
	for line := range strings.Lines(out) {
		sha, subject, _ := strings.Cut(strings.TrimSpace(line), " ")
		stashes = append(stashes, Stash{SHA(sha), subject})
	}
	return stashes, err
}

// MayHaveStash is false only if the repository has no entry. It starts no process.
func MayHaveStash(commonDir string) bool {
	return slices.ContainsFunc([]string{"logs/refs/stash", "reftable"}, func(name string) bool {
		_, err := os.Stat(filepath.Join(commonDir, name))
		return err == nil
	})
}
