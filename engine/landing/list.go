package landing

import (
	"context"
	"slices"
	"time"

	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/gitops"
	"multichat/locks"
)

// Annotate gives each row its landing. It returns those under way, in their order, and then those that have ended lately.
func (q *Queue) Annotate(ctx context.Context, views []session.View) []session.Landing {
	var underWay, ended []session.Landing
	for _, e := range q.entries() {
		row := slices.IndexFunc(views, func(v session.View) bool { return v.ID == e.Session })
		isRecent := time.Since(e.Since).Abs() < lately
		// A failure is news until the session has another commit.
		stands := row >= 0 && (!e.Over() || (e.State == session.LandingFailed && e.Head != "" || isRecent) && !hasMovedOn(ctx, views[row], e))
		switch {
		case !e.Over():
			underWay = append(underWay, e.Landing)
		case isRecent:
			ended = append(ended, e.Landing)
		case !stands:
			q.forget(e)
		}
		if stands {
			views[row].Landing = &e.Landing
		}
	}
	return append(underWay, ended...)
}

func hasMovedOn(ctx context.Context, v session.View, e entry) bool {
	if e.Head == "" || v.Git.Head == "" || v.Git.Head == e.Head {
		return false
	}
	// The row may only lag behind the commit that was landed. A branch that has gone has moved on too.
	tip, _ := gitops.Bare(e.Repository).Tip(ctx, e.Repository, e.Branch.Ref(), e.Head)
	return v.Git.Branch != e.Branch || tip != e.Head
}

func (q *Queue) forget(e entry) {
	if release, free, _ := locks.Try(q.lockPath(e.Session)); free {
		defer release()
	} else if state.Exists(q.sessions.Folder(e.Session)) {
		return
	}
	if now, err := q.read(e.Session); err == nil && now.Token == e.Token {
		_ = state.Remove(q.entryPath(e.Session)) // the next look tries again
	}
}

// ForgetFailure is for a session whose work has reached the branch by another way.
func (q *Queue) ForgetFailure(id session.ID) {
	if e, found := q.look(id); found && e.State == session.LandingFailed {
		q.forget(e)
	}
}

// Latest is a session's last landing, while that is remembered.
func (q *Queue) Latest(id session.ID) (session.Landing, bool) {
	e, found := q.look(id)
	return e.Landing, found
}

// UnderWay reports whether any landing is.
func (q *Queue) UnderWay() bool {
	return slices.ContainsFunc(q.entries(), func(e entry) bool { return !e.Over() })
}

// Await brings landings up to date until all are over, or ctx ends.
func (q *Queue) Await(ctx context.Context, landings []session.Landing) {
	for {
		over := true
		for i, l := range landings {
			if now, found := q.Latest(l.Session); found && !l.Over() {
				landings[i], over = now, over && now.Over()
			}
		}
		if over {
			return
		}
		select {
		case <-time.After(pace):
		case <-ctx.Done():
			return
		}
	}
}
