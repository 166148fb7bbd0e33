package commander

import (
	"context"
	"errors"

	"multichat/engine"
	"multichat/locks"
)

// elsewhere is the switches that are On in the user's other homes. They open
// the same access, since a user has one Desktop Commander authorization.
func (s *Switch) elsewhere() (on []*Switch) {
	for _, sessions := range s.e.Sessions.Neighbours() {
		other := New(&engine.Engine{Home: sessions.Home, Settings: s.e.Settings, Sessions: sessions}, s.accounts)
		if held, _ := locks.Held(other.lockPath()); held {
			on = append(on, other)
		}
	}
	return on
}

func (s *Switch) onThere() string { return "remote access is On in your other home, " + s.e.Home.Dir }

// Off returns once nothing of Desktop Commander runs, whichever home started it.
// wasOn tells whether the status's Ended is this call's doing.
func (s *Switch) Off(ctx context.Context) (status Status, wasOn bool, err error) {
	status, wasOn, err = s.off(ctx)
	for _, other := range s.elsewhere() {
		var failed error
		status, wasOn, failed = other.off(ctx)
		err = errors.Join(err, failed)
	}
	return status, wasOn, err
}

// stopAll is the emergency stop, which begins with any other home's tree.
func (s *Switch) stopAll(ctx context.Context, dryRun bool, note func(Step)) {
	for _, other := range s.elsewhere() {
		step := other.kill(ctx, nil, dryRun, earlyKill{})
		step.Detail = "in " + other.e.Home.Dir + ": " + step.Detail
		note(step)
	}
	s.emergency(ctx, dryRun, note)
}
