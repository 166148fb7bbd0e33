package racing

import (
	"context"
	"errors"
	"reflect"
	"sync"
	"time"

	"multichat/engine/fault"
	"multichat/engine/race"
	"multichat/locks"
)

const (
	// ChecksAtOnce is for the contestants of one race. The base's runs beside them.
	ChecksAtOnce = 4
	// beat is the longest pause between two looks.
	beat = time.Second
	// sleep is a pause so long that the machine must have been asleep.
	sleep = 30 * time.Second
	// mostTries is for a step that fails, after which that is its result.
	mostTries = 4
)

// A runner drives one race. Only its loop touches the flights.
type runner struct {
	Steps
	id      race.ID
	checks  chan struct{} // a place for each that may run
	flights map[subject]*flight
	landed  chan *flight
	working sync.WaitGroup
	settled time.Time // since when the contestants have been
}

// A subject is a contestant's name, or one of these, which no name can be.
type subject string

const (
	ofBase  subject = "\x00base"
	ofJudge subject = "\x00judge"
)

// A flight is a subject's latest step. Each subject has one at a time.
type flight struct {
	round  int
	cancel context.CancelCauseFunc // nil once it has ended
	err    error
	tries  int       // that have failed in a row
	ended  time.Time // and how long it took
	took   time.Duration
}

// errOvertaken ends a step whose result is no longer wanted.
var errOvertaken = errors.New("overtaken")

// Run does what is due in a race until nothing is, unless the race has a runner.
func (s Steps) Run(ctx context.Context, id race.ID) error {
	release, taken, err := s.Races.Try(ctx, id, race.Running)
	if !taken && err == nil {
		return nil
	} else if !taken { // its folder has been deleted
		_, err := s.Races.Leave(ctx, id, func() {})
		return err
	}
	defer release()
	ctx, cancel := context.WithCancel(ctx)
	run := &runner{Steps: s, id: id, checks: make(chan struct{}, ChecksAtOnce), flights: map[subject]*flight{}, landed: make(chan *flight)}
	defer run.working.Wait()
	defer cancel()
	changed := make(chan struct{}, 1)
	run.working.Go(func() {
		s.Watch(ctx, func() {
			select {
			case changed <- struct{}{}:
			default:
			}
		})
	})
	run.giveBack(ctx, s.Races.LastBeat(id), false)
	for last := time.Now().Round(0); ; last = time.Now().Round(0) { // by the wall clock, which alone goes on during sleep
		s.Races.Beat(id)
		if left, err := run.step(ctx, release); left {
			return err
		}
		select {
		case <-changed:
		case f := <-run.landed:
			f.cancel = nil
		case <-time.After(beat):
		case <-ctx.Done():
			return nil
		}
		if time.Since(last) > sleep {
			run.giveBack(ctx, last, true)
		}
	}
}

// giveBack keeps the time since a moment from counting against those that could not work in it: all, or those whose session died.
func (run *runner) giveBack(ctx context.Context, since time.Time, all bool) {
	if time.Since(since) < 2*beat {
		return
	}
	_, _ = run.Races.Change(ctx, run.id, func(r *race.Record) error { // else they have less time
		for i := range r.Contestants {
			c := &r.Contestants[i]
			presence, _ := run.Sessions.Presence(c.Session)
			record, _ := run.Sessions.Read(c.Session)
			if c.End == "" && c.Began.Before(since) && (all || !presence.Owned || record.Started.After(since)) {
				c.Began = c.Began.Add(time.Since(since))
			}
		}
		return nil
	})
}

// step begins whatever is due. What goes wrong here is met again by the next.
func (run *runner) step(ctx context.Context, release locks.Release) (left bool, _ error) {
	r, err := run.Races.Read(run.id)
	switch {
	case err != nil || !r.Due():
		if run.ground() {
			return run.Races.Leave(ctx, run.id, release)
		}
	case r.Phase == race.Forming:
		return true, run.takeBack(ctx, run.id, release)
	case r.Unsent != nil && run.Races.Held(run.id, race.Sending):
		run.overtake(r)
	case r.Unsent != nil:
		_, _ = run.Races.Change(ctx, run.id, func(r *race.Record) error {
			if !run.Races.Held(run.id, race.Sending) {
				endSend(r, nil)
			}
			return nil
		})
	case r.Picking() && !run.Races.Held(run.id, race.Picking):
		run.recoverPick(ctx, r)
	case r.Closing:
		if run.ground() && !run.Races.Held(run.id, race.Picking) && run.wrapUp(ctx, r) == nil {
			return run.step(ctx, release)
		}
	case r.Phase == race.Open:
		seen, err := run.see(ctx, r, nil)
		if err != nil {
			break
		}
		switch fresh, err := run.update(ctx, r, seen); {
		case err != nil:
		case reflect.DeepEqual(fresh, r):
			run.advance(ctx, r, seen)
		default: // it may have a follow-up that is newer than the sight, in which the contestant looks as if it had ended
			return run.step(ctx, release)
		}
	default:
		run.overtake(r)
	}
	return false, nil
}

// ground ends all steps, and reports whether they have.
func (run *runner) ground() (quiet bool) {
	quiet = true
	for _, f := range run.flights {
		if f.cancel != nil {
			f.cancel(errOvertaken)
			quiet = false
		}
	}
	return quiet
}

// overtake ends the steps that the record has left behind.
func (run *runner) overtake(r race.Record) {
	for who, f := range run.flights {
		c := r.Contestant(race.Name(who))
		if f.cancel != nil && (c != nil && c.Round != f.round || who == ofJudge && !r.NeedsJudge()) {
			f.cancel(errOvertaken)
		}
	}
}

func (run *runner) advance(ctx context.Context, r race.Record, seen sight) {
	run.overtake(r)
	for _, c := range r.Contestants {
		if !c.Settled() && (!r.Picking() || r.Pick.Contestant != c.Name) {
			run.follow(ctx, r, c, run.factsOf(c, seen))
		}
	}
	if r.Room != "" {
		run.Rooms.Revive()
	}
	if !r.Settled() {
		run.settled = time.Time{}
	} else if run.settled.IsZero() {
		run.settled = time.Now()
	}
	if r.NeedsBase() {
		run.fly(ctx, ofBase, 0, func(ctx context.Context, _ bool) error { return run.checkBase(ctx, r) })
		run.hurryBase(r)
	}
	if r.NeedsJudge() {
		run.fly(ctx, ofJudge, 0, func(ctx context.Context, _ bool) error { return run.judge(ctx, r) })
	}
}

// fly begins a step, unless the subject has one, or its last has just failed. The step is told if this is its last try.
func (run *runner) fly(ctx context.Context, who subject, round int, step func(ctx context.Context, isLast bool) error) {
	f := &flight{round: round}
	if before := run.flights[who]; before != nil && before.cancel != nil {
		return
	} else if before != nil && before.round == round && before.err != nil {
		if f.tries = before.tries; time.Since(before.ended) < beat {
			return
		}
	}
	run.flights[who] = f
	wanted, cancel := context.WithCancelCause(ctx)
	f.cancel = cancel
	run.working.Go(func() {
		defer cancel(nil)
		began := time.Now()
		if f.err = step(wanted, f.tries+1 >= mostTries); f.err != nil && !isWait(f.err) {
			f.tries++
		}
		f.ended, f.took = time.Now(), time.Since(began)
		select {
		case run.landed <- f:
		case <-ctx.Done():
		}
	})
}

// isWait is true of a failure that time mends, and that so is no try.
func isWait(err error) bool {
	return fault.Is(err, "NO_FREE_SLOT") || errors.Is(err, errOvertaken) || errors.Is(err, errNotYet)
}

var errNotYet = errors.New("not yet")

// amend changes a contestant, unless it has gone on to another round.
func (s Steps) amend(ctx context.Context, id race.ID, was race.Contestant, change func(*race.Contestant)) error {
	_, err := s.Races.Change(ctx, id, func(r *race.Record) error {
		c := r.Contestant(was.Name)
		if c.Round != was.Round {
			return errOvertaken
		}
		change(c)
		return nil
	})
	return err
}

// each acts on all of the contestants side by side.
func each(all []race.Contestant, act func(int, race.Contestant)) {
	var acting sync.WaitGroup
	for i, c := range all {
		acting.Go(func() { act(i, c) })
	}
	acting.Wait()
}
