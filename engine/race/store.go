package race

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/state"
	"multichat/locks"
)

const (
	idPrefix   = "race-"
	recordFile = "race.json"
	// racesLock is held for each change of any record, which also keeps the names unique.
	racesLock = "races"
)

// Store is the races of one home.
type Store struct {
	home    state.Home
	revived sync.Map // ID -> time.Time
	next    sync.Map // ID -> time.Time, for NowAndThen
	over    sync.Map // ID -> Record, for those that can no longer change
}

// NewStore reads nothing yet.
func NewStore(home state.Home) *Store { return &Store{home: home} }

// Path is a file in a race's own folder.
func (s *Store) Path(id ID, name string) string { return s.home.Path("races", string(id), name) }

// NowAndThen does costly work for a race at once, and in this process again only after ten times as long as that took.
func (s *Store) NowAndThen(id ID, work func()) {
	began := time.Now()
	if next, known := s.next.Load(id); !known || began.After(next.(time.Time)) {
		work()
		s.next.Store(id, time.Now().Add(10*time.Since(began)))
	}
}

// Read gives RACE_NOT_FOUND for one that has been deleted.
func (s *Store) Read(id ID) (r Record, err error) {
	if err = state.Read(s.Path(id, recordFile), &r); errors.Is(err, fs.ErrNotExist) {
		return r, notFound(string(id))
	} else if err == nil && (r.ID != id || len(r.Contestants) == 0) {
		err = fmt.Errorf("%s is damaged", s.Path(id, recordFile))
	}
	if err != nil {
		return r, fault.Failed("RACE_UNREADABLE", "%w", err).Next("Its contestants are ordinary sessions, and are whole. To forget the race, delete that file's folder.")
	}
	return r, nil
}

func notFound(name string) error {
	return fault.Invalid("RACE_NOT_FOUND", "there is no race %q", plain.Clip(name, 80)).Next("See the races with: multichat race list")
}

// List gives the races, newest first. One that cannot be read hides no other.
func (s *Store) List() (all []Record, unreadable []error, _ error) {
	names, err := state.List(s.home.Path("races"))
	for _, name := range names {
		if known, ok := s.over.Load(ID(name)); ok {
			all = append(all, known.(Record))
		} else if state.IsID(name, idPrefix) {
			switch r, err := s.Read(ID(name)); {
			case err == nil && r.Phase == Picked && !r.Closing:
				s.over.Store(r.ID, r)
				fallthrough
			case err == nil:
				all = append(all, r)
			case !fault.Is(err, "RACE_NOT_FOUND"):
				unreadable = append(unreadable, err)
			}
		}
	}
	slices.SortFunc(all, func(a, b Record) int { return b.Started.Compare(a.Started) })
	return all, unreadable, err
}

// Find takes a name or an ID.
func (s *Store) Find(name string) (Record, error) {
	if state.IsID(name, idPrefix) {
		return s.Read(ID(name))
	}
	all, unreadable, err := s.List()
	if i := slices.IndexFunc(all, func(r Record) bool { return strings.EqualFold(r.Name, strings.TrimSpace(name)) }); i >= 0 {
		return all[i], nil
	}
	return Record{}, errors.Join(append([]error{err, notFound(name)}, unreadable...)...)
}

// Create gives a race its ID, and a name from its task unless it has one. The caller is its runner until it calls release.
func (s *Store) Create(ctx context.Context, r *Record) (release locks.Release, _ error) {
	unlock, err := s.home.Lock(ctx, racesLock)
	if err != nil {
		return nil, err
	}
	defer unlock()
	others, _, err := s.List()
	if err != nil {
		return nil, err
	}
	if r.Name, err = freeName(r.Name, r.Task, others); err != nil {
		return nil, err
	}
	r.ID, r.Phase = ID(state.NewID(idPrefix)), Forming
	if err := os.MkdirAll(s.Path(r.ID, ""), 0o700); err != nil {
		return nil, err
	}
	if release, err = locks.Take(ctx, s.Path(r.ID, string(Running))); err != nil {
		return nil, err
	}
	if err := errors.Join(s.save(*r), state.SyncDir(s.home.Path("races"))); err != nil {
		release()
		return nil, errors.Join(err, s.erase(r.ID))
	}
	return release, nil
}

// Change saves what change does, unless that fails.
func (s *Store) Change(ctx context.Context, id ID, change func(*Record) error) (Record, error) {
	unlock, err := s.home.Lock(ctx, racesLock)
	if err != nil {
		return Record{}, err
	}
	defer unlock()
	r, err := s.Read(id)
	if err == nil {
		err = change(&r)
	}
	if err == nil {
		err = s.save(r)
	}
	return r, err
}

func (s *Store) save(r Record) error {
	if r.Due() { // first, so that no work is on record that nobody would find
		if err := s.markDue(r.ID); err != nil {
			return err
		}
	}
	return state.Write(s.Path(r.ID, recordFile), r)
}

// Delete forgets a race, unless refuse has an objection.
func (s *Store) Delete(ctx context.Context, id ID, refuse func(Record) error) error {
	unlock, err := s.home.Lock(ctx, racesLock)
	if err != nil {
		return err
	}
	defer unlock()
	r, err := s.Read(id)
	if err == nil {
		err = refuse(r)
	}
	if err != nil {
		return err
	}
	return s.erase(id)
}

func (s *Store) erase(id ID) error {
	err := errors.Join(state.Remove(s.Path(id, recordFile)), state.Remove(s.duePath(id)))
	if err == nil {
		_ = os.RemoveAll(s.Path(id, "")) // without its record it is no race
	}
	return err
}
