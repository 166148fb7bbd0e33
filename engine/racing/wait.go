package racing

import (
	"cmp"
	"context"
	"time"

	"multichat/engine/race"
)

// pace is how often a wait looks at first. A long one slows down.
const pace = 100 * time.Millisecond

// Wait returns the race once it no longer goes on by itself. tell is given each look.
func (s Steps) Wait(ctx context.Context, id race.ID, tell func(race.View)) (race.View, error) {
	return s.until(ctx, id, func(now race.View) bool {
		tell(now)
		return !now.State.Busy()
	})
}

// AwaitPick returns once a pick has failed, or has landed and the others are put away.
func (s Steps) AwaitPick(ctx context.Context, id race.ID) {
	_, _ = s.until(ctx, id, func(now race.View) bool { return now.State != race.Landing }) // the caller looks again
}

// AwaitStop returns once a stop has closed the sessions. A follow-up may have the race running again by then.
func (s Steps) AwaitStop(ctx context.Context, id race.ID) (closed bool) {
	_, err := s.until(ctx, id, func(race.View) bool {
		r, _ := s.Races.Read(id) // the caller looks again
		return !r.Closing
	})
	return err == nil
}

func (s Steps) until(ctx context.Context, id race.ID, enough func(race.View) bool) (race.View, error) {
	for began := time.Now(); ; {
		view, err := s.Look(ctx, id)
		if err != nil {
			return view, cmp.Or(context.Cause(ctx), err)
		} else if enough(view) {
			return view, nil
		}
		select {
		case <-time.After(min(max(time.Since(began)/100, pace), beat)):
		case <-ctx.Done():
			return view, context.Cause(ctx)
		}
	}
}
