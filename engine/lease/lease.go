// Package lease keeps a session's slot, port, worktree and resources for an
// executor that outlives its shell, and checks a session before work is trusted
// to it. A lease is the one claim that needs no living process.
package lease

import (
	"fmt"
	"time"

	"multichat/engine/config"
	"multichat/engine/plain"
	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/gitops"
	"multichat/locks"
)

// ID names a lease: "lease-" and 12 hex digits.
type ID string

const idPrefix = "lease-"

// NewID is an ID that no lease has had.
func NewID() ID { return ID(state.NewID(idPrefix)) }

func parseID(text string) (ID, bool) { return ID(text), state.IsID(text, idPrefix) }

// Record is what is stored of a lease.
type Record struct {
	ID        ID               `json:"id"`
	Owner     string           `json:"owner"`
	Session   session.ID       `json:"session"`
	Workspace string           `json:"workspace"`
	BaseSHA   gitops.SHA       `json:"baseSha"`
	Resources []locks.Resource `json:"resources"`
	Command   string           `json:"command"`
	Log       string           `json:"log"` // the program's output, for lease run
	Created   time.Time        `json:"createdAt,omitzero"`
	Heartbeat time.Time        `json:"heartbeatAt,omitzero"`
	TTL       config.Seconds   `json:"ttlSeconds"`
}

// Lease is a lease as it stands now. Session and Resources are known even when
// its record is unreadable.
type Lease struct {
	Record
	Slot    session.Slot       `json:"slot"`
	State   session.LeaseState `json:"state"`
	Reason  string             `json:"reason"` // why it is not ACTIVE
	Expires time.Time          `json:"expiresAt,omitzero"`
	Home    string             `json:"-"` // set for the lease of another home

	stranded bool // its home is gone, and only its claim is left
}

// Trouble says in a sentence why the lease is not ACTIVE.
func (l Lease) Trouble() string {
	name := string(l.ID)
	if l.Owner != "" {
		name += " of " + l.Owner
	}
	return fmt.Sprintf("%s is %s: %s", name, l.State, l.Reason)
}

// judge compares a readable lease with the session that its marker names.
func judge(lease Record, of session.Record, now time.Time) (session.LeaseState, string) {
	differs := func(what string, recorded, actual any) (session.LeaseState, string) {
		return session.LeaseMismatch, fmt.Sprintf("it records the %s %v, and its session has %v", what, recorded, actual)
	}
	switch silence := now.Sub(lease.Heartbeat); {
	case lease.Session != of.ID:
		return differs("ID", lease.Session, of.ID)
	case lease.Workspace != of.Workspace.Path:
		return differs("workspace", lease.Workspace, of.Workspace.Path)
	case lease.BaseSHA != of.Workspace.Base.SHA:
		return differs("base", lease.BaseSHA.Short(), of.Workspace.Base.SHA.Short())
	case silence > lease.TTL.Duration():
		return session.LeaseStale, fmt.Sprintf("its last heartbeat was %s ago, and its TTL is %s", plain.Duration(silence), lease.TTL.Duration())
	}
	return session.LeaseActive, ""
}
