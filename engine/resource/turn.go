package resource

import (
	"context"
	"slices"
	"time"

	"multichat/engine/adb"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/session"
	"multichat/locks"
)

// idleDaemonWait ends a wait that may be for the very build that the daemon runs, if that could not be told.
const idleDaemonWait = time.Minute

// A work is one command, as a relay tells it from the others.
type work struct {
	line    *line         // if one of the session's shells runs it
	top     proc.Identity // else its first process, or the prompt that it was typed at
	session session.ID
}

// A turn is one command's hold on one device, or its wait for it.
type turn struct {
	work     work
	resource locks.Resource
	token    locks.Token
	pause    time.Duration
	prompt   *proc.Process   // if the command was typed there
	asking   chan struct{}   // has a value while a connection waits for the hold
	life     context.Context // ends once the hold has been given back
	end      context.CancelFunc
	cuts     bool // its connections end with it

	// The rest is guarded by the relay.
	hold     *Hold
	users    []proc.Identity
	open     int  // connections
	began    bool // the device has been used
	lastOpen time.Time
	lastSeen time.Time   // when a user was last alive
	since    proc.Moment // the same, to compare with other processes
}

// Use joins the turn of the caller's command, and waits for it.
func (c *caller) Use(ctx context.Context, serial string) (adb.Use, error) {
	resource, err := locks.Serial(serial)
	if serial == "" || err != nil {
		resource = locks.ADBDefault
	}
	r := c.relay
	t, request := c.join(resource)
	u := use{r, t}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(t.life, cancel)() // a daemon stays connected when its build is given up
	select {
	case t.asking <- struct{}{}:
		defer func() { <-t.asking }()
	case <-ctx.Done():
		u.End()
		return nil, context.Cause(ctx)
	}
	held, within := false, slices.Clone(c.within)
	r.locked(func() {
		held = t.hold != nil
		for _, other := range r.turns {
			if other != t && other.work == t.work && c.session == "" { // in a session, they are one party already
				within = append(within, other.token)
			}
		}
	})
	if held {
		return u, nil
	}
	request.Resources = r.broker.names(ctx, r.proxy.Route.Server, request.Resources)
	hold, err := r.broker.take(ctx, request, locks.Ticket{Token: locks.NewToken(), Within: within})
	if err != nil {
		u.End()
		return nil, err
	}
	r.locked(func() {
		if err = t.life.Err(); err == nil {
			t.hold, t.token = hold, hold.token
		}
	})
	if err != nil {
		hold.Release()
		return nil, err
	}
	return u, nil
}

// join finds the command's turn for a resource, or makes one.
func (c *caller) join(resource locks.Resource) (*turn, Request) {
	r := c.relay
	var lines []*line
	var hosted proc.Identity
	r.locked(func() { lines, hosted = slices.Clone(r.lines), r.hosted })
	roles := rolesOf(c.lineage, hosted)
	found := commandOf(roles)
	top := c.lineage[found.top]
	t := &turn{
		work: work{top: top.Identity, session: c.session}, resource: resource, pause: found.pause, cuts: c.daemon,
		asking: make(chan struct{}, 1),
	}
	request := Request{Session: c.session, Resources: []locks.Resource{resource}, Command: plain.Command(top.Args()), Program: top.Program(), relayed: true}
	switch l := lineOf(lines, c.lineage, roles); {
	case c.idle:
		t.pause, request.Deadline = 0, time.Now().Add(idleDaemonWait)
	case l != nil && c.session != "":
		t.work, t.pause, request.Command = work{line: l, session: c.session}, commandPause, l.text
	case found.typed:
		t.prompt = &c.lineage[found.top+1]
		t.work.top = t.prompt.Identity
	}
	if c.session == "" && !c.idle {
		t.pause, request.top = guessPause, t.work.top
	}
	r.locked(func() {
		if i := slices.IndexFunc(r.turns, func(other *turn) bool { return other.work == t.work && other.resource == resource }); i >= 0 {
			t = r.turns[i]
		} else {
			t.life, t.end = context.WithCancel(context.Background())
			r.turns = append(r.turns, t)
		}
		for i, p := range c.lineage[:found.top+1] {
			if (i == 0 || i == found.top) && (t.work.line == nil || roles[i] != prompt) && !slices.Contains(t.users, p.Identity) {
				t.users = append(t.users, p.Identity)
			}
		}
		t.open, t.lastSeen, t.since = t.open+1, time.Now(), proc.Now()
		if !r.watched {
			r.watched = true
			r.watching.Go(r.watch)
		}
	})
	return t, request
}

// lineOf is the running command that a lineage comes of, unless an agent stands between them.
func lineOf(lines []*line, lineage []proc.Process, roles []role) *line {
	for _, l := range lines {
		shells, _ := l.shells()
		i := slices.IndexFunc(lineage, func(p proc.Process) bool {
			return slices.ContainsFunc(shells, func(shell proc.Process) bool { return shell.Identity == p.Identity })
		})
		if i == 0 || i > 0 && lineage[i-1].StartedAfter(l.since) && !slices.Contains(roles[:i], anAgent) {
			return l
		}
	}
	return nil
}

// A use is one connection's share in a turn.
type use struct {
	relay *Relay
	turn  *turn
}

func (u use) Began() { u.relay.locked(func() { u.turn.began = true }) }

func (u use) Over() <-chan struct{} {
	if u.turn.cuts {
		return u.turn.life.Done()
	}
	return nil
}

func (u use) End() {
	u.relay.locked(func() { u.turn.open, u.turn.lastOpen = u.turn.open-1, time.Now() })
	u.relay.endTurns((*turn).unused)
}
