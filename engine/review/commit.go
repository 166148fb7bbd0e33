package review

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/review/advance"
	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/gitops"
	"multichat/locks"
)

// CommitRequest says how to commit a session's work.
type CommitRequest struct {
	Message string     // with none, one is made from the task
	Seen    gitops.SHA // if set, the Tree of the Pending that the user was shown. Other files are refused
}

// Committed is the outcome of a commit.
type Committed struct {
	Session session.ID    `json:"session"`
	Branch  gitops.Branch `json:"branch"`
	Commit  gitops.SHA    `json:"commit"`  // the tip of Branch
	Changed bool          `json:"changed"` // false if there was nothing to commit
	Merge   bool          `json:"merge"`   // it concluded a merge
	Files   []ChangedFile `json:"files"`
	LeftOut []LeftOut     `json:"leftOut"`
}

func (c Committed) String() string {
	text := fmt.Sprintf("Committed %s to %s as %s.", plain.Count(len(c.Files), "file"), c.Branch, c.Commit.Short())
	if c.Merge {
		text = fmt.Sprintf("Concluded the merge on %s as %s.", c.Branch, c.Commit.Short())
	} else if !c.Changed {
		text = fmt.Sprintf("Nothing to commit on %s.", c.Branch)
	}
	if len(c.LeftOut) == 0 {
		return text
	}
	var lines []string
	for _, left := range c.LeftOut {
		lines = append(lines, left.String())
	}
	return text + "\nLeft uncommitted:" + plain.Listed(lines)
}

// Commit runs git commit on all of a session's work, in the session's environment. Git works
// on a copy of the index, which takes the index's place only once the commit is made.
func (r *Reviewer) Commit(ctx context.Context, id session.ID, request CommitRequest) (Committed, error) {
	release, err := r.commitTurn(ctx, id)
	if err != nil {
		return Committed{}, err
	}
	defer release()
	t, err := r.openWorktree(ctx, id, "commit")
	if err != nil {
		return Committed{}, err
	}
	d, err := t.draft(ctx, request.Seen)
	if err != nil {
		return Committed{}, err
	}
	defer d.Close()
	return t.commit(ctx, d, request.Message)
}

// commitTurn is the sole right to commit or sync a session.
func (r *Reviewer) commitTurn(ctx context.Context, id session.ID) (locks.Release, error) {
	release, err := locks.Take(ctx, filepath.Join(r.sessions.Folder(id), "commit.lock"))
	if err != nil {
		return nil, err
	}
	_ = advance.Mend(ctx, r.home) // a dashboard may outlive a sync that was killed halfway; every command warns of a failure
	if record, err := r.sessions.Read(id); err == nil && record.Workspace.AdminDir != "" {
		if err := settleKilledCommit(ctx, record); err != nil {
			release()
			return nil, err
		}
	}
	return release, nil
}

func (t worktree) commit(ctx context.Context, d draft, message string) (Committed, error) {
	result := Committed{Session: t.ID, Branch: t.Workspace.Branch, Commit: t.head, Merge: t.merging.Head != "", Files: filesOf(d.changes)}
	if err := cmp.Or(t.refuseUnresolved(ctx, d), t.refuseClear(ctx, d)); err != nil {
		return Committed{}, err
	}
	if len(d.changes) > 0 || result.Merge {
		if strings.TrimSpace(message) == "" {
			message = t.proposal(result.Files)
		}
		var err error
		if result.Commit, err = t.runCommit(ctx, d, message); err != nil {
			return Committed{}, err
		}
		result.Changed, ctx = true, context.WithoutCancel(ctx)
	}
	// Also with nothing to commit: what is staged and then undone in the file would keep the session dirty.
	if err := adopt(t.Record, d.Scratch); err != nil {
		return result, fault.Failed("INDEX_STALE", "%s is at %s with all of its work, but its index could not follow: %w", result.Branch, result.Commit.Short(), err).
			Next("Mend that, then commit again. That only brings the index up to date.")
	}
	made, err := t.git.TreeChanges(ctx, t.head, result.Commit) // a hook may have added to it
	if result.Files = filesOf(made); err != nil {
		return result, err
	}
	if t.index, err = t.git.Index(ctx); err != nil {
		return result, err
	}
	result.LeftOut, err = t.leftOut(ctx, d.choice, func(string) bool { return false })
	return result, err
}

// runCommit gives the new tip.
func (t worktree) runCommit(ctx context.Context, d draft, message string) (gitops.SHA, error) {
	if err := t.needIdentity(ctx); err != nil {
		return "", err
	}
	group, marked := proc.Marked(rand.Text()), d.Scratch
	marked.Git = d.WithEnv(group.Mark)
	if err := state.Publish(attemptFile(t.Record), attempt{group, sumOf(t.index)}); err != nil {
		return "", err
	}
	failure := marked.CommitDraft(ctx, message)
	if ctx.Err() != nil {
		_ = proc.Stop(group.Members, time.Second) // Git does not stop its hooks, and there is no more to do about one that stays
	}
	after := context.WithoutCancel(ctx)
	tip, err := t.git.Commit(after, "HEAD")
	if failure == nil {
		return tip, err
	}
	if err == nil && tip != t.head { // it may have been stopped in the post-commit hook
		tree, _ := t.git.Tree(after, tip)
		if staged, err := d.WriteTree(after); err == nil && staged == tree {
			return tip, nil
		}
	}
	refusal, ok := errors.AsType[*gitops.Error](failure)
	if !ok {
		return "", failure
	}
	hint := "Nothing was committed. Mend that, then commit again."
	if rewritten := t.changedSince(ctx, d); len(rewritten) > 0 {
		hint = "Nothing was committed. These files changed meanwhile, as when a hook formats them. Look at them, then commit again:" + plain.Listed(rewritten)
	}
	return "", fault.Failed("COMMIT_FAILED", "git commit failed in %s:\n%s", t.Facts().Name(), endOfOutput(refusal.Message)).Next("%s", hint)
}

func (t worktree) needIdentity(ctx context.Context) error {
	if known, err := t.git.HasIdentity(ctx); known || err != nil {
		return err
	}
	return fault.Refused("NO_IDENTITY", "Git does not know your name and email address").
		Next("Nothing was changed. Set them with git config --global user.name NAME and git config --global user.email ADDRESS.")
}

// endOfOutput is as much of a hook's output as an error can carry.
func endOfOutput(output string) string {
	const most = 200
	lines := strings.Split(plain.Output(output), "\n")
	if cut := len(lines) - most; cut > 0 {
		lines = append([]string{fmt.Sprintf("(%s left out)", plain.Count(cut, "earlier line"))}, lines[cut:]...)
	}
	for i, line := range lines {
		lines[i] = plain.Clip(line, 1000)
	}
	return strings.Join(lines, "\n")
}

// changedSince names the files that are no longer as a draft found them. It only serves a hint.
func (t worktree) changedSince(ctx context.Context, d draft) []string {
	now, err := t.snapshot(ctx)
	if err != nil {
		return nil
	}
	defer now.Close()
	paths, _ := now.Differing(ctx, d.found, now.Tree)
	return t.withoutHidden(paths)
}

func (t worktree) withoutHidden(paths []string) []string {
	index := gitops.ByPath(t.index)
	return slices.DeleteFunc(paths, func(path string) bool { return index[path].IsHidden() })
}
