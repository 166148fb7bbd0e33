package review

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/review/advance"
	"multichat/engine/session"
	"multichat/gitops"
)

// Synced is the outcome of a sync.
type Synced struct {
	Session   session.ID    `json:"session"`
	Branch    gitops.Branch `json:"branch"`
	From      gitops.Branch `json:"from"`
	Commit    gitops.SHA    `json:"commit"`              // the tip of Branch
	Changed   bool          `json:"changed"`             // false if it had all of From already
	Committed *Committed    `json:"committed,omitempty"` // the uncommitted work, if that had to be committed first
	Conflicts []string      `json:"conflicts"`           // left in the worktree, in a merge that is under way
	Notes     []string      `json:"notes,omitempty"`
}

func (s Synced) String() string {
	var lines []string
	if s.Committed != nil {
		lines = append(lines, "The merge needed the session's work in a commit. "+s.Committed.String())
	}
	switch {
	case len(s.Conflicts) > 0:
		lines = append(lines, fmt.Sprintf("The merge of %s into %s is under way, with conflicts in:%s", s.From, s.Branch, plain.Listed(s.Conflicts)))
	case s.Changed:
		lines = append(lines, fmt.Sprintf("Merged %s into %s, which is now at %s.", s.From, s.Branch, s.Commit.Short()))
	default:
		lines = append(lines, fmt.Sprintf("Nothing to sync: %s already has all of %s.", s.Branch, s.From))
	}
	return strings.Join(append(lines, s.Notes...), "\n")
}

// Prompt asks an agent or a chat to resolve the conflicts.
func (s Synced) Prompt() string {
	return fmt.Sprintf("A merge of %[1]s into your branch is under way in your worktree, and has stopped at conflicts in:%[2]s\n"+
		"Resolve them so that both your work (HEAD) and the changes from %[1]s are kept, and leave no conflict markers. "+
		"A file that has no markers is binary or encrypted, or one side deleted it: decide what stays. "+
		"Then run git add on each file, and git commit --no-edit. Do not abort the merge, rebase or stash.", s.From, plain.Listed(s.Conflicts))
}

// SyncConflict is the cause of a sync that changed nothing because of conflicts.
type SyncConflict struct {
	Branch, From gitops.Branch
	Files        []string
	Uncommitted  int  // how many files would be committed before the conflicts are left in the worktree
	UnderWay     bool // they are in the worktree already
}

func (c SyncConflict) Error() string {
	if c.UnderWay {
		return fmt.Sprintf("a merge is under way on %s, and still has conflicts in:%s", c.Branch, plain.Listed(c.Files))
	}
	return fmt.Sprintf("%s conflicts with %s in:%s", c.Branch, c.From, plain.Listed(c.Files))
}

func (c SyncConflict) refusal(id session.ID) error {
	return fault.Refused("MERGE_CONFLICT", "%w", c).Next("Nothing was changed. To have the session resolve them: multichat sync %s --ask", id)
}

// Sync merges the local canonical branch into a session, all or nothing. With leave, conflicts are left in the worktree.
func (r *Reviewer) Sync(ctx context.Context, id session.ID, leave bool) (Synced, error) {
	release, err := r.commitTurn(ctx, id)
	if err != nil {
		return Synced{}, err
	}
	defer release()
	result := Synced{Session: id, Conflicts: []string{}}
	if err = r.sync(ctx, &result, leave); err != nil && result.Committed != nil {
		failure := fault.From(err)
		err = failure.Next("The session's work was committed as %s, and nothing was merged. %s", result.Committed.Commit.Short(), strings.TrimPrefix(failure.Hint, "Nothing was changed. "))
	}
	return result, err
}

func (r *Reviewer) sync(ctx context.Context, result *Synced, leave bool) error {
	if err := r.refuseWorkingSession(ctx, result.Session); err != nil {
		return err
	}
	t, err := r.openWorktree(ctx, result.Session, "sync")
	if err != nil {
		return err
	}
	var in gitops.Incoming
	if in.Branch, in.Tip, err = t.localCanonical(ctx); err != nil {
		return fault.From(err).Next("Nothing was changed. In the session, merge the branch that you want with Git.")
	}
	if result.Branch, result.From, result.Commit = t.Workspace.Branch, in.Branch, t.head; t.merging.Head != "" {
		return r.syncUnderWay(ctx, result, leave)
	}
	if has, err := t.git.IsAncestor(ctx, in.Tip, t.head); has || err != nil {
		return err
	}
	d, err := t.draft(ctx, "")
	if err != nil {
		return err
	}
	defer d.Close()
	plan, commitFirst, err := t.planSync(ctx, d, in)
	if err != nil {
		return err
	}
	if !plan.Clean && !leave {
		return SyncConflict{Branch: result.Branch, From: in.Branch, Files: plan.Conflicts, Uncommitted: len(d.changes)}.refusal(t.ID)
	}
	if err := t.refuseInTheWay(ctx, d, plan); err != nil {
		return err
	}
	if commitFirst && result.Committed == nil {
		committed, err := t.commit(ctx, d, "")
		if err != nil {
			failure := fault.From(err)
			return failure.Next("The merge needs the session's work in a commit first. %s", strings.Replace(failure.Hint, "commit again", "sync again", 1))
		}
		result.Committed = &committed
		return r.sync(ctx, result, leave) // hooks take time, and change files
	} else if commitFirst {
		return fault.Busy("FILES_CHANGED", "the files of %s changed while they were being committed", t.Facts().Name()).Next("Sync again.")
	}
	if plan.Clean {
		result.Commit, err = r.takeIn(ctx, t, plan)
	} else {
		result.Conflicts, err = t.leaveConflicts(ctx, d, plan)
	}
	if err == nil {
		notes := t.Workspace.FollowSubmodules(context.WithoutCancel(ctx), t.head, proc.Marked(t.ID.Key()))
		result.Changed, result.Notes = true, slices.Concat(plan.notes, notes)
	}
	return err
}

// refuseWorkingSession also takes a chat's running command for work, unless that is who asks.
func (r *Reviewer) refuseWorkingSession(ctx context.Context, id session.ID) error {
	own, _ := r.sessions.Current()
	err := r.RefuseWorkingAgent(ctx, id, "sync")
	if own == id && fault.Is(err, "AGENT_WORKING") {
		return fault.From(err).Next("Nothing was changed. Sync it from outside once its turn has ended. The agent itself can merge with Git.")
	} else if own == id || err != nil {
		return err
	}
	v, _, err := r.view(ctx, id)
	if v.Kind == session.KindShell && v.PID != 0 && v.State == session.Working {
		return fault.Busy("AGENT_WORKING", "cannot sync %s: it is running a command: %s", v.Name(), plain.Clip(v.Command, 80)).
			Next("Nothing was changed. Let that finish, or stop it, then sync again.")
	}
	return err
}

// syncUnderWay hands the conflicts of an earlier merge over again.
func (r *Reviewer) syncUnderWay(ctx context.Context, result *Synced, leave bool) error {
	pending, err := r.Pending(ctx, result.Session)
	switch {
	case err != nil:
		return err
	case len(pending.Unresolved) == 0:
		return fault.Refused("OPERATION_IN_PROGRESS", "a merge is under way on %s, and its conflicts are resolved", result.Branch).
			Next("Nothing was changed. Conclude it with multichat commit %s, then sync again.", result.Session)
	case !leave:
		return SyncConflict{Branch: result.Branch, From: result.From, Files: pending.Unresolved, UnderWay: true}.refusal(result.Session)
	}
	result.Conflicts = pending.Unresolved
	return nil
}

func (t worktree) syncMessage(in gitops.Incoming) string {
	return fmt.Sprintf("Merge branch '%s' into %s", in.Branch, t.Workspace.Branch)
}

// takeIn moves the session's branch and its files to a clean merge, and gives the new tip.
func (r *Reviewer) takeIn(ctx context.Context, t worktree, plan syncPlan) (gitops.SHA, error) {
	w := t.Workspace
	move := advance.Move{
		Branch: w.Branch, From: t.head, To: plan.Tip, Checkout: advance.Checkout{Top: w.Path, AdminDir: w.AdminDir},
		Why: "multichat sync " + string(plan.Branch), Env: t.env,
	}
	if !plan.isFastForward {
		err := t.needIdentity(ctx)
		if err == nil {
			move.To, err = t.git.CommitTree(ctx, plan.Tree, t.syncMessage(plan.Incoming)+"\n", t.git.Enabled(ctx, "commit.gpgSign"), t.head, plan.Tip)
		}
		if err != nil {
			return "", err
		}
	}
	turn, err := advance.Take(ctx, r.home, w.Repository)
	if err != nil {
		return "", err
	}
	defer turn.Release()
	if err := r.refuseWorkingSession(ctx, t.ID); err != nil { // signing and the turn may have taken a while
		return "", err
	}
	err = turn.Advance(ctx, move)
	if files, ok := errors.AsType[advance.InTheWay](err); ok {
		return "", t.inTheWay(files)
	}
	return move.To, err
}

// leaveConflicts begins the merge in the worktree. All of the work is committed by now, so git merge --abort loses nothing.
func (t worktree) leaveConflicts(ctx context.Context, d draft, plan syncPlan) ([]string, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	if err := adopt(t.Record, d.Scratch); err != nil { // Git refuses an index that is not as HEAD
		return nil, err
	}
	ctx = context.WithoutCancel(ctx) // half a merge is worse than a short wait
	w := t.Workspace
	if err := t.git.BeginMerge(ctx, w.AdminDir, w.Branch, plan.Incoming, t.syncMessage(plan.Incoming)); err != nil {
		return nil, fault.From(err).Next("The session's work is all in its commits. Look at git status there, mend the cause, then sync again.")
	}
	if status, err := t.git.Status(ctx); err != nil || len(status.Conflicts) > 0 {
		return status.Conflicts, err
	}
	return plan.Conflicts, nil
}
