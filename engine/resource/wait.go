package resource

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"multichat/engine/fault"
	"multichat/engine/lease"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/session"
	"multichat/locks"
)

// State is how a party stands to a resource.
type State string

// The states. Every one but Waiting keeps others out.
const (
	Waiting    State = "WAITING"
	Holding    State = "HOLDING"
	Leased     State = "LEASED"
	Lingering  State = "LINGERING" // its program has ended, and left processes running
	Orphaned   State = "ORPHANED"  // it was killed; the next taker stops its processes
	Unreadable State = "UNREADABLE"
)

// Party is someone who holds a resource or waits for it.
type Party struct {
	Name    string       `json:"name"` // for a sentence
	State   State        `json:"state"`
	Session session.ID   `json:"session"`
	Slot    session.Slot `json:"slot"`
	PID     int          `json:"pid"`
	Lease   lease.ID     `json:"lease"`
	Command string       `json:"command"`
	Program string       `json:"program"`
	Home    string       `json:"home"` // empty unless it is another of the user's
	Lasting bool         `json:"lasting"`
	Since   time.Time    `json:"since,omitzero"`
}

func (b *Broker) party(ticket locks.Ticket) Party {
	if isGuest(ticket) {
		return b.guestParty(ticket)
	}
	n := noteOf(ticket)
	p := Party{
		Name: fmt.Sprintf("PID %d", n.Process.PID), State: Holding, Session: session.ID(ticket.Owner), PID: n.Process.PID,
		Command: plain.Mask(n.Command), Program: n.Program, Lasting: n.Lasting, Since: ticket.Since,
	}
	if !strings.HasPrefix(ticket.Claim, earlierPrefix) {
		p.Lease = lease.ID(ticket.Claim)
	}
	if p.Session != "" {
		p.Name = string(p.Session)
		sessions := b.sessions.Of(p.Session)
		if presence, _ := sessions.Presence(p.Session); presence.Slot != 0 {
			p.Slot, p.Name = presence.Slot, presence.Slot.String()
		}
		if sessions != b.sessions {
			p.Home = sessions.Home.Dir
		}
	}
	if p.Lease != "" {
		p.State, p.Name = Leased, string(p.Lease)
		if p.Slot != 0 {
			p.Name += " of " + p.Slot.String()
		}
	}
	if p.Home != "" {
		p.Name += " in " + p.Home
	}
	switch {
	case ticket.Stage == locks.Waiting:
		p.State = Waiting
	case ticket.Stage == locks.Unreadable:
		p.State, p.Name = Unreadable, "a process whose ticket is unreadable"
	case ticket.Orphaned:
		p.State = Orphaned
		if n.Lingering {
			p.State = Lingering
		}
		left, _ := b.processesOf(ticket)()
		if left = slices.DeleteFunc(left, proc.Process.HostsConsole); len(left) > 0 {
			p.PID, p.Name = left[0].PID, fmt.Sprintf("%s, left by %s", left[0], p.Name)
		}
	}
	return p
}

// String is the party and the program that it runs. That is all another chat is told.
func (p Party) String() string {
	if p.Program == "" {
		return plain.Line(p.Name)
	}
	return fmt.Sprintf("%s (%s)", plain.Line(p.Name), plain.Clip(p.Program, 60))
}

// Wait is the first thing that stands between a request and its resources.
type Wait struct {
	Resource locks.Resource
	Holder   Party // or the first in line, if it is free but spoken for
	Ahead    int   // how many others will have their turn first
}

// String names the resource and its holder. It has no time in it, so it stays
// true for as long as it is shown.
func (w Wait) String() string {
	text := fmt.Sprintf("%s, held by %s", plain.Line(string(w.Resource)), w.Holder)
	if w.Holder.State == Waiting {
		return fmt.Sprintf("%s, queued behind %s", plain.Line(string(w.Resource)), w.Holder)
	}
	if w.Ahead > 0 {
		text += fmt.Sprintf(", with %d ahead in the queue", w.Ahead)
	}
	return text
}

func (b *Broker) describe(ticket locks.Ticket, wait locks.Wait) Wait {
	first := slices.Concat(wait.Holders, wait.Ahead)[0]
	return Wait{Resource: ticket.Contested(first)[0], Holder: b.party(first), Ahead: len(wait.Ahead)}
}

// refusal words the queue's refusals for the user.
func (b *Broker) refusal(ticket locks.Ticket, err error) error {
	if busy, ok := errors.AsType[*locks.BusyError](err); ok {
		return fault.Busy("RESOURCE_BUSY", "cannot get %s", b.describe(ticket, busy.Wait)).
			Next("Try again later, or allow a longer wait. multichat locks shows who holds what.")
	}
	if stuck, ok := errors.AsType[*locks.StuckError](err); ok {
		if isGuest(stuck.Claim) {
			return fault.Busy("LEASE_BLOCKS", "a lease of %s on %s may never end", b.party(stuck.Claim).Name, plain.Join(stuck.Claim.Contested(ticket))).
				Next("Have that chat close it, or end all of the restricted account's work with multichat remote off.")
		}
		why, home := stuck.Claim.Claim+" was not ACTIVE", ""
		leases, _ := b.leases.All()
		for _, l := range leases {
			if string(l.ID) == stuck.Claim.Claim && l.State != session.LeaseActive {
				if why = l.Trouble(); l.Home != "" {
					home = " --home " + l.Home
				}
			}
		}
		return fault.Busy("LEASE_BLOCKS", "the lease on %s may never end: %s", plain.Join(stuck.Claim.Contested(ticket)), why).
			Next("If its executor has finished, run multichat lease close %s%s.", stuck.Claim.Claim, home)
	}
	if cycle, ok := errors.AsType[*locks.CycleError](err); ok {
		return fault.Busy("DEADLOCK", "this wait could never end: %s", b.describeRing(cycle.Ring)).
			Next("Let go of what you hold (:release), then ask for everything in one request.")
	}
	return err
}

// describeRing gives each holder of the ring with what it has and what it wants,
// starting with the one whose request is refused.
func (b *Broker) describeRing(ring []locks.Ticket) string {
	at := func(i int) locks.Ticket { return ring[(i+len(ring))%len(ring)] }
	var parts []string
	for i := 0; i < len(ring); i += 2 {
		holder, request := at(i-1), at(i)
		parts = append(parts, fmt.Sprintf("%s holds %s and wants %s",
			b.party(holder).Name, plain.Join(holder.Contested(at(i-2))), plain.Join(request.Contested(at(i+1)))))
	}
	return strings.Join(parts, ", while ")
}

// Announce says on out who is in the way, and again only when that is someone else.
func Announce(out io.Writer) func(Wait) {
	var last Party
	return func(wait Wait) {
		if wait.Holder.String() != last.String() {
			fmt.Fprintf(out, "multichat: waiting for %s\n", wait)
		}
		last = wait.Holder
	}
}
