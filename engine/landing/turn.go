package landing

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"time"

	"multichat/engine/fault"
	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/locks"
)

// maxRetries bounds the rounds in a row that decide nothing, because the branch or its checkout changed under them.
const maxRetries = 10

// A turn is one asker's time at a repository's queue.
type turn struct {
	*Queue
	own      []entry
	resource locks.Resource
}

// takeTurn waits for the repository, unless an earlier asker decides these entries too, and then works until they are decided.
func (q *Queue) takeTurn(ctx context.Context, own []*asked) {
	t := turn{Queue: q, resource: locks.Resource("landing:" + keyOf(own[0].Repository))}
	for _, a := range own {
		t.own = append(t.own, a.entry)
	}
	needed, done := until(ctx, func() bool { return !t.isNeeded() })
	note, _ := json.Marshal(asker{q.home.Key(), os.Getpid()}) // plain fields cannot fail
	hold, err := q.turns.Acquire(needed, locks.Ticket{Token: locks.NewToken(), Resources: []locks.Resource{t.resource}, Note: note}, locks.Patience{Waiting: t.nameHolder})
	if done(); err == nil {
		defer hold.Release()
		err = t.work(ctx)
	}
	for _, e := range t.own {
		if err != nil && ctx.Err() == nil {
			q.refuse(e, err)
		}
	}
}

// An asker is what a ticket says of its process.
type asker struct {
	Home state.HomeKey `json:"home"`
	PID  int           `json:"pid"`
}

func askerOf(ticket locks.Ticket) (a asker) {
	_ = json.Unmarshal(ticket.Note, &a) // an unreadable ticket has none
	return a
}

// nameHolder says whom the entries wait for, since that may be another home's landing, or one that was suspended.
func (t turn) nameHolder(wait locks.Wait) {
	if len(wait.Holders) == 0 {
		return
	}
	holder := askerOf(wait.Holders[0])
	step := fmt.Sprintf("%s, which PID %d has", waiting, holder.PID)
	if home, present := t.home.Neighbour(holder.Home); present && holder.Home != t.home.Key() {
		step += " for the home " + home.Dir
	}
	_ = t.change(t.own, func(e *entry) { // it is only for show
		if e.State == session.LandingQueued {
			e.Step = step
		}
	})
}

// until is a context that ends once the condition holds.
func until(ctx context.Context, holds func() bool) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pace):
				if holds() {
					cancel()
				}
			}
		}
	}()
	return ctx, cancel
}

func (t turn) isNeeded() bool { return slices.ContainsFunc(t.own, t.isPending) }

func (t turn) work(ctx context.Context) error {
	for retries := 0; t.isNeeded() && ctx.Err() == nil; {
		batch := t.gather(ctx)
		if len(batch) == 0 {
			continue
		}
		err := t.round(ctx, batch)
		if err := t.change(batch, func(e *entry) { e.enter(session.LandingQueued, waiting) }); err != nil {
			return err
		}
		if retries++; slices.ContainsFunc(batch, func(e entry) bool { return !t.isPending(e) }) {
			retries = 0
		}
		if err == nil && retries == maxRetries {
			err = fault.Busy("LAND_BRANCH_MOVING", "%s or its checkout changed during each of %d checks", batch[0].Into, maxRetries).
				Next("Nothing was changed. See that nothing else commits there meanwhile, then land it again.")
		}
		if err != nil && ctx.Err() == nil { // it is no one session's fault
			retries = 0
			if err := t.change(batch, func(e *entry) { e.fail(err) }); err != nil {
				return err
			}
		}
	}
	return nil
}

// gather gives askers who came at the same moment the time to join, since that saves a whole check.
func (t turn) gather(ctx context.Context) []entry {
	const pause, longest = 250 * time.Millisecond, 2 * time.Second
	batch := t.batch(ctx)
	for began := time.Now(); len(batch) > 0 && batch[0].Check != "" && time.Since(began) < longest; batch = t.batch(ctx) {
		rest := pause - time.Since(batch[len(batch)-1].Queued).Abs()
		if rest <= 0 {
			break
		}
		time.Sleep(rest)
	}
	return batch
}

// batch is the head of the queue, as far as one check can speak for it and no other home's asker came between.
func (t turn) batch(ctx context.Context) (batch []entry) {
	tickets, _ := t.turns.List(ctx) // without them, only the order among homes suffers
	other := slices.IndexFunc(tickets, func(ticket locks.Ticket) bool {
		return slices.Contains(ticket.Resources, t.resource) && askerOf(ticket).Home != t.home.Key()
	})
	for _, e := range t.entries() {
		if e.Repository != t.own[0].Repository || !e.pending() || e.Head == "" {
			continue
		}
		isOwn := slices.ContainsFunc(t.own, func(own entry) bool { return own.Token == e.Token })
		if len(batch) > 0 && (!e.goesWith(batch[0]) || other >= 0 && !isOwn && e.Queued.After(tickets[other].Since)) {
			break
		}
		batch = append(batch, e)
	}
	return batch
}
