package session

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"multichat/engine/fault"
	"multichat/engine/proc"
	"multichat/engine/state"
	"multichat/locks"
)

// closeWait is how long an owner gets to begin its session's end.
const closeWait = 3 * time.Second

// CloseWarning is what a user should read before they close a session.
const CloseWarning = "Everything that runs in it will be stopped, an agent too. A shell that looks idle may still belong to a live chat. The worktree is kept."

func (s *Store) closingPath(id ID) string { return filepath.Join(s.Folder(id), "closing") }

// Close ends a live session, and waits for its processes. A lease keeps its slot and port all the same, and
// the returned state says so.
func (s *Store) Close(ctx context.Context, id ID) (LeaseState, error) {
	c, claimed, err := s.claimOf(id)
	if err != nil {
		return LeaseNone, err
	}
	if !claimed {
		return LeaseNone, HasFinished(id)
	}
	if s.isOwned(c) {
		if err := s.stopOwner(ctx, c); err != nil {
			return LeaseNone, fault.Failed("CLOSE_FAILED", "cannot stop the owner of %s: %w", c.slot, err).
				Next("Try again, as the user who started it.")
		}
	}
	return s.Leases(id), s.recover(ctx, c, true)
}

// Killed is what had to be killed at a session's end.
func (s *Store) Killed(id ID) proc.Killed {
	record, _ := s.Read(id) // a damaged one names none
	return record.End.Killed.With(nil)
}

func (s *Store) stopOwner(ctx context.Context, c claim) error {
	owner, err := s.ownerOf(c.id)
	if err != nil {
		return err
	}
	_ = mark(s.closingPath(c.id)) // it only tells the history why
	ended := func(limit time.Duration) error {
		wait, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		return locks.Await(wait, s.claimPath(c))
	}
	if owner.AskToStop() == nil && (ended(closeWait) == nil || state.Exists(s.endPath(c.id)) && ended(s.endLimit()) == nil) {
		return nil
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err := errors.Join(owner.Kill(), ended(closeWait)); err != nil && s.isOwned(c) {
		return fmt.Errorf("PID %d: %w", owner.PID, err)
	}
	return nil
}

func (s *Store) ownerOf(id ID) (proc.Identity, error) {
	record, err := s.readEither(id)
	return record.Owner, err
}

// readEither is Read, with the slot index's copy standing in for a damaged record.
func (s *Store) readEither(id ID) (Record, error) {
	record, err := s.Read(id)
	var now live
	if err != nil && state.Read(s.livePath(id), &now) == nil && now.Record.ID == id {
		return now.Record, nil
	}
	return record, err
}
