package review

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/review/advance"
	"multichat/engine/session"
	"multichat/engine/workspace"
	"multichat/gitops"
)

// work is a session whose work is all committed.
type work struct {
	session.Record
	head gitops.SHA
}

// Merged is the outcome of a merge.
type Merged struct {
	Session session.ID    `json:"session"`
	Branch  gitops.Branch `json:"branch"`
	Into    gitops.Branch `json:"into"`
	Commit  gitops.SHA    `json:"commit"`           // the tip of Into
	Changed bool          `json:"changed"`          // false if Into had all of the work already
	Revert  gitops.SHA    `json:"revert,omitempty"` // a revert of the work, which this merge overrode
	Notes   []string      `json:"notes,omitempty"`  // what is left to do about submodules

	title string
}

func (m Merged) String() string { return strings.Join(append([]string{m.outcome()}, m.Notes...), "\n") }

func (m Merged) outcome() string {
	work := fmt.Sprintf("\"%s\" (%s)", plain.Clip(m.title, 70), m.Branch)
	switch {
	case !m.Changed:
		return fmt.Sprintf("Nothing to merge: %s has already taken in all of %s.", m.Into, work)
	case m.Revert != "":
		return fmt.Sprintf("Merged %s into %s as %s, and applied again what %s had reverted. Nothing was pushed.", work, m.Into, m.Commit.Short(), m.Revert.Short())
	}
	return fmt.Sprintf("Merged %s into %s as %s. Nothing was pushed.", work, m.Into, m.Commit.Short())
}

// Merge puts a session's commits into its local canonical branch, in two steps: it makes
// a commit, which changes nothing, and then moves the branch and its checkout, all or nothing.
func (r *Reviewer) Merge(ctx context.Context, id session.ID, squash bool) (result Merged, err error) {
	err = r.worktrees.WithCommitted(ctx, id, "merge", func(record session.Record, head gitops.SHA) error {
		m, err := r.Begin(ctx, record)
		if err != nil {
			return err
		}
		defer m.End()
		c, err := m.Candidate(ctx, Offer{Record: record, Head: head, Squash: squash}, m.Tip)
		if err == nil && c.Changed {
			err = m.Advance(ctx, "multichat merge", c)
		}
		if err != nil {
			return err
		}
		result = Merged{
			Session: id, Branch: record.Workspace.Branch, Into: m.Into, Commit: c.Commit, Changed: c.Changed, Revert: c.Revert,
			Notes: m.KeepPins(ctx, c), title: record.Facts().Title(),
		}
		return nil
	})
	if result.Changed {
		r.Taken(ctx, id)
	}
	return result, err
}

// A Merging is the turn to merge into one branch: two at once would each build on the old tip.
type Merging struct {
	Into gitops.Branch
	Tip  gitops.SHA // as it was when the turn began
	// HookLater leaves the post-merge hook to the caller.
	HookLater bool

	reviewer  *Reviewer
	turn      *advance.Turn
	workspace workspace.Workspace
	checkout  advance.Checkout
	unusable  error // which does not matter if there is nothing to merge
}

// Begin waits for the turn at a session's local canonical branch. The caller ends it.
func (r *Reviewer) Begin(ctx context.Context, record session.Record) (*Merging, error) {
	turn, err := advance.Take(ctx, r.home, record.Workspace.Repository)
	if err != nil {
		return nil, err
	}
	m := &Merging{reviewer: r, turn: turn, workspace: record.Workspace}
	if m.Into, m.Tip, err = Target(ctx, record); err != nil {
		m.End()
		return nil, err
	}
	m.checkout, m.unusable = r.checkoutOf(ctx, m.workspace, m.Into)
	return m, nil
}

// End gives the turn back.
func (m *Merging) End() { m.turn.Release() }

// Checkout is where the branch is checked out, if anywhere.
func (m *Merging) Checkout() string { return m.checkout.Top }

// Target is the branch that a session's work goes into, and its tip.
func Target(ctx context.Context, record session.Record) (gitops.Branch, gitops.SHA, error) {
	return work{Record: record}.localCanonical(ctx)
}

func (m *Merging) move(to gitops.SHA) advance.Move {
	return advance.Move{Branch: m.Into, From: m.Tip, To: to, Checkout: m.checkout, HooksIn: m.workspace.Path, HookLater: m.HookLater}
}

// Rehearse fails as Advance would because of the user's files, and changes nothing.
func (m *Merging) Rehearse(ctx context.Context, c Candidate) error {
	return m.worded(m.turn.Rehearse(ctx, m.move(c.Commit)))
}

// Advance moves the branch and its checkout to the last of these candidates, which grow from its tip. why begins the reflog's entry.
func (m *Merging) Advance(ctx context.Context, why string, candidates ...Candidate) error {
	if m.unusable != nil {
		return m.unusable
	}
	move := m.move(candidates[len(candidates)-1].Commit)
	for _, c := range candidates {
		why += " " + string(c.Record.Workspace.Branch)
	}
	move.Why = why
	return m.worded(m.turn.Advance(ctx, move))
}

func (m *Merging) worded(err error) error {
	if files, ok := errors.AsType[advance.InTheWay](err); ok {
		return fault.Refused("LOCAL_FILES_IN_THE_WAY", "the merge would overwrite files of yours in %s:%s", m.checkout.Top, plain.Listed(files)).
			Next("Nothing was changed. Commit or move them, then try again.")
	}
	return err
}

// KeepPins is for a candidate that the branch has. It says what is left to do about submodules, also
// after a merge with Git, which brings no submodule's commits.
func (m *Merging) KeepPins(ctx context.Context, c Candidate) []string {
	return c.work().keepPins(context.WithoutCancel(ctx), c.pins, m.Into, m.checkout.Top)
}

func (f work) localCanonical(ctx context.Context) (gitops.Branch, gitops.SHA, error) {
	ref := f.Workspace.CanonicalRef
	byHand := fmt.Sprintf("Merge it with Git: git merge %s", f.Workspace.Branch)
	branch, local := ref.Branch()
	var err error
	switch {
	case ref == "":
		return "", "", fault.Refused("CANONICAL_REF_MISSING", "%s has no canonical ref to be merged into", f.ID).Next("%s", byHand)
	case ref.IsRemote():
		if branch, err = f.Workspace.Git().LocalName(ctx, ref); err != nil {
			return "", "", err
		}
	case !local:
		return "", "", fault.Refused("CANONICAL_REF_UNRESOLVED", "the canonical ref %s is no branch", ref).Next("%s", byHand)
	}
	if ref, err = f.Workspace.Git().Aim(ctx, branch.Ref()); err != nil {
		return "", "", err
	}
	if branch, local = ref.Branch(); !local {
		return "", "", fault.Refused("CANONICAL_REF_UNRESOLVED", "the canonical ref stands for %s, which is no branch", ref).Next("%s", byHand)
	}
	tip, err := gitops.OrNone(f.Workspace.Git().Exact(ctx, ref))
	if err == nil && tip == "" {
		err = fault.Refused("CANONICAL_REF_UNRESOLVED", "there is no local branch %s to merge into", branch).Next("If you have renamed it, merge with Git yourself. If it is only on a remote, make it with git branch, then try again.")
	}
	return branch, tip, err
}
