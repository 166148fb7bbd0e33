package resource

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"multichat/engine/adb"
	"multichat/engine/environ"
	"multichat/engine/proc"
	"multichat/engine/session"
)

// HeirCommand is the hidden command that must call Broker.Heir.
const HeirCommand = "adb-relay"

// How often an heir tries to get its port, and then looks whether it is still needed.
const (
	firstHeirCheck = 10 * time.Millisecond
	portCheck      = 200 * time.Millisecond
	heirCheck      = 2 * time.Second
)

// A bequest is a relay's port, which a Gradle daemon or a tmux server keeps for its whole
// life. Were it closed, their next build would find no device, or start a server of its own there.
type bequest struct {
	Route   adb.Route
	Daemons []proc.Identity
}

// dependants is the daemons that were started with a route, or are known to have used it.
func dependants(route adb.Route, known []proc.Identity) []proc.Process {
	daemons, _ := proc.Others(func(p proc.Process) bool {
		return slices.Contains(known, p.Identity) || p.RunsOthersWork() && p.Getenv(adb.RouteVariable) == route.String()
	})
	return daemons
}

func (b *Broker) startHeir(route adb.Route, daemons []proc.Identity, env []string) {
	order, _ := json.Marshal(bequest{route, daemons}) // plain fields cannot fail
	env = environ.Without(slices.Clone(adb.Direct(env)), session.IDVariable, TokenVariable)
	_ = proc.Detach(proc.AgainFor(b.sessions.Home, env, HeirCommand, string(order))) // without it they fail, and use no device
}

// Bequeath starts the heirs of a session whose owner was killed.
func (b *Broker) Bequeath(id session.ID, env []string) {
	daemons, _ := proc.Others(func(p proc.Process) bool { return p.RunsOthersWork() && p.Getenv(session.IDVariable) == string(id) })
	routes := map[adb.Route]bool{}
	for _, daemon := range daemons {
		if route, ok := adb.ParseRoute(daemon.Getenv(adb.RouteVariable)); ok && !routes[route] && findADB(daemon.Environ()) != "" {
			routes[route] = true
			b.startHeir(route, nil, env)
		}
	}
}

// Heir serves a finished session's port for as long as a daemon knows it.
func (b *Broker) Heir(ctx context.Context, args, env []string) error {
	var order bequest
	if len(args) != 1 || json.Unmarshal([]byte(args[0]), &order) != nil || order.Route.Port == 0 {
		return fmt.Errorf("%s is started by a session alone", HeirCommand)
	}
	var r *Relay
	defer func() { r.Close(ctx) }()
	var daemons []proc.Process
	for pause := firstHeirCheck; ; pause = min(2*pause, heirCheck) {
		if r == nil { // the session keeps the port while a build of another's runs through it
			r, _ = b.openRelay("", order.Route, env)
		}
		if len(daemons) == 0 || !daemons[0].Alive() {
			if daemons = dependants(order.Route, append(r.knownDaemons(), order.Daemons...)); len(daemons) == 0 {
				return nil
			}
		}
		if r == nil {
			pause = min(pause, portCheck)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil
		}
	}
}
