package resource

import (
	"context"
	"net"
	"slices"
	"sync"

	"multichat/engine/adb"
	"multichat/engine/fault"
	"multichat/engine/proc"
	"multichat/engine/session"
)

// A Relay stands between a session's programs and adb's server, and takes the locks
// that classification and the shims could not foresee. A nil Relay does nothing.
type Relay struct {
	broker *Broker
	proxy  *adb.Proxy
	env    []string   // of its programs, without the route
	own    session.ID // empty once it has been inherited

	starting sync.Mutex // the real server
	watching sync.WaitGroup

	mu      sync.Mutex
	turns   []*turn
	lines   []*line
	hosted  proc.Identity
	daemons []proc.Identity // those that have learnt the port by connecting
	met     bool
	watched bool
	stopped bool
}

// OpenRelay opens one for the programs that a session starts with env. It is nil if env names a server of a kind that only adb can reach.
func (b *Broker) OpenRelay(id session.ID, env []string) (*Relay, error) {
	if server := adb.ServerOf(env); server.Known() {
		return b.openRelay(id, adb.Route{Server: server}, env)
	}
	return nil, nil
}

func (b *Broker) openRelay(id session.ID, route adb.Route, env []string) (*Relay, error) {
	settings := b.sessions.Settings.Current()
	proxy, err := adb.Listen(route, func(port int) bool {
		return port >= settings.PortRangeStart && port < settings.PortRangeStart+settings.PortRangeCount
	})
	if err != nil {
		return nil, fault.Failed("ADB_RELAY_FAILED", "adb takes no lock when it is called by its full path, since no local port could be opened for it: %w", err).
			Next("Wrap such commands in multichat lock.")
	}
	r := &Relay{broker: b, proxy: proxy, env: adb.Direct(env), own: id}
	proxy.Serve(func(conn net.Conn) (adb.Client, error) {
		r.locked(func() { r.met = true })
		return r.meet(conn)
	})
	return r, nil
}

// Env is env with adb's clients pointed at the relay.
func (r *Relay) Env(env []string) []string {
	if r == nil {
		return adb.Direct(env)
	}
	return r.proxy.Route.Env(env)
}

func (r *Relay) locked(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
}

// A line is a command that one of the session's shells is running.
type line struct {
	shells proc.Finder
	since  proc.Moment
	text   string
	over   bool // guarded by the relay
}

// During says that a shell runs a command. A device that it uses is held until ended is called,
// and after that for as long as the programs that used it run.
func (r *Relay) During(shell proc.Group, since proc.Moment, text string) (ended func()) {
	if r == nil {
		return func() {}
	}
	l := &line{shells: shell.Shells, since: since, text: text}
	r.locked(func() { r.lines = append(r.lines, l) })
	return func() {
		r.locked(func() {
			l.over, r.lines = true, slices.DeleteFunc(r.lines, func(other *line) bool { return other == l })
		})
		r.Sweep()
	}
}

// Hosts names the group on the session's terminal.
func (r *Relay) Hosts(group proc.Group) {
	if r != nil {
		r.locked(func() { r.hosted = group.Leader })
	}
}

func (r *Relay) noteDaemon(daemon proc.Process) {
	r.locked(func() {
		if !slices.Contains(r.daemons, daemon.Identity) {
			r.daemons = append(r.daemons, daemon.Identity)
		}
	})
}

func (r *Relay) knownDaemons() (daemons []proc.Identity) {
	if r != nil {
		r.locked(func() { daemons = slices.Clone(r.daemons) })
	}
	return daemons
}

// Stop is for when the session's programs have gone. It gives their devices back, and starts
// an heir for the port if a daemon still knows it. What runs for other sessions goes on.
func (r *Relay) Stop() {
	if r == nil {
		return
	}
	var again, met bool
	daemons := r.knownDaemons()
	r.locked(func() { again, r.stopped, met = r.stopped, true, r.met })
	if again {
		return
	}
	if r.own != "" && (met || findADB(r.env) != "") && len(dependants(r.proxy.Route, daemons)) > 0 {
		r.broker.startHeir(r.proxy.Route, daemons, r.env)
	}
	r.Sweep()
}

// Close stops the relay, and waits until ctx ends for the builds that a daemon is running through it for other sessions.
func (r *Relay) Close(ctx context.Context) {
	if r == nil {
		return
	}
	r.Stop()
	for ctx.Err() == nil {
		var next *turn
		r.locked(func() {
			if len(r.turns) > 0 {
				next = r.turns[0]
			}
		})
		if next == nil {
			break
		}
		select {
		case <-next.life.Done():
		case <-ctx.Done():
		}
	}
	r.proxy.Close()
	r.endTurns(func(*turn) bool { return true })
	r.watching.Wait()
}

// CloseNow is Close with no wait.
func (r *Relay) CloseNow() {
	ended, end := context.WithCancel(context.Background())
	end()
	r.Close(ended)
}
