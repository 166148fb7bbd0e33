package race

import (
	"context"
	"errors"
	"os"
	"time"

	"multichat/engine/proc"
	"multichat/engine/state"
	"multichat/locks"
)

// RunCommand is the hidden command of a race's runner.
const RunCommand = "race-runner"

// A Role is something that one process at a time does for a race, for as long as it holds the lock of that name.
type Role string

// The roles.
const (
	Running Role = "runner.lock"
	Sending Role = "send.lock"
	Picking Role = "pick.lock"
)

// Take waits for a role.
func (s *Store) Take(ctx context.Context, id ID, role Role) (locks.Release, error) {
	return locks.Take(ctx, s.Path(id, string(role)))
}

// Try takes a role unless someone has it. It waits out those who only look.
func (s *Store) Try(ctx context.Context, id ID, role Role) (_ locks.Release, taken bool, _ error) {
	if held, err := locks.Held(s.Path(id, string(role))); held || err != nil {
		return nil, false, err
	}
	brief, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	release, err := s.Take(brief, id, role)
	if err != nil && brief.Err() != nil {
		return nil, false, ctx.Err()
	}
	return release, err == nil, err
}

// Held is true in doubt.
func (s *Store) Held(id ID, role Role) bool {
	held, err := locks.Held(s.Path(id, string(role)))
	return held || err != nil
}

// duePath is an empty file that is there while the race may need a runner. Its time is when one was last at work.
func (s *Store) duePath(id ID) string { return s.home.Path("races", "due", string(id)) }

// Beat notes that a runner is at work.
func (s *Store) Beat(id ID) {
	_ = os.Chtimes(s.duePath(id), time.Time{}, time.Now()) // without it, a restart gives more time back
}

// LastBeat is now if it is not known.
func (s *Store) LastBeat(id ID) time.Time {
	if info, err := os.Stat(s.duePath(id)); err == nil {
		return info.ModTime()
	}
	return time.Now()
}

// Leave gives up the runner's role, unless there is work. So a change is either seen by this runner, or finds the role free.
func (s *Store) Leave(ctx context.Context, id ID, release locks.Release) (left bool, _ error) {
	unlock, err := s.home.Lock(ctx, racesLock)
	if err != nil {
		return false, err
	}
	defer unlock()
	r, err := s.Read(id)
	if err == nil && r.Due() {
		return false, nil
	}
	defer release()
	return true, errors.Join(err, state.Remove(s.duePath(id)))
}

// Wake starts a runner, with this process's environment, unless the race has one.
func (s *Store) Wake(id ID) error {
	if s.Held(id, Running) {
		return nil
	}
	s.revived.Store(id, time.Now())
	return proc.Detach(proc.AgainFor(s.home, os.Environ(), RunCommand, string(id)))
}

// Revive starts the runners that have died. With no race under way, it costs one listing of an empty folder.
func (s *Store) Revive() {
	names, _ := state.List(s.duePath(""))
	for _, name := range names {
		if state.IsID(name, idPrefix) {
			s.revive(ID(name))
		}
	}
}

// ReviveOwn is Revive for one race, and does nothing for none.
func (s *Store) ReviveOwn(id ID) {
	if id != "" && state.Exists(s.duePath(id)) {
		s.revive(id)
	}
}

// Tend is Revive for a race that has been read, whatever has become of its mark.
func (s *Store) Tend(r Record) {
	if r.Due() {
		_ = s.markDue(r.ID) // its runner goes by the record
		s.revive(r.ID)
	}
}

func (s *Store) markDue(id ID) error {
	if state.Exists(s.duePath(id)) {
		return nil
	}
	return errors.Join(os.MkdirAll(s.duePath(""), 0o700), state.WriteFile(s.duePath(id), nil))
}

func (s *Store) revive(id ID) {
	const grace = 2 * time.Second // for a runner to start, before another is tried
	if last, tried := s.revived.Load(id); !tried || time.Since(last.(time.Time)) > grace {
		_ = s.Wake(id) // it stays due, so the next look tries again
	}
}
