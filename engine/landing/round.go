package landing

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/review"
	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/gitops"
)

// A link is an entry's merge with the branch and with all the links before it.
type link struct {
	entry
	merge review.Candidate
}

func entriesOf(chain []link) (entries []entry) {
	for _, l := range chain {
		entries = append(entries, l.entry)
	}
	return entries
}

// errOvertaken ends a round whose chain no longer stands: the branch has moved, or an entry has left.
var errOvertaken = errors.New("overtaken")

// round checks a batch as one. If that fails it halves it, and lands what passes, until
// it has the first session that fails on top of what has landed. The rest wait for the next round.
func (t turn) round(ctx context.Context, batch []entry) error {
	tip, chain, err := t.chain(ctx, batch)
	var failure error // of the whole chain
	for n := len(chain); err == nil && n > 0; n = len(chain) / 2 {
		var red error
		if red, err = t.check(ctx, tip, chain[:n]); err != nil {
			break
		}
		if red != nil {
			failure = red
			err = t.change(entriesOf(chain[n:]), func(e *entry) { e.enter(session.LandingQueued, waiting) })
			chain = chain[:n]
		} else if err = t.advance(ctx, tip, chain[:n]); err == nil {
			tip, chain = chain[n-1].merge.Commit, chain[n:]
		}
		if err == nil && failure != nil && len(chain) == 1 {
			return t.blame(chain[0], failure)
		}
	}
	if errors.Is(err, errOvertaken) {
		return nil
	}
	return err
}

func (t turn) blame(l link, failure error) error {
	f := fault.From(failure)
	again := []string{"multichat", "check", string(l.Session)}
	if l.Check != t.sessions.CheckOf(l.merge.Record).Command {
		again = append(again, "--check", plain.Mask(l.Check))
	}
	hint := fmt.Sprintf("%s was not moved for it, and the session is whole. The log is %s\n", l.Into, t.logPath(l.Session))
	if f.Code == "LAND_CHECK_FAILED" {
		hint += fmt.Sprintf("To see the same in the session: multichat sync %s, then %s\n", l.Session, plain.Typed(again...))
	}
	f.Hint = strings.TrimSpace(hint + f.Hint)
	return t.change([]entry{l.entry}, func(e *entry) { e.fail(f) })
}

// chain merges each entry onto the one before. One that cannot be merged there is left out. It is
// refused only by the branch itself, since what it conflicts with may yet fail.
func (t turn) chain(ctx context.Context, batch []entry) (tip gitops.SHA, chain []link, err error) {
	var m *review.Merging
	for _, e := range batch {
		offer, err := t.offer(e)
		if err == nil && m == nil {
			if m, err = t.reviewer.Begin(ctx, offer.Record); err == nil {
				defer m.End()
				tip = m.Tip
			}
		}
		onto := tip
		if len(chain) > 0 {
			onto = chain[len(chain)-1].merge.Commit
		}
		var c review.Candidate
		if err == nil {
			c, err = m.Candidate(ctx, offer, onto)
		}
		if err == nil && c.Changed {
			err = m.Rehearse(ctx, c)
		}
		switch {
		case ctx.Err() != nil:
			return "", nil, ctx.Err()
		case err == nil && c.Changed:
			chain = append(chain, link{e, c})
		case len(chain) > 0:
		case err == nil:
			notes := m.KeepPins(ctx, c)
			if err := t.change([]entry{e}, func(e *entry) { e.land(tip, notes) }); err != nil {
				return "", nil, err
			}
		case m != nil && hasMoved(ctx, offer.Record, tip):
			return "", nil, errOvertaken
		default:
			t.refuseMerge(e, err)
		}
	}
	return tip, chain, nil
}

// refuseMerge puts the cause in the session's log, in place of a check that it may have shared.
func (t turn) refuseMerge(e entry, why error) {
	log, err := session.NewLog(t.logPath(e.Session))
	if err == nil {
		fmt.Fprintln(log, plain.Text(why.Error()))
		err = log.Close()
	}
	_ = t.change([]entry{e}, func(e *entry) { // see record
		if e.fail(why); err == nil {
			e.Log = log.Path()
		}
	})
}

func (t turn) offer(e entry) (review.Offer, error) {
	record, err := t.sessions.Read(e.Session)
	if err == nil && !record.HasWorktree() {
		err = t.worktrees.NoWorktree(record)
	} else if err == nil && !state.Exists(record.Workspace.Path) {
		err = fault.Refused("WORKSPACE_MISSING", "the folder of %s is gone", record.Facts().Name()).Next("Its commits are on the branch %s. Put the folder back, or merge that with Git.", e.Branch)
	}
	return review.Offer{Record: record, Head: e.Head, Squash: e.Squash, Message: e.Message}, err
}

func hasMoved(ctx context.Context, record session.Record, tip gitops.SHA) bool {
	_, now, err := review.Target(ctx, record)
	return err == nil && now != tip
}

func (e *entry) land(commit gitops.SHA, notes []string) {
	e.enter(session.LandingTidying, "putting the session away")
	e.Landed, e.Commit, e.Notes = true, commit, notes
}
