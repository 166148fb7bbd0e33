package landing

import (
	"cmp"
	"context"
	"time"

	"multichat/engine/fault"
	"multichat/engine/review"
	"multichat/engine/session"
	"multichat/gitops"
	"multichat/locks"
)

// enter gives a session its entry, or says why it gets none. No turn takes it up until it is admitted.
func (q *Queue) enter(ctx context.Context, request Request, id session.ID) *asked {
	a := &asked{entry: entry{Landing: session.Landing{Session: id}, Token: locks.NewToken(), Squash: request.Squash, Message: request.Message}}
	record, err := q.sessions.Read(id)
	if a.Title, a.Repository = record.Facts().Title(), record.Workspace.Repository; err == nil {
		a.release, err = q.claim(ctx, record)
	}
	if err == nil {
		err = q.reviewer.RefuseWorkingAgent(ctx, id, "land")
	}
	if a.enter(session.LandingQueued, "committing its work"); err == nil && request.Commit { // which is slow enough to be listed, and stopped
		a.Into, _, _ = review.Target(ctx, record) // admit refuses it if there is none
		a.Queued = time.Now()
		err = q.write(a.entry)
	}
	if err != nil {
		a.refuse(cmp.Or(stoppedBy(ctx), err))
	}
	return a
}

func (a *asked) refuse(why error) {
	if a.fail(why); a.release != nil {
		a.release()
		a.release = nil
	}
}

// admit settles which commits are to land, and by which check.
func (q *Queue) admit(ctx context.Context, request Request, i int, a *asked) {
	var err error
	if request.Commit {
		err = q.commit(ctx, request, i, a)
	}
	if err == nil {
		err = q.pin(ctx, request, &a.entry)
	}
	if a.Step, a.Queued = waiting, time.Now(); err != nil {
		a.fail(cmp.Or(stoppedBy(ctx), err))
	}
	var unwritten error
	if request.Commit {
		unwritten = q.change([]entry{a.entry}, func(e *entry) { *e = a.entry }) // if it was stopped meanwhile, that stands
	} else if err == nil {
		unwritten = q.write(a.entry)
	}
	if err = cmp.Or(err, unwritten); err != nil {
		a.refuse(cmp.Or(stoppedBy(ctx), err))
	}
}

func (q *Queue) commit(ctx context.Context, request Request, i int, a *asked) error {
	commit, entered := review.CommitRequest{Message: request.Message}, a.entry
	if i < len(request.Seen) {
		commit.Seen = request.Seen[i]
	}
	if !q.isPending(entered) {
		return stopped()
	}
	// Again, since the sessions before it may have taken long.
	if err := q.reviewer.RefuseWorkingAgent(ctx, a.Session, "land"); err != nil {
		return err
	}
	wanted, done := until(ctx, func() bool { return !q.isPending(entered) })
	defer done()
	made, err := q.reviewer.Commit(wanted, a.Session, commit)
	a.Committed = made.Changed
	return cmp.Or(stoppedBy(wanted), err)
}

func (q *Queue) pin(ctx context.Context, request Request, e *entry) error {
	err := q.worktrees.WithCommitted(ctx, e.Session, "land", func(record session.Record, head gitops.SHA) (err error) {
		e.Project, e.Check, e.Branch, e.Head = record.Workspace, request.Check, record.Workspace.Branch, head
		if e.Check == "" {
			saved := q.sessions.CheckOf(record)
			e.Project, e.Check = saved.Workspace, saved.Command
		}
		if e.Check == "" && !q.sessions.Settings.IsSound() {
			return fault.Refused("CONFIG_INVALID", "%s is blank or damaged, so the project's check cannot be known", q.sessions.Settings.Path()).
				Next("Nothing was changed. Mend that file, or delete it if you want no settings.")
		}
		e.Limit = cmp.Or(request.Limit, q.sessions.Settings.Current().CheckTimeout.Duration())
		e.Into, _, err = review.Target(ctx, record)
		return err
	})
	record, _ := q.sessions.Read(e.Session) // only for a hint
	switch {
	case fault.Is(err, "IN_TRASH"):
		return fault.From(err).Next("If it has landed, nothing is left to do. Otherwise bring it back with: multichat restore %s", e.Session)
	case fault.Is(err, "DIRTY") && !request.Commit:
		return fault.From(err).Next("Nothing was changed. Land it with --commit, or commit or remove that first.")
	case fault.Is(err, "DIRTY"):
		return fault.From(err).Next("Nothing was changed. A commit leaves that out: multichat commit %s says why. Commit it with Git, or remove it.", e.Session)
	case fault.Is(err, "OPERATION_IN_PROGRESS") && gitops.MergingIn(record.Workspace.AdminDir).Head != "":
		return fault.From(err).Next("Nothing was changed. Once its conflicts are resolved, land it with --commit, which concludes the merge.")
	}
	return err
}
