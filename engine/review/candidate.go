package review

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/review/intake"
	"multichat/engine/session"
	"multichat/engine/workspace"
	"multichat/gitops"
)

// An Offer is a session's committed work, and how it is to be merged.
type Offer struct {
	Record  session.Record
	Head    gitops.SHA
	Squash  bool
	Message string // in place of the one that names the task
}

func (o Offer) work() work { return work{o.Record, o.Head} }

// A Candidate is a merge's commit, which no branch has yet.
type Candidate struct {
	Offer
	Commit  gitops.SHA // what it was made on, unless Changed
	Changed bool
	Revert  gitops.SHA // a revert of the work, which it overrides

	pins []pin
}

// Candidate merges an offer with the branch's tip, or with another candidate. It changes no branch and no file.
func (m *Merging) Candidate(ctx context.Context, offer Offer, onto gitops.SHA) (Candidate, error) {
	c, f, w := Candidate{Offer: offer, Commit: onto}, offer.work(), offer.Record.Workspace
	git := m.git(w)
	history, tree, err := f.merged(ctx, git, m.Into, onto, offer.Squash)
	if err == nil && tree != "" {
		if err = m.unusable; err == nil {
			err = f.refuseClearSecrets(ctx, onto, offer.Squash)
		}
	}
	if err == nil {
		c.pins, err = f.sharePins(ctx, git, cmp.Or(tree, onto), onto, !offer.Squash)
	}
	if err != nil || tree == "" {
		return c, err
	}
	subjects, err := git.Subjects(ctx, f.head, append(history.Taken(), onto)...)
	if err != nil {
		return c, err
	}
	parents := []gitops.SHA{onto, f.head}
	if offer.Squash {
		parents = parents[:1]
	}
	sign := git.Enabled(ctx, "commit.gpgSign")
	if c.Commit, err = git.CommitTree(ctx, tree, offer.message(subjects), sign, parents...); err != nil {
		return c, err
	}
	if sign { // that may have waited for a person, who may have switched branches
		m.checkout, m.unusable = m.reviewer.checkoutOf(ctx, m.workspace, m.Into)
	}
	c.Changed, c.Revert = true, history.Reverted()
	return c, nil
}

// git has the merge drivers of the branch's checkout.
func (m *Merging) git(w workspace.Workspace) gitops.Git {
	if m.checkout.Top != "" {
		return gitops.At(m.checkout.Top)
	}
	return w.Git()
}

func (f work) merged(ctx context.Context, git gitops.Git, into gitops.Branch, onto gitops.SHA, squash bool) (*intake.History, gitops.SHA, error) {
	w := f.Workspace
	history, err := intake.Survey(ctx, git, intake.Work{Session: string(f.ID), Branch: w.Branch, Base: w.Base.SHA, Head: f.head, Pinned: true}, onto)
	if err != nil {
		return nil, "", err
	}
	tree, err := f.mergedTree(ctx, git, history, into, onto, squash)
	return history, tree, err
}

// mergedTree is the files after the merge, and is empty if there is nothing to merge.
func (f work) mergedTree(ctx context.Context, git gitops.Git, history *intake.History, into gitops.Branch, onto gitops.SHA, squash bool) (gitops.SHA, error) {
	candidate, err := history.Candidate(ctx, git)
	if err != nil {
		return "", err
	}
	before, err := git.Tree(ctx, onto)
	if err != nil {
		return "", err
	}
	branch, revert := f.Workspace.Branch, history.Reverted()
	unchanged := candidate.Clean && candidate.Tree == before
	if !candidate.Clean || candidate.Unclear != "" || unchanged && revert != "" {
		if how, err := history.Prove(ctx); err != nil || how != "" {
			return "", err
		}
	}
	switch {
	case revert != "" && (!candidate.Clean || candidate.Unclear != "" || unchanged):
		return "", fault.Refused("MERGE_REVERTED", "%s reverted work of %s in %s, and it cannot be applied again as it is%s", into, branch, revert.Short(), inFiles(candidate.Conflicts)).
			Next("Nothing was changed. To have it back, run git revert %s on %s and resolve that, then try again.", revert.Short(), into)
	case candidate.Unclear != "" && candidate.Clean:
		return "", fault.Refused("MERGE_CONFLICT", "what %s took in of %s cannot be told from the other changes in %s", candidate.Unclear.Short(), branch, into).
			Next("Nothing was changed. Run multichat sync %s and check the result, then try again.", f.ID)
	case !candidate.Clean:
		return "", fault.Refused("MERGE_CONFLICT", "%s conflicts with %s in:%s", branch, into, plain.Listed(candidate.Conflicts)).
			Next("Nothing was changed. Hand the conflicts to its agent with multichat sync %s --ask, then try again.", f.ID)
	case len(candidate.Dropped) > 0:
		return "", fault.Refused("MERGED_WORK_DROPPED", "%s has dropped commits that %s took in, and it is not clear whether %[2]s should lose their work in:%[3]s", branch, into, plain.Listed(candidate.Dropped)).
			Next("Nothing was changed. Bring that work back with multichat sync %s, remove what should go, then try again.", f.ID)
	}
	switch leftovers, err := history.Leftovers(ctx, candidate.Tree); {
	case err != nil:
		return "", err
	case len(leftovers) > 0:
		return "", fault.Refused("MERGED_WORK_DROPPED", "%s has undone changes that %s has too, and it is not clear whether %[2]s should lose them in:%[3]s", branch, into, plain.Listed(leftovers)).
			Next("Nothing was changed. Bring them back with multichat sync %s, remove what should go, then try again.", f.ID)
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

func (o Offer) message(subjects []string) string {
	record, squash := o.Record, o.Squash
	trailers := fmt.Sprintf("Branch: %s\n%s: %s\n%s: %s\n", record.Workspace.Branch, intake.SessionTrailer, record.ID, intake.HeadTrailer, o.Head)
	if own := strings.TrimSpace(plain.Tabbed(o.Message)); own != "" {
		return own + "\n\n" + trailers
	}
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
	return text + trailers
}
