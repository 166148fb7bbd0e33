package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/review/advance"
	"multichat/engine/review/intake"
	"multichat/engine/session"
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
		turn, err := advance.Take(ctx, r.home, record.Workspace.Repository) // two at once would each build on the old tip
		if err != nil {
			return err
		}
		defer turn.Release()
		result, err = r.merge(ctx, turn, work{record, head}, squash)
		return err
	})
	return result, err
}

func (r *Reviewer) merge(ctx context.Context, turn *advance.Turn, f work, squash bool) (Merged, error) {
	w := f.Workspace
	result := Merged{Session: f.ID, Branch: w.Branch, title: f.Facts().Title()}
	var err error
	if result.Into, result.Commit, err = f.localCanonical(ctx); err != nil {
		return result, err
	}
	move := advance.Move{Branch: result.Into, From: result.Commit, Why: "multichat merge " + string(w.Branch), HooksIn: w.Path}
	checkout, unusable := r.checkoutOf(ctx, w, move.Branch) // which does not matter if there is nothing to merge
	git := w.Git()
	if checkout.Top != "" {
		git = gitops.At(checkout.Top)
	}
	history, err := intake.Survey(ctx, git, intake.Work{Session: string(f.ID), Branch: w.Branch, Base: w.Base.SHA, Head: f.head}, move.From)
	if err != nil {
		return result, err
	}
	tree, err := f.mergedTree(ctx, git, history, move, squash)
	if err != nil {
		return result, err
	}
	if unusable != nil && tree != "" {
		return result, unusable
	}
	if tree != "" {
		if err := f.refuseClearSecrets(ctx, move.From, squash); err != nil {
			return result, err
		}
	}
	pins, err := f.sharePins(ctx, git, cmp.Or(tree, move.From), move.From, !squash)
	if err != nil {
		return result, err
	}
	if tree == "" { // it may have been merged with Git, which brings no submodule's commits
		result.Notes = f.keepPins(ctx, pins, move.Branch, checkout.Top)
		return result, nil
	}
	subjects, err := git.Subjects(ctx, f.head, append(history.Taken(), move.From)...)
	if err != nil {
		return result, err
	}
	parents := []gitops.SHA{move.From, f.head}
	if squash {
		parents = parents[:1]
	}
	sign := git.Enabled(ctx, "commit.gpgSign")
	if move.To, err = git.CommitTree(ctx, tree, message(f, subjects, squash), sign, parents...); err != nil {
		return result, err
	}
	if move.Checkout = checkout; sign { // that may have waited for a person, who may have switched branches
		if move.Checkout, err = r.checkoutOf(ctx, w, move.Branch); err != nil {
			return result, err
		}
	}
	err = turn.Advance(ctx, move)
	if files, ok := errors.AsType[advance.InTheWay](err); ok {
		err = fault.Refused("LOCAL_FILES_IN_THE_WAY", "the merge would overwrite files of yours in %s:%s", move.Checkout.Top, plain.Listed(files)).
			Next("Nothing was changed. Commit or move them, then merge again.")
	}
	if err == nil {
		result.Commit, result.Changed, result.Revert = move.To, true, history.Reverted()
		result.Notes = f.keepPins(context.WithoutCancel(ctx), pins, move.Branch, move.Checkout.Top)
	}
	return result, err
}

// mergedTree is the files after the merge, and is empty if there is nothing to merge.
func (f work) mergedTree(ctx context.Context, git gitops.Git, history *intake.History, move advance.Move, squash bool) (gitops.SHA, error) {
	candidate, err := history.Candidate(ctx, git)
	if err != nil {
		return "", err
	}
	before, err := git.Tree(ctx, move.From)
	if err != nil {
		return "", err
	}
	branch, into, revert := f.Workspace.Branch, move.Branch, history.Reverted()
	unchanged := candidate.Clean && candidate.Tree == before
	if !candidate.Clean || candidate.Unclear != "" || unchanged && revert != "" {
		if how, err := history.Prove(ctx); err != nil || how != "" {
			return "", err
		}
	}
	switch {
	case revert != "" && (!candidate.Clean || candidate.Unclear != "" || unchanged):
		return "", fault.Refused("MERGE_REVERTED", "%s reverted work of %s in %s, and it cannot be applied again as it is%s", into, branch, revert.Short(), inFiles(candidate.Conflicts)).
			Next("Nothing was changed. To have it back, run git revert %s on %s and resolve that, then merge again.", revert.Short(), into)
	case candidate.Unclear != "" && candidate.Clean:
		return "", fault.Refused("MERGE_CONFLICT", "what %s took in of %s cannot be told from the other changes in %s", candidate.Unclear.Short(), branch, into).
			Next("Nothing was changed. In the session, run git merge %s and check the result, then merge again.", into)
	case !candidate.Clean && candidate.Known:
		return "", fault.Refused("MERGE_CONFLICT", "%s conflicts with %s in:%s", branch, into, plain.Listed(candidate.Conflicts)).
			Next("Nothing was changed. In the session, run git merge %s, check that it brings back nothing that the session had undone, and commit. Then merge again.", into)
	case !candidate.Clean:
		return "", fault.Refused("MERGE_CONFLICT", "%s conflicts with %s in:%s", branch, into, plain.Listed(candidate.Conflicts)).
			Next("Nothing was changed. In the session, run git merge %s and commit the resolution, then merge again.", into)
	case len(candidate.Dropped) > 0:
		return "", fault.Refused("MERGED_WORK_DROPPED", "%s has dropped commits that %s took in, and it is not clear whether %[2]s should lose their work in:%[3]s", branch, into, plain.Listed(candidate.Dropped)).
			Next("Nothing was changed. In the session, run git merge %s to bring that work back, remove what should go, then merge again.", into)
	}
	switch leftovers, err := history.Leftovers(ctx, candidate.Tree); {
	case err != nil:
		return "", err
	case len(leftovers) > 0:
		return "", fault.Refused("MERGED_WORK_DROPPED", "%s has undone changes that %s has too, and it is not clear whether %[2]s should lose them in:%[3]s", branch, into, plain.Listed(leftovers)).
			Next("Nothing was changed. In the session, run git merge %s to bring them back, remove what should go, then merge again.", into)
	case unchanged && (squash || candidate.Known):
		return "", nil
	}
	return candidate.Tree, nil
}

func inFiles(files []string) string {
	if len(files) == 0 {
		return ""
	}
	return ":" + plain.Listed(files)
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
		err = fault.Refused("CANONICAL_REF_UNRESOLVED", "there is no local branch %s to merge into", branch).Next("Make it with git branch, then merge again.")
	}
	return branch, tip, err
}

func message(f work, subjects []string, squash bool) string {
	record := f.Record
	task := strings.Join(strings.Fields(record.Task), " ")
	title := cmp.Or(task, string(record.Workspace.Branch))
	if !squash {
		title = "Merge: " + title
	} else if task == "" && len(subjects) == 1 {
		title = subjects[0]
	}
	subject := plain.Clip(title, 72)
	text := subject + "\n\n"
	if subject != plain.Line(title) {
		text += plain.Text(record.Task) + "\n\n"
	}
	if squash && len(subjects) > 0 {
		text += "* " + strings.Join(subjects, "\n* ") + "\n\n"
	}
	return text + fmt.Sprintf("Branch: %s\n%s: %s\n%s: %s\n", record.Workspace.Branch, intake.SessionTrailer, record.ID, intake.HeadTrailer, f.head)
}
