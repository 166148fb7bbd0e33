package lease

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/locks"
)

const (
	// A lease is built and taken apart under its ID with this before it, so that
	// it comes and goes in one rename.
	asidePrefix = "."

	maxLeases      = 256 // every refresh and every request for a resource reads them all
	maxOwnerLength = 200
	minTTL         = 100 * time.Millisecond
	maxTTL         = 365 * 24 * time.Hour
)

// Request is a lease that someone wants.
type Request struct {
	ID        ID
	Session   session.ID
	Owner     string
	Resources []locks.Resource
	TTL       time.Duration // 0 means the default
	Command   string
	Log       string
}

// Check refuses a request that Open would refuse, before anyone waits for it.
func (s *Store) Check(request Request) error {
	if length := utf8.RuneCountInString(strings.TrimSpace(request.Owner)); length == 0 || length > maxOwnerLength {
		return fault.Invalid("OWNER_INVALID", "a lease needs an owner's name of 1 to %d characters", maxOwnerLength).
			Next("Pass --owner with the executor's name, such as --owner nightly-tests.")
	}
	if err := checkTTL(request.TTL); err != nil {
		return err
	}
	if open, _ := s.ids(); len(open) >= maxLeases {
		return fault.Busy("TOO_MANY_LEASES", "%d leases are open, which is the most", len(open)).
			Next("See multichat lease list, and close those whose work is over.")
	}
	presence, err := s.sessions.Presence(request.Session)
	if err == nil && !presence.Owned && (presence.Slot == 0 || s.StateOf(request.Session) == session.LeaseNone) {
		return fault.Invalid("SESSION_FINISHED", "%s has finished, so it has no slot or port to keep", request.Session).
			Next("Start it again with multichat session --resume %s.", request.Session)
	}
	return err
}

func checkTTL(ttl time.Duration) error {
	if ttl != 0 && (ttl < minTTL || ttl > maxTTL) {
		return fault.Invalid("TTL_INVALID", "a TTL of %s is not between %s and a year", ttl, minTTL).Next("Pass one such as --ttl 30m.")
	}
	return nil
}

// Open takes a lease. The caller must be holding its resources.
func (s *Store) Open(ctx context.Context, request Request) (Lease, error) {
	unlock, err := s.sessions.Lock(ctx, request.Session) // keeps release and cleanup away
	if err != nil {
		return Lease{}, err
	}
	defer unlock()
	if err := s.Check(request); err != nil {
		return Lease{}, err
	}
	of, err := s.sessions.Read(request.Session)
	if err != nil {
		return Lease{}, err
	}
	if of.Phase == session.Creating {
		return Lease{}, fault.Busy("SESSION_STARTING", "%s is still preparing its workspace", of.Slot).Next("Try again once it is ready.")
	}
	now := time.Now()
	record := Record{
		ID: request.ID, Owner: strings.TrimSpace(request.Owner), Session: of.ID, Workspace: of.Workspace.Path, BaseSHA: of.Workspace.Base.SHA,
		Resources: request.Resources, Command: request.Command, Log: request.Log, Created: now, Heartbeat: now,
		TTL: config.Seconds(cmp.Or(request.TTL, s.sessions.Settings.Current().DefaultLeaseTTL.Duration()).Seconds()),
	}
	if err := s.changing(ctx, func() error { return s.create(record) }); err != nil {
		return Lease{}, fmt.Errorf("saving the lease: %w", err)
	}
	return s.Find(string(record.ID))
}

func (s *Store) changing(ctx context.Context, change func() error) error {
	unlock, err := s.sessions.Home.Lock(ctx, "leases")
	if err != nil {
		return err
	}
	defer unlock()
	return change()
}

func (s *Store) create(record Record) error {
	dir := s.path(asidePrefix + string(record.ID))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if err := errors.Join(s.saveClaim(record), save(dir, record)); err != nil {
		return err
	}
	if err := state.Rename(dir, s.path(string(record.ID))); err != nil {
		return err
	}
	return state.SyncDir(s.path())
}

// save writes the markers first. The record's sync makes them durable too.
func save(dir string, record Record) error {
	names := []string{string(record.Session)}
	for _, resource := range record.Resources {
		names = append(names, resourceMarker+markerEncoding().EncodeToString([]byte(resource)))
	}
	for _, name := range names {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			return err
		}
	}
	return state.Write(filepath.Join(dir, recordName), record)
}

// Renew is a heartbeat, which makes a STALE lease ACTIVE again. A ttl of 0 keeps
// the one that it has.
func (s *Store) Renew(ctx context.Context, name string, ttl time.Duration) (Lease, error) {
	if err := checkTTL(ttl); err != nil {
		return Lease{}, err
	}
	return s.update(ctx, name, func(record *Record) { record.TTL = cmp.Or(config.Seconds(ttl.Seconds()), record.TTL) })
}

// Claim adds resources to a lease. The caller must be holding them.
func (s *Store) Claim(ctx context.Context, id ID, resources []locks.Resource) error {
	_, err := s.update(ctx, string(id), func(record *Record) { record.Resources = append(record.Resources, resources...) })
	return err
}

func (s *Store) update(ctx context.Context, name string, edit func(*Record)) (lease Lease, err error) {
	err = s.changing(ctx, func() error {
		if lease, err = s.Find(name); err != nil {
			return err
		}
		if lease.State != session.LeaseActive && lease.State != session.LeaseStale {
			return fault.Invalid(stateCode(lease.State), "%s", lease.Trouble()).
				Next("It cannot be renewed. Take a new lease, then run multichat lease close %s.", lease.ID)
		}
		lease.Heartbeat = time.Now()
		held := len(lease.Resources)
		if edit(&lease.Record); len(lease.Resources) > held {
			err = s.saveClaim(lease.Record)
		}
		if err := errors.Join(err, save(s.path(string(lease.ID)), lease.Record)); err != nil {
			return fmt.Errorf("saving %s: %w", lease.ID, err)
		}
		lease, err = s.Find(string(lease.ID))
		return err
	})
	return lease, err
}

func stateCode(state session.LeaseState) fault.Code { return fault.Code("LEASE_" + state) }

// Close ends a lease in any state. If that was the last on a session that has
// ended, the slot and port are given back.
func (s *Store) Close(ctx context.Context, name string) error {
	err := s.changing(ctx, func() error {
		lease, err := s.Find(name)
		if err != nil {
			return err
		}
		if err := s.dropStranded(lease.ID); err != nil || lease.stranded {
			return err
		}
		if err := state.Rename(s.path(string(lease.ID)), s.path(asidePrefix+string(lease.ID))); err != nil {
			return fmt.Errorf("closing %s: %w", lease.ID, err)
		}
		s.sweep()
		s.sweepClaims()
		return nil
	})
	if err == nil {
		_ = s.sessions.Recover(ctx) // status names a slot that could not be given back
	}
	return err
}

// sweep removes the folders that are set aside, now or before a crash. Whatever
// stays protects nothing, and is tried again at the next close.
func (s *Store) sweep() {
	names, _ := state.List(s.path())
	for _, name := range names {
		if !strings.HasPrefix(name, asidePrefix+idPrefix) {
			continue
		}
		files, _ := state.List(s.path(name))
		for _, file := range files {
			_ = state.Remove(s.path(name, file))
		}
		_ = os.Remove(s.path(name))
	}
}
