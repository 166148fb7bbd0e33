package session

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"multichat/engine/proc"
	"multichat/engine/state"
	"multichat/locks"
)

// A successor is a detached process that ends one session in its owner's place.
// Stopping processes takes time, which neither a status nor a start has.

// SuccessorCommand is the hidden command that calls Succeed.
const SuccessorCommand = "succeed"

const (
	// quickEnd is how long a look at the slots waits for a successor, so that an
	// end that takes no time is over when it returns.
	quickEnd = 1500 * time.Millisecond
	// successorStart is how long one may take to begin, on a busy machine.
	successorStart = 10 * time.Second
	standbyCheck   = 50 * time.Millisecond
)

// successorLock is held by the successor at work.
func (s *Store) successorLock(id ID) string { return filepath.Join(s.Folder(id), "successor.lock") }

// began is when the latest successor did. It is the lock file's time, which takes no room on a full disk.
func (s *Store) began(id ID) time.Time {
	info, err := os.Stat(s.successorLock(id))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// stuckPath holds why the latest successor to end failed, if it did.
func (s *Store) stuckPath(id ID) string { return filepath.Join(s.Folder(id), "successor.json") }

// successor is a command that calls Succeed.
func (s *Store) successor(record Record) *exec.Cmd {
	return proc.AgainFor(s.Home, os.Environ(), SuccessorCommand, string(record.ID), strconv.Itoa(record.Owner.PID))
}

func (s *Store) startSuccessor(record Record) error { return proc.Detach(s.successor(record)) }

// Successor is the command for proc.Detach that ends the session once this process has died.
func (o *Owner) Successor() *exec.Cmd { return o.store.successor(o.Record()) }

// IsSessions reports whether p says that it is a session's program or successor.
// Whoever stops an owner leaves those to the session's own end, for a while.
func IsSessions(p proc.Process) bool {
	args := p.Args()
	return len(args) > 1 && args[1] == SuccessorCommand || p.Getenv("MULTICHAT_SESSION_ID") != ""
}

// Succeed is the successor. It stands by for as long as the owner with that PID lives.
func (s *Store) Succeed(ctx context.Context, id ID, ownerPID int) error {
	c, claimed, err := s.claimOf(id)
	if !claimed {
		return err
	}
	var drain proc.Drain
	for owned := true; owned; {
		owned = s.isOwned(c)
		record := s.readOrUnknown(c)
		if !state.Exists(s.claimPath(c)) || owned && record.Owner.PID != ownerPID {
			return nil
		}
		members, _ := record.members()
		if drain.Hold(members); owned {
			time.Sleep(2 * standbyCheck) // waiting on the lock would keep its file open, and so undeletable on Windows
		}
	}
	if log, err := OpenLog(s.LogPath(id)); err == nil {
		defer log.Close()
		drain.Empty(log)
	}
	release, err := locks.Take(ctx, s.successorLock(id))
	if err != nil {
		return err
	}
	defer release()
	_ = os.Chtimes(s.successorLock(id), time.Time{}, time.Now())
	if err := s.conclude(ctx, c, true); err != nil {
		return errors.Join(err, state.Publish(s.stuckPath(id), err.Error()))
	}
	return state.Remove(s.stuckPath(id))
}

func (s *Store) hasSuccessor(id ID) bool {
	held, _ := locks.Held(s.successorLock(id))
	return held
}

// expectSuccessor returns the test of whether one has begun since this call, though it may have ended again.
func (s *Store) expectSuccessor(id ID) (hasBegun func() bool) {
	// Left to the successor, the file would get its first time a moment before it is locked.
	_ = mark(s.successorLock(id))
	before := s.began(id)
	return func() bool { return s.hasSuccessor(id) || !s.began(id).Equal(before) }
}

// handOver has a successor end a session, and waits for it: to the end if
// patient, and otherwise only while that may be a quick one.
func (s *Store) handOver(ctx context.Context, c claim, patient bool) error {
	if !s.hasSuccessor(c.id) {
		hasBegun := s.expectSuccessor(c.id)
		if err := s.startSuccessor(s.readOrUnknown(c)); err != nil {
			return s.conclude(context.WithoutCancel(ctx), c, true)
		}
		poll(ctx, time.Now().Add(successorStart), func() bool { return !state.Exists(s.claimPath(c)) || hasBegun() })
	}
	limit := quickEnd
	if patient {
		limit = s.endLimit()
	}
	began := time.Now()
	poll(ctx, began.Add(limit), func() bool {
		at := s.began(c.id)
		// For a moment, the time may still be that of the one before.
		return !s.hasSuccessor(c.id) || !patient && time.Since(at) > quickEnd && time.Since(began) > standbyCheck
	})
	var stuck string
	switch {
	case ctx.Err() != nil || !state.Exists(s.claimPath(c)):
	case state.Read(s.stuckPath(c.id), &stuck) == nil:
		return errors.New(stuck)
	case !s.hasSuccessor(c.id): // it may have had no room to say why
		if err := s.conclude(ctx, c, false); !errors.Is(err, errTakesTime) {
			return err
		}
	}
	return context.Cause(ctx)
}

// endLimit is more than an end can take: the running command, exit traps, the
// teardown, the rest and a daemon on the port each have their time.
func (s *Store) endLimit() time.Duration {
	return 6*s.Stopper().Grace + TeardownLimit + 30*time.Second
}

func poll(ctx context.Context, until time.Time, done func() bool) {
	for began := time.Now(); !done() && time.Now().Before(until) && ctx.Err() == nil; {
		time.Sleep(min(time.Millisecond+time.Since(began)/8, standbyCheck))
	}
}
