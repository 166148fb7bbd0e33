package resource

import (
	"context"
	"fmt"
	"slices"
	"time"

	"multichat/engine/classify"
	"multichat/engine/session"
	"multichat/locks"
)

// annotateWait keeps a status from hanging on a paused process that has the table's lock.
const annotateWait = 5 * time.Second

// anything stands for the resources of a ticket that cannot be read.
const anything locks.Resource = "*"

// Lock is one resource, with who has it and who is next.
type Lock struct {
	Resource locks.Resource `json:"resource"`
	Holders  []Party        `json:"holders"` // more than one only within a session, or nested
	Queue    []Party        `json:"queue"`
}

// List is every resource that is held or wanted, by name.
func (b *Broker) List(ctx context.Context) ([]Lock, error) {
	all, err := b.tickets(ctx)
	if err != nil {
		return nil, err
	}
	parties := make([]Party, len(all))
	var names []locks.Resource
	for i := range all {
		if parties[i] = b.party(all[i]); len(all[i].Resources) == 0 {
			all[i].Resources = []locks.Resource{anything}
		}
		names = append(names, all[i].Resources...)
	}
	slices.Sort(names)
	list := []Lock{}
	for _, name := range slices.Compact(names) {
		lock := Lock{Resource: name, Holders: []Party{}, Queue: []Party{}}
		for i, ticket := range all {
			switch {
			case !slices.Contains(ticket.Resources, name):
			case ticket.Stage == locks.Waiting:
				lock.Queue = append(lock.Queue, parties[i])
			default:
				lock.Holders = append(lock.Holders, parties[i])
			}
		}
		list = append(list, lock)
	}
	return list, nil
}

// tickets is the table, without the orphans that have no process left. Looking
// never stops anything.
func (b *Broker) tickets(ctx context.Context) (locks.Tickets, error) { return b.read(ctx, b.table) }

func (b *Broker) read(ctx context.Context, table *locks.Table) (locks.Tickets, error) {
	all, err := table.List(ctx)
	if err != nil {
		return nil, fmt.Errorf("reading the locks: %w", err)
	}
	return slices.DeleteFunc(all, func(ticket locks.Ticket) bool {
		return ticket.Orphaned && ticket.Stage != locks.Unreadable && !isGuest(ticket) && noneLeft(b.processesOf(ticket)) && table.Forget(ctx, ticket) == nil
	}), nil
}

// Annotate fills status rows in with what each session holds and waits for, and
// warns of its leases that are not ACTIVE.
func (b *Broker) Annotate(views []session.View) {
	if len(views) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), annotateWait)
	defer cancel()
	all, err := b.tickets(ctx)
	for i := range views {
		view := &views[i]
		if err != nil {
			view.Warnings = append(view.Warnings, err.Error())
		}
		b.annotate(view, all)
		if view.Lease == session.LeaseNone || view.Lease == session.LeaseActive {
			continue
		}
		leases, _ := b.leases.Of(view.ID) // tickets has met the same error
		for _, l := range leases {
			if l.State != session.LeaseActive {
				view.Warnings = append(view.Warnings, l.Trouble())
			}
		}
	}
}

func (b *Broker) annotate(view *session.View, all locks.Tickets) {
	for _, ticket := range all {
		if ticket.Owner == string(view.ID) && ticket.Stage != locks.Waiting {
			view.Resources = append(view.Resources, ticket.Resources...)
		}
	}
	if view.Waiting == "" && (view.PID != 0 || view.Account != "") {
		if view.Waiting = b.wrapperWait(all, view.ID, time.Time{}); view.Waiting != "" {
			view.State, view.Activity = session.Working, classify.Wait
		}
	}
	slices.Sort(view.Resources)
	view.Resources = slices.Compact(view.Resources)
}

// WrapperWait describes a wait that a shim, a wrapper or an adb client inside the session began
// after since, which the session itself cannot see. It is empty if there is none,
// or if finding out would hold up a reply.
func (b *Broker) WrapperWait(id session.ID, since time.Time) string {
	ctx, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
	defer cancel()
	all, _ := b.table.List(ctx)
	return b.wrapperWait(all, id, since)
}

func (b *Broker) wrapperWait(all locks.Tickets, id session.ID, since time.Time) string {
	for _, ticket := range all {
		if ticket.Owner != string(id) || ticket.Stage != locks.Waiting || !ticket.Wraps && !noteOf(ticket).Relayed || ticket.Since.Before(since) {
			continue
		}
		if wait := all.WaitOf(ticket.Token); wait.Blocked() {
			return b.describe(ticket, wait).String()
		}
	}
	return ""
}

// InUse reports whether anything is held or wanted. It is true in doubt.
func (b *Broker) InUse() bool {
	ctx, cancel := context.WithTimeout(context.Background(), annotateWait)
	defer cancel()
	all, err := b.table.List(ctx)
	return len(all) > 0 || err != nil
}
