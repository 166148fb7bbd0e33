// Package landing is the queue that moves a branch only to a commit that passed the project's check.
//
// Each session in it has an entry, which lasts for as long as the process that asked. The askers
// take turns at a repository. The one whose turn it is checks the entries of all, and each puts its own sessions away.
package landing

import (
	"context"
	"sync"
	"time"

	"multichat/engine/check"
	"multichat/engine/cleanup"
	"multichat/engine/fault"
	"multichat/engine/review"
	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/gitops"
	"multichat/locks"
)

// pace is how often a landing that is under way looks at the entries.
const pace = 100 * time.Millisecond

// Queue is the landings of one home.
type Queue struct {
	home      state.Home
	sessions  *session.Store
	fresh     check.Fresh
	worktrees *cleanup.Cleaner
	reviewer  *review.Reviewer
	turns     *locks.Table // of all the user's homes
}

// New is the queue of these sessions.
func New(sessions *session.Store, fresh check.Fresh, worktrees *cleanup.Cleaner, reviewer *review.Reviewer) *Queue {
	return &Queue{sessions.Home, sessions, fresh, worktrees, reviewer, &locks.Table{
		Dir:    sessions.Home.ClaimPath("landings"),
		Claims: func() ([]locks.Ticket, error) { return nil, nil },
		// What a dead holder's check left is its workspace's, and is stopped before the next check.
		Settle: func(locks.Ticket) (bool, error) { return true, nil },
	}}
}

// A Request asks for sessions to be landed, in this order.
type Request struct {
	Sessions             []session.ID
	Commit, Squash, Keep bool
	Message              string
	Seen                 []gitops.SHA  // for each session, the files that the user agreed to commit
	Check                string        // in place of the project's
	Limit                time.Duration // in place of the setting's
}

// An asked is an entry as its asker has it.
type asked struct {
	entry
	release locks.Release // nil if it was refused
}

// Land returns once each session has landed or has not. Ending ctx takes those out that are
// still waiting. tell hears how all of them stand: first when they are queued, then at each change.
func (q *Queue) Land(ctx context.Context, request Request, tell func([]session.Landing)) []session.Landing {
	all, landings := make([]*asked, len(request.Sessions)), make([]session.Landing, len(request.Sessions))
	for i, id := range request.Sessions {
		all[i] = q.enter(ctx, request, id)
		landings[i] = all[i].Landing
	}
	byRepository := map[string][]*asked{}
	for i, a := range all {
		if request.Commit { // hooks may take minutes
			tell(landings)
		}
		if a.release != nil {
			q.admit(ctx, request, i, a)
		}
		if landings[i] = a.Landing; a.release != nil {
			byRepository[a.Repository] = append(byRepository[a.Repository], a)
		}
	}
	tell(landings)
	var working sync.WaitGroup
	var telling sync.Mutex
	for _, own := range byRepository {
		working.Go(func() { q.takeTurn(ctx, own) })
	}
	for i, a := range all {
		if a.release == nil {
			continue
		}
		working.Go(func() {
			defer a.release()
			q.follow(ctx, a.entry, request.Keep, func(now session.Landing) {
				telling.Lock()
				defer telling.Unlock()
				landings[i] = now
				tell(landings)
			})
		})
	}
	working.Wait()
	return landings
}

// follow sees an entry through to its end.
func (q *Queue) follow(ctx context.Context, e entry, keep bool, tell func(session.Landing)) {
	for told := e.Landing; !e.Over(); {
		select {
		case <-time.After(pace):
		case <-ctx.Done():
			q.refuse(e, stoppedBy(ctx))
		}
		now, err := q.read(e.Session)
		switch {
		case err != nil || now.Token != e.Token:
			e.fail(fault.Failed("LAND_INTERRUPTED", "its place in the queue was lost").Next("Land it again."))
		case now.State == session.LandingTidying:
			tell(now.Landing)
			e = q.tidy(ctx, now, keep)
		case ctx.Err() != nil && !now.Over(): // not even that could be written, so the lock's release must say it
			e.fail(stoppedBy(ctx))
		default:
			e = now
		}
		if e.State != told.State || e.Step != told.Step {
			told = e.Landing
			tell(told)
		}
	}
}

func stopped() error {
	return fault.Refused("LAND_STOPPED", "the landing was stopped").Next("Nothing was changed. Land it again when you are ready.")
}

func stoppedBy(ctx context.Context) error {
	if ctx.Err() != nil {
		return stopped()
	}
	return nil
}

// Stop takes a session out of the queue, whichever process asked. A check that it is part of is stopped.
func (q *Queue) Stop(id session.ID) (session.Landing, error) {
	e, found := q.look(id)
	if !found || e.Over() {
		return e.Landing, fault.Invalid("NOT_LANDING", "%s is not in the landing queue", id).Next("multichat landings lists the queue.")
	}
	q.refuse(e, stopped())
	e, _ = q.look(id)
	return e.Landing, nil
}
