// Package resource hands devices and other named things to one party at a time.
// It joins the fair queue to what the queue does not know: sessions, their
// processes, leases and attached devices.
package resource

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"multichat/engine/adb"
	"multichat/engine/fault"
	"multichat/engine/lease"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/session"
	"multichat/locks"
)

// TokenVariable lists the holds that a process runs under, outermost first.
const TokenVariable = "MULTICHAT_LOCK_TOKEN"

// commandWidth keeps a long heredoc out of the table, which every waiter reads.
const commandWidth = 200

// maxResources bounds one request. Every waiter compares each of them with each of its own.
const maxResources = 64

// Broker is one home's way to the resources, which all of the user's homes share.
type Broker struct {
	Sharing Sharing

	sessions *session.Store
	leases   *lease.Store
	table    *locks.Table
	within   []locks.Token
}

// New is the broker for this process, under whatever holds it was started in.
func New(sessions *session.Store, leases *lease.Store) *Broker {
	b := &Broker{sessions: sessions, leases: leases}
	b.table = &locks.Table{Dir: sessions.Home.ClaimPath("resources"), Claims: b.claims, Settle: b.settle}
	for token := range strings.FieldsSeq(os.Getenv(TokenVariable)) {
		b.within = append(b.within, locks.Token(token))
	}
	return b
}

// Caller is the session that this process runs in, of whichever home. It is empty
// outside one, and once that session has given its slot back: its name is then only a leftover.
func (b *Broker) Caller() session.ID {
	current, _ := b.sessions.Current()
	return b.partyNamed(string(current))
}

func (b *Broker) partyNamed(name string) session.ID {
	if id, ok := session.ParseID(name); ok {
		if presence, _ := b.sessions.Of(id).Presence(id); presence.Slot != 0 {
			return id
		}
	}
	return ""
}

// Request asks for a set of resources, all or none.
type Request struct {
	Session   session.ID // empty outside a session
	Resources []locks.Resource
	Command   string
	// Program is all that a waiter is told of Command, which may hold a secret.
	Program string
	// Lasting is a hold that is kept across commands.
	Lasting bool
	// Group is the processes that will use the resources, to be stopped if this one dies.
	Group proc.Group
	// Deadline ends the wait. The zero time never comes, and one that has passed
	// still allows a try.
	Deadline time.Time
	// Waiting, if set, is told whenever what is in the way has changed.
	Waiting func(Wait)
	// Track, if set, is given the group of a program that Run or RunApart starts: before it
	// has a leader, and after. If that fails, the program does not run.
	Track func(proc.Group) error

	relayed bool
	top     proc.Identity
}

// note is what a ticket says of its holder.
type note struct {
	Process proc.Identity `json:"process,omitzero"`
	Command string        `json:"command,omitempty"`
	Program string        `json:"program,omitempty"`
	Lasting bool          `json:"lasting,omitempty"`
	Group   proc.Group    `json:"group,omitzero"`
	// Lingering says that the program ended in good order, so what it left
	// running is awaited and not stopped.
	Lingering bool `json:"lingering,omitempty"`
	// Relayed says that a relay asked, for a connection to adb's server.
	Relayed bool `json:"relayed,omitempty"`
	// Top is the process whose descendants a relay holds for, outside a session. They have no token of it.
	Top proc.Identity `json:"top,omitzero"`
}

func (n note) encode() json.RawMessage {
	data, _ := json.Marshal(n) // plain fields cannot fail
	return data
}

func noteOf(ticket locks.Ticket) (n note) {
	_ = json.Unmarshal(ticket.Note, &n) // an unreadable ticket has none
	return n
}

// Hold is a granted request. Keep it reachable until it is released. A nil Hold
// holds nothing.
type Hold struct {
	held  *locks.Hold
	token locks.Token
	note  note
	once  sync.Once
	// giveBack ends the loan that a guest's hold rests on.
	giveBack func()
}

// Acquire waits its turn for the resources. Cancelling ctx leaves the queue.
func (b *Broker) Acquire(ctx context.Context, request Request) (*Hold, error) {
	return b.acquire(ctx, request, locks.Ticket{Token: locks.NewToken()})
}

func (b *Broker) acquire(ctx context.Context, request Request, ticket locks.Ticket) (*Hold, error) {
	if len(request.Resources) == 0 {
		return nil, nil
	}
	if len(request.Resources) > maxResources {
		return nil, fault.Invalid("TOO_MANY_RESOURCES", "a request may name %d resources, not %d", maxResources, len(request.Resources)).
			Next("Let one name stand for the whole set.")
	}
	request.Resources, ticket.Within = b.Names(ctx, request.Resources), b.within
	if request.Session == "" && os.Getenv(adb.RouteVariable) != "" {
		ticket.Within = slices.Concat(b.within, b.heldAbove(ctx))
	}
	return b.take(ctx, request, ticket)
}

// take is acquire for exactly these resources, under the holds that the ticket names.
func (b *Broker) take(ctx context.Context, request Request, ticket locks.Ticket) (*Hold, error) {
	hold := &Hold{token: ticket.Token, note: note{
		Process: proc.Self(), Command: clip(request.Command), Program: clip(request.Program), Lasting: request.Lasting, Group: request.Group,
		Relayed: request.relayed, Top: request.top,
	}}
	ticket.Resources, ticket.Owner, ticket.Note = request.Resources, string(request.Session), hold.note.encode()
	patience := locks.Patience{Deadline: request.Deadline}
	if request.Waiting != nil {
		patience.Waiting = func(wait locks.Wait) { request.Waiting(b.describe(ticket, wait)) }
	}
	var err error
	if hold.giveBack, err = b.borrow(ctx, ticket, request); err != nil {
		return nil, err
	}
	if hold.held, err = b.table.Acquire(ctx, ticket, patience); err != nil {
		hold.giveBack()
		return nil, b.refusal(ticket, err)
	}
	return hold, nil
}

func clip(command string) string {
	return plain.Clip(plain.Mask(strings.TrimSpace(command[:min(len(command), 8*commandWidth)])), commandWidth)
}

// Release gives the resources back, once their users have ended. It may be
// called more than once.
func (h *Hold) Release() {
	if h != nil {
		h.once.Do(func() {
			h.held.Release()
			h.giveBack()
		})
	}
}

// linger leaves the resources taken for as long as the group has members.
func (h *Hold) linger() {
	h.note.Lingering = true
	_ = h.held.Amend(h.note.encode()) // without it they are stopped, which is safe too
	h.held.Abandon()
	h.giveBack()
}

// claims presents what is held without a ticket to the queue.
func (b *Broker) claims() ([]locks.Ticket, error) {
	leases, err := b.leases.All()
	earlier, earlierErr := b.earlierClaims()
	claims := append(b.guestClaims(), earlier...)
	for _, l := range slices.DeleteFunc(leases, func(l lease.Lease) bool { return len(l.Resources) == 0 }) {
		claim := locks.Ticket{
			Token: locks.Token(l.ID), Claim: string(l.ID), Owner: string(l.Session), Resources: l.Resources,
			Stage: locks.Claimed, Since: l.Created, Note: note{Command: l.Command}.encode(),
		}
		if l.State != session.LeaseActive {
			claim.Stage = locks.Stuck
		}
		claims = append(claims, claim)
	}
	return claims, errors.Join(err, earlierErr)
}
