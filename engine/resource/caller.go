package resource

import (
	"cmp"
	"context"
	"net"
	"os"
	"slices"
	"strings"

	"multichat/engine/environ"
	"multichat/engine/fault"
	"multichat/engine/proc"
	"multichat/engine/session"
	"multichat/locks"
)

// A caller is the process that has connected to a relay, and whom it works for. That is told by
// the process and never by the port, which a daemon keeps from the session that started it.
type caller struct {
	relay   *Relay
	process proc.Process
	session session.ID // empty outside one
	within  []locks.Token
	// lineage runs from the process that asked for the work to its last ancestor in the session.
	lineage []proc.Process
	// daemon is set if the work is done by a Gradle daemon, and idle if that has no build.
	daemon, idle bool
}

func (r *Relay) meet(conn net.Conn) (*caller, error) {
	peers, err := proc.Peer(conn)
	var lineage []proc.Process
	if len(peers) > 0 && peers[0].IsMine() {
		lineage, err = proc.LineageOf(peers[0].PID)
	}
	if len(lineage) == 0 {
		refusal := fault.Invalid("ADB_CLIENT_UNKNOWN", "this port serves only the programs of the user whose session has it")
		if err != nil {
			refusal = fault.Failed("ADB_CLIENT_UNKNOWN", "cannot tell which program has connected: %w", err)
		}
		return nil, refusal.Next("Reach adb's own server, under multichat lock.")
	}
	c := &caller{relay: r, process: lineage[0]}
	if i := slices.IndexFunc(lineage, proc.Process.IsGradleDaemon); i >= 0 {
		r.noteDaemon(lineage[i])
		if builder := builderOf(lineage[i]); len(builder) > 0 {
			c.daemon, lineage = true, builder
		} else if c.idle = i == 0; c.idle {
			c.lineage = lineage[:1] // its variables are those of a build that is over
			return c, nil
		}
	}
	if i := slices.IndexFunc(lineage, proc.Process.RunsOthersWork); i > 0 {
		lineage = lineage[:i]
	}
	c.place(lineage)
	return c, nil
}

// builderOf is the lineage of the gradlew whose build a daemon runs. It runs one at a time.
func builderOf(daemon proc.Process) []proc.Process {
	callers, _ := daemon.Callers()
	if len(callers) == 0 {
		return nil
	}
	// One that finds the daemon busy is connected for a moment too, but is the younger.
	lineage, _ := proc.LineageOf(slices.MinFunc(callers, func(a, b proc.Process) int { return cmp.Compare(a.Start, b.Start) }).PID)
	return lineage
}

// place finds the session and the holds that a lineage runs under. Any of its
// processes may lack the variables: one may clear them, and MSYS2's hide them.
func (c *caller) place(lineage []proc.Process) {
	var named string
	top := 0
	for i, p := range lineage {
		lookup := environ.Lookup(p.Environ())
		id, _ := lookup(session.IDVariable)
		if named = cmp.Or(named, id); id != named {
			continue
		}
		top = i
		tokens, _ := lookup(TokenVariable)
		for token := range strings.FieldsSeq(tokens) {
			if !slices.Contains(c.within, locks.Token(token)) {
				c.within = append(c.within, locks.Token(token))
			}
		}
	}
	if c.session = c.relay.broker.partyNamed(named); named == "" { // nothing says where its command ends
		top = 0
	}
	c.lineage = lineage[:top+1]
}

// heldAbove is what relays hold for the command that this process is a part of, after its session has ended.
func (b *Broker) heldAbove(ctx context.Context) (tokens []locks.Token) {
	all, _ := b.table.List(ctx) // without them it waits, until the relay lets go
	lineage, _ := proc.LineageOf(os.Getpid())
	for _, ticket := range all {
		if top := noteOf(ticket).Top; slices.ContainsFunc(lineage, func(p proc.Process) bool { return p.Identity == top }) {
			tokens = append(tokens, ticket.Token)
		}
	}
	return tokens
}
