package lease

import (
	"cmp"
	"encoding/base32"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/locks"
)

// A lease is a folder with a record and empty marker files. The markers' names
// say what it claims, so no damage to a file's content can loosen it.
const (
	recordName     = "record.json"
	resourceMarker = "resource-"
)

// Base 32 is safe in a file name, also where letter case is ignored.
func markerEncoding() *base32.Encoding { return base32.StdEncoding.WithPadding(base32.NoPadding) }

// Store is the leases of one home.
type Store struct{ sessions *session.Store }

// NewStore is the leases on those sessions.
func NewStore(sessions *session.Store) *Store { return &Store{sessions} }

func (s *Store) path(parts ...string) string {
	return s.sessions.Home.Path("leases", filepath.Join(parts...))
}

func (s *Store) ids() ([]ID, error) {
	names, err := state.List(s.path())
	if err != nil {
		return nil, fault.Failed("LEASES_UNREADABLE", "cannot list the leases: %w", err).Next("Check the permissions of %s.", s.path())
	}
	var ids []ID
	for _, name := range names {
		if id, ok := parseID(name); ok {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

func (s *Store) own() ([]Lease, error) { return s.matching(func(markers) bool { return true }) }

// All is this home's leases, oldest first, and then those that hold resources in other homes.
func (s *Store) All() ([]Lease, error) {
	own, err := s.own()
	others, othersErr := s.elsewhere()
	return append(own, others...), errors.Join(err, othersErr)
}

// List is the leases that can be closed here: this home's, and those whose home is gone.
func (s *Store) List() ([]Lease, error) {
	all, err := s.All()
	return slices.DeleteFunc(all, func(l Lease) bool { return l.Home != "" }), err
}

// Of lists the leases that protect a session. One whose session cannot be told
// protects them all.
func (s *Store) Of(id session.ID) ([]Lease, error) {
	leases, err := s.matching(func(m markers) bool { return m.session == id || m.session == "" })
	return slices.DeleteFunc(leases, func(l Lease) bool { return l.Session != id && l.Session != "" }), err
}

// StateOf is the state of the session's lease that most needs attention.
func (s *Store) StateOf(id session.ID) session.LeaseState {
	leases, err := s.Of(id)
	if err != nil {
		return session.LeaseUnknown
	}
	for _, worst := range []session.LeaseState{session.LeaseUnknown, session.LeaseMismatch, session.LeaseStale, session.LeaseActive} {
		if slices.ContainsFunc(leases, func(l Lease) bool { return l.State == worst }) {
			return worst
		}
	}
	return session.LeaseNone
}

// Find is the lease with that ID, or the only one whose ID begins so.
func (s *Store) Find(name string) (Lease, error) {
	ids, err := s.ids()
	if err != nil {
		return Lease{}, err
	}
	key := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(name)), idPrefix)
	ids = slices.DeleteFunc(ids, func(id ID) bool { return key == "" || !strings.HasPrefix(string(id), idPrefix+key) })
	if len(ids) > 1 {
		return Lease{}, fault.Invalid("LEASE_AMBIGUOUS", "%q begins both %s and %s", name, ids[0], ids[1]).Next("Give more of the ID.")
	}
	if len(ids) == 1 {
		if lease, ok := s.load(ids[0], s.markers(ids[0])); ok {
			return lease, nil
		}
	}
	missing := fault.Invalid("LEASE_NOT_FOUND", "no lease is called %q", name).Next("It may have been closed: multichat lease list shows the open ones.")
	others, _ := s.elsewhere()
	for _, lease := range others {
		if lease.ID == ID(idPrefix+key) && lease.stranded {
			return lease, nil
		} else if lease.ID == ID(idPrefix+key) {
			return Lease{}, missing.Next("It belongs to another home: pass --home %s.", lease.Home)
		}
	}
	return Lease{}, missing
}

func (s *Store) matching(wanted func(markers) bool) ([]Lease, error) {
	ids, err := s.ids()
	leases := []Lease{}
	for _, id := range ids {
		if m := s.markers(id); wanted(m) {
			if lease, ok := s.load(id, m); ok {
				leases = append(leases, lease)
			}
		}
	}
	slices.SortStableFunc(leases, func(a, b Lease) int { return a.Created.Compare(b.Created) })
	return leases, err
}

type markers struct {
	session   session.ID
	resources []locks.Resource
}

func (s *Store) markers(id ID) markers {
	var m markers
	names, _ := state.List(s.path(string(id))) // with none, it protects every session
	for _, name := range names {
		if owner, ok := session.ParseID(name); ok {
			m.session = owner
		} else if code, ok := strings.CutPrefix(name, resourceMarker); ok {
			if resource, err := markerEncoding().DecodeString(strings.ToUpper(code)); err == nil {
				m.resources = append(m.resources, locks.Resource(resource))
			}
		}
	}
	return m
}

// load reports false for a lease that has been closed meanwhile.
func (s *Store) load(id ID, m markers) (Lease, bool) {
	var record Record
	err := state.Read(s.path(string(id), recordName), &record)
	if _, named := session.ParseID(string(record.Session)); err == nil && (record.ID != id || !named || record.Heartbeat.IsZero() || record.TTL <= 0) {
		err = fmt.Errorf("%s is not a whole record of this lease", s.path(string(id), recordName))
	}
	if err != nil {
		if _, err := os.Lstat(s.path(string(id))); errors.Is(err, fs.ErrNotExist) {
			return Lease{}, false
		}
		record = Record{ID: id}
	}
	lease := Lease{Record: record}
	lease.Command = plain.Mask(record.Command)
	lease.Session = cmp.Or(m.session, record.Session)
	lease.Resources = append(append([]locks.Resource{}, m.resources...), record.Resources...)
	slices.Sort(lease.Resources)
	lease.Resources = slices.Compact(lease.Resources)
	presence, _ := s.sessions.Presence(lease.Session) // the slot is only shown
	lease.Slot = presence.Slot

	var of session.Record
	if err == nil {
		lease.Expires = record.Heartbeat.Add(record.TTL.Duration())
		of, err = s.sessions.Read(lease.Session)
	}
	if err != nil {
		lease.State, lease.Reason = session.LeaseUnknown, err.Error()
	} else {
		lease.State, lease.Reason = judge(record, of, time.Now())
	}
	return lease, true
}
