package landing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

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
	if l.Check != t.sessions.Project(l.merge.Record).Check {
		again = append(again, "--check", plain.Mask(l.Check))
	}
	f.Hint = strings.TrimSpace(fmt.Sprintf("%s was not moved for it, and the session is whole. The log is %s\nTo see the same in the session: multichat sync %s, then %s\n%s",
		l.Into, t.logPath(l.Session), l.Session, plain.Typed(again...), f.Hint))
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

// advance tries again for a while if another Git is at work in the checkout, which costs less than another check.
func (t turn) advance(ctx context.Context, tip gitops.SHA, chain []link) (err error) {
	for pause := pace; pause < 5*time.Second; pause *= 2 {
		if err = t.move(ctx, tip, chain); !fault.Is(err, "CHECKOUT_BUSY") {
			break
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	switch {
	case err == nil || errors.Is(err, errOvertaken) || ctx.Err() != nil:
		return err
	case fault.Is(err, "LOCAL_FILES_IN_THE_WAY") || hasMoved(ctx, chain[0].merge.Record, tip):
		return errOvertaken // the next chain finds whose files they are
	}
	return cmp.Or(t.change(entriesOf(chain), func(e *entry) { e.fail(err) }), errOvertaken)
}

// move is the only place where a landing moves a branch: from the tip that the chain was made on, to the commit that was checked.
func (t turn) move(ctx context.Context, tip gitops.SHA, chain []link) error {
	for _, l := range chain {
		if _, err := t.offer(l.entry); err != nil { // it was discarded meanwhile
			t.refuse(l.entry, err)
			return errOvertaken
		}
	}
	m, err := t.reviewer.Begin(ctx, chain[0].merge.Record)
	if err != nil {
		return err
	}
	defer m.End()
	release, err := t.deciding(chain[0].Repository)
	if err != nil {
		return err
	}
	defer release()
	if m.Tip != tip || m.Into != chain[0].Into || slices.ContainsFunc(chain, func(l link) bool { return !t.isPending(l.entry) }) {
		return errOvertaken
	}
	var merges []review.Candidate
	for _, l := range chain {
		merges = append(merges, l.merge)
	}
	if err := m.Advance(ctx, "multichat land", merges...); err != nil {
		return err
	}
	for _, l := range chain {
		e, notes := l.entry, m.KeepPins(ctx, l.merge)
		if l.merge.Revert != "" {
			notes = append(notes, fmt.Sprintf("It applied again what %s had reverted.", l.merge.Revert.Short()))
		}
		if e.Changed, e.Checked = true, e.Check != ""; e.Checked {
			e.Log = t.logPath(e.Session)
		}
		e.land(merges[len(merges)-1].Commit, notes)
		if now, err := t.read(e.Session); err == nil && now.Token == e.Token { // its asker may have died, and another have come
			_ = t.record(e)
		}
	}
	return nil
}
