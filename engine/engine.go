// Package engine opens a home and wires the parts that work in it. It starts sessions
// and runs the chores. The faces reach it only through package ops.
package engine

import (
	"context"
	"errors"
	"os"
	"time"

	"multichat/engine/check"
	"multichat/engine/cleanup"
	"multichat/engine/config"
	"multichat/engine/landing"
	"multichat/engine/lease"
	"multichat/engine/race"
	"multichat/engine/resource"
	"multichat/engine/review"
	"multichat/engine/room"
	"multichat/engine/session"
	"multichat/engine/shell"
	"multichat/engine/state"
)

// Engine is an open home.
type Engine struct {
	Home     state.Home
	Settings *config.File
	Sessions *session.Store
	Broker   *resource.Broker
	Cleanup  *cleanup.Cleaner
	Review   *review.Reviewer
	Fresh    check.Fresh
	Landings *landing.Queue
	Leases   *lease.Store
	Rooms    *room.Store // its Backends is for the caller to set
	Races    *race.Store
}

// Open opens the home in dir, or the usual one if dir is empty. defaults is the
// shipped config.json. The settings are not read yet, so that a command can mend them.
func Open(dir string, defaults []byte) (*Engine, error) {
	home, err := state.Locate(dir)
	if err != nil {
		return nil, err
	}
	if err := home.Open(); err != nil {
		return nil, err
	}
	e := &Engine{Home: home, Settings: config.NewFile(home, defaults)}
	e.Sessions = session.NewStore(home, e.Settings)
	e.Sessions.Teardown = func(ctx context.Context, record session.Record) func() {
		return shell.TearDown(ctx, e.Sessions, e.Broker, record)
	}
	e.Sessions.Abandoned = func(id session.ID) { e.Broker.Bequeath(id, e.Sessions.WithoutKeys(os.Environ())) }
	e.Leases = lease.NewStore(e.Sessions)
	e.Sessions.Leases = e.Leases.StateOf
	e.Broker = resource.New(e.Sessions, e.Leases)
	e.Cleanup = cleanup.New(e.Sessions)
	e.Review = review.New(e.Sessions, e.Cleanup)
	e.Fresh = check.Fresh{Sessions: e.Sessions, Broker: e.Broker}
	e.Landings = landing.New(e.Sessions, e.Fresh, e.Cleanup, e.Review)
	e.Rooms = room.NewStore(home, e.Settings, e.detachRunner)
	e.Rooms.Sessions = roomSessions{e}
	e.Races = race.NewStore(home)
	e.Review.Taken = func(ctx context.Context, id session.ID) {
		e.Landings.ForgetFailure(id)
		e.countAsPicked(ctx, id)
	}
	e.join()
	return e, nil
}

// join shows the user's other homes what this one holds. If it cannot, a look
// still works, and whatever claims a port or a resource says why.
func (e *Engine) join() {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	_ = e.Home.Join(ctx, func() error { return errors.Join(e.Sessions.ClaimPorts(), e.Leases.ClaimResources()) })
}
