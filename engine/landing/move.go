package landing

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"multichat/engine/fault"
	"multichat/engine/proc"
	"multichat/engine/review"
	"multichat/gitops"
)

// advance tries again for a while if another Git is at work in the checkout, which costs less than another check.
func (t turn) advance(ctx context.Context, tip gitops.SHA, chain []link) (err error) {
	var checkout string
	for pause := pace; pause < 5*time.Second; pause *= 2 {
		if checkout, err = t.move(ctx, tip, chain); !fault.Is(err, "CHECKOUT_BUSY") {
			break
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	switch {
	case err == nil:
		t.afterMove(ctx, checkout, chain[0].Limit)
		return nil
	case errors.Is(err, errOvertaken) || ctx.Err() != nil:
		return err
	case fault.Is(err, "LOCAL_FILES_IN_THE_WAY") || hasMoved(ctx, chain[0].merge.Record, tip):
		return errOvertaken // the next chain finds whose files they are
	}
	return cmp.Or(t.change(entriesOf(chain), func(e *entry) { e.fail(err) }), errOvertaken)
}

// move is the only place where a landing moves a branch: from the tip that the chain was made on, to the commit that was checked.
func (t turn) move(ctx context.Context, tip gitops.SHA, chain []link) (checkout string, _ error) {
	for _, l := range chain {
		if _, err := t.offer(l.entry); err != nil { // it was discarded meanwhile
			t.refuse(l.entry, err)
			return "", errOvertaken
		}
	}
	m, err := t.reviewer.Begin(ctx, chain[0].merge.Record)
	if err != nil {
		return "", err
	}
	defer m.End()
	m.HookLater = true
	release, err := t.deciding(chain[0].Repository)
	if err != nil {
		return "", err
	}
	defer release()
	if m.Tip != tip || m.Into != chain[0].Into || slices.ContainsFunc(chain, func(l link) bool { return !t.isPending(l.entry) }) {
		return "", errOvertaken
	}
	var merges []review.Candidate
	for _, l := range chain {
		merges = append(merges, l.merge)
	}
	if err := m.Advance(ctx, "multichat land", merges...); err != nil {
		return "", err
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
	return m.Checkout(), nil
}

// afterMove runs the post-merge hook in the branch's checkout, if it has one. That comes once the landing
// is on record and no lock is held, and has a limit, since the queue waits for it.
func (t turn) afterMove(ctx context.Context, checkout string, limit time.Duration) {
	if checkout == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	group := proc.Marked(rand.Text())
	if gitops.At(checkout).WithEnv(group.Mark).AfterMerge(ctx); ctx.Err() != nil {
		_, _ = t.sessions.Stopper().Stop(group.Members) // Git does not stop its hooks, and there is no more to do about one that stays
	}
}
