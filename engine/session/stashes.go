package session

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"multichat/gitops"
)

// StashLedger is the file, in a session's folder, that lists the stash entries that it has made.
func StashLedger(folder string) string { return filepath.Join(folder, "stashes") }

// OwnsStash reports whether an entry is the session's. made is its ledger. Git makes some by itself, as with --autostash.
func (r Record) OwnsStash(entry gitops.Stash, made []byte) bool {
	return strings.Contains(string(made), string(entry.SHA)) || r.Workspace.Worktree && entry.Branch() == r.Workspace.FirstBranch
}

// A stashCount counts a session's entries, with no Git while the stash stays as it is.
type stashCount struct {
	stamp  gitops.Stamp
	branch gitops.Branch
	count  int
}

func stashSigns(repository string) []string {
	return gitops.RefFiles(repository, "refs/stash", "logs/refs/stash")
}

// of counts those of the branch that the session is on too, though it may not take them: they may be the user's.
func (c *stashCount) of(ctx context.Context, record Record, on gitops.Branch, folder string) int {
	w := record.Workspace
	if !gitops.MayHaveStash(w.Repository) {
		return 0
	}
	now := gitops.StampOf(append(stashSigns(w.Repository), StashLedger(folder))...)
	if on = w.On(on.Ref()).Branch; now == c.stamp && on == c.branch {
		return c.count
	}
	entries, err := w.Git().Call(nil).Stashes(ctx)
	if err != nil {
		return c.count
	}
	made, _ := os.ReadFile(StashLedger(folder))
	*c = stashCount{stamp: now, branch: on}
	for _, entry := range entries {
		if record.OwnsStash(entry, made) || w.Worktree && entry.Branch() == on {
			c.count++
		}
	}
	return c.count
}
