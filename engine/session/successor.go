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

// A succession is how the latest successor is getting on.
type succession struct {
	Began time.Time `json:"began"`
	Stuck string    `json:"stuck,omitempty"` // why it, or the one before it, failed
}

func (s *Store) successionPath(id ID) string { return filepath.Join(s.Folder(id), "successor.json") }

func (s *Store) succession(id ID) (now succession) {
	_ = state.Read(s.successionPath(id), &now) // there may never have been one
	return now
}

// successor is a command that calls Succeed.
func (s *Store) successor(record Record) *exec.Cmd {
	cmd := proc.Again(SuccessorCommand, string(record.ID), strconv.Itoa(record.Owner.PID))
	// Not in the caller's folder, which may be a worktree that is due for removal.
	cmd.Dir, cmd.Env = s.Home.State, append(os.Environ(), s.Home.Env()...)
	return cmd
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
	now := succession{Began: time.Now(), Stuck: s.succession(id).Stuck}
	_ = state.Publish(s.successionPath(id), now) // a full disk must not keep processes running
	if now.Stuck, err = "", s.conclude(ctx, c, true); err != nil {
		now.Stuck = err.Error()
	}
	return errors.Join(err, state.Publish(s.successionPath(id), now))
}

func (s *Store) hasSuccessor(id ID) bool {
	held, _ := locks.Held(s.successorLock(id))
	return held
}

// handOver has a successor end a session, and waits for it: to the end if
// patient, and otherwise only while that may be a quick one.
func (s *Store) handOver(ctx context.Context, c claim, patient bool) error {
	if !s.hasSuccessor(c.id) {
		before := s.succession(c.id).Began
		if err := s.startSuccessor(s.readOrUnknown(c)); err != nil {
			return s.conclude(context.WithoutCancel(ctx), c, true)
		}
		poll(ctx, time.Now().Add(successorStart), func() bool {
			return !state.Exists(s.claimPath(c)) || s.hasSuccessor(c.id) || !s.succession(c.id).Began.Equal(before)
		})
	}
	limit := quickEnd
	if patient {
		limit = s.endLimit()
	}
	began := time.Now()
	poll(ctx, began.Add(limit), func() bool {
		at := s.succession(c.id).Began
		// For a moment, the time may still be that of the one before.
		return !s.hasSuccessor(c.id) || !patient && time.Since(at) > quickEnd && time.Since(began) > standbyCheck
	})
	if stuck := s.succession(c.id).Stuck; stuck != "" && state.Exists(s.claimPath(c)) {
		return errors.New(stuck)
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
