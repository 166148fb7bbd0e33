package cleanup

import (
	"context"

	"multichat/engine/session"
	"multichat/gitops"
)

// OnBranch gives a session's record and the tip of its branch, if its worktree is in place and on a branch.
// It may have uncommitted files, or be in the middle of a merge. The session's turn is not kept, since hooks may need it.
func (c *Cleaner) OnBranch(ctx context.Context, id session.ID, verb string) (record session.Record, head gitops.SHA, err error) {
	err = c.locked(ctx, id, func(now session.Record) error {
		if record = now; !record.HasWorktree() {
			return c.NoWorktree(record)
		}
		f := gatherWork(ctx, record, (*facts).lookAtPlace, (*facts).lookAtHead)
		if record.Workspace, head = f.Workspace, f.head; f.operation == "merge" {
			f.operation = ""
		}
		record.Workspace = f.Workspace
		objection := f.objection()
		if objection == nil {
			return nil
		}
		if objection.code == operationUnderWay {
			objection.next = "Finish or abort that in the session, then " + verb + " again."
		}
		return objection.refusal(verb, record)
	})
	return record, head, err
}

// Uncommitted lists the changed and untracked files of a worktree that is in place, as a verdict finds them.
func (c *Cleaner) Uncommitted(ctx context.Context, record session.Record) ([]string, error) {
	changed, _, err := uncommitted(ctx, record.Workspace.Path, record.Workspace.AdminDir)
	return changed, err
}
