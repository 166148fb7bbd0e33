package session

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"multichat/engine/proc"
	"multichat/engine/state"
)

// recoveryWait is how long to wait for another process's recovery.
const recoveryWait = 10 * time.Second

// errTakesTime is the answer of a conclude that has none.
var errTakesTime = errors.New("the session's end takes time")

// Recover ends every session whose owner has died, and gives back each slot
// that no lease protects. An end that takes time goes on in a successor.
func (s *Store) Recover(ctx context.Context) error { return s.recoverAll(ctx, false) }

// Settle is Recover, and waits for the successors.
func (s *Store) Settle(ctx context.Context) error { return s.recoverAll(ctx, true) }

// StopOrphans stops the processes of every session whose owner has died. Unlike
// Recover it changes no record, so no slot that is stuck can make it fail.
func (s *Store) StopOrphans() error { return s.stopOrphans(s.Stopper()) }

// KillOrphans is StopOrphans with no grace, also for those that were given one.
func (s *Store) KillOrphans() error { return s.stopOrphans(proc.Stopper{}) }

func (s *Store) stopOrphans(stopper proc.Stopper) error {
	claims, err := s.claims()
	for _, c := range claims {
		if s.isOwned(c) || !state.Exists(s.recordPath(c.id)) {
			continue
		}
		record := s.readOrUnknown(c)
		if state.Exists(s.claimPath(c)) && !s.isOwned(c) { // else the record may be a new owner's
			err = errors.Join(err, s.stopAll(&record, stopper))
		}
	}
	return err
}

// IsEnding reports whether a successor is stopping the processes of a session
// whose owner has died. It starts one if need be.
func (s *Store) IsEnding(ctx context.Context, id ID) bool {
	c, claimed, _ := s.claimOf(id)
	return claimed && !s.isOwned(c) && s.recover(ctx, c, false) == nil && s.hasSuccessor(id)
}

func (s *Store) recoverAll(ctx context.Context, patient bool) error {
	claims, err := s.claims()
	for _, stuck := range s.recoverEach(ctx, claims, patient) {
		err = errors.Join(err, stuck)
	}
	return err
}

// recoverEach tells how it went for each claim that has no owner. They go side
// by side, so that many ends take no longer than one.
func (s *Store) recoverEach(ctx context.Context, claims []claim, patient bool) map[claim]error {
	dead := map[claim]error{}
	var turn sync.Mutex
	var all sync.WaitGroup
	for _, c := range claims {
		if !s.isOwned(c) {
			all.Go(func() {
				err := s.recover(ctx, c, patient)
				turn.Lock()
				defer turn.Unlock()
				dead[c] = err
			})
		}
	}
	all.Wait()
	return dead
}

func (s *Store) recover(ctx context.Context, c claim, patient bool) error {
	// These two can last, so a refresh must see them without taking the lock.
	if record, err := s.Read(c.id); err == nil && record.Phase == Finished && s.Leases(c.id) != LeaseNone {
		return nil
	}
	if !s.hasSuccessor(c.id) {
		if err := s.conclude(ctx, c, false); !errors.Is(err, errTakesTime) {
			return err
		}
	}
	return s.handOver(ctx, c, patient)
}

// conclude ends a session for its dead owner.
func (s *Store) conclude(ctx context.Context, c claim, hasTime bool) error {
	if !state.Exists(s.claimPath(c)) {
		return nil
	}
	if !hasTime && s.takesTime(s.readOrUnknown(c)) {
		return errTakesTime
	}
	if err := os.MkdirAll(s.Folder(c.id), 0o700); err != nil {
		return err
	}
	wait, cancel := context.WithTimeout(ctx, recoveryWait)
	defer cancel()
	unlock, err := s.Lock(wait, c.id)
	if err != nil {
		return err
	}
	defer unlock()
	if !state.Exists(s.claimPath(c)) || s.isOwned(c) {
		return nil
	}
	record, err := s.Read(c.id)
	if err != nil {
		return s.concludeUnknown(c)
	}
	if record.Phase != Finished {
		record.End = s.endOfDead(record)
	}
	if record.Phase == Creating {
		_ = stopProcesses(record) // finish names a survivor
	}
	if record.TeardownDue && hasTime { // the running command goes first, as its owner would have had it
		_ = record.stop(s.Stopper(), s.Stopper().Ledger.Asked(record.members))
		if record.Kind == KindTerminal && record.TearingDown.PID == 0 {
			_ = record.stop(s.Stopper(), proc.Foreground(record.Groups))
		}
	}
	if record, err = s.finish(ctx, record); err != nil {
		return err
	}
	return s.release(record, c, func() {})
}

func (s *Store) takesTime(record Record) bool {
	if record.TeardownDue && s.Leases(record.ID) == LeaseNone {
		return true
	}
	if len(record.Groups) == 0 || record.Phase == Creating {
		return false
	}
	left, _ := record.members()
	if len(left) == 0 && !record.portsAreFree() {
		left, _ = record.listeners()
	}
	return len(left) > 0
}

// endOfDead is the end that the owner had begun, if it had.
func (s *Store) endOfDead(record Record) End {
	end := record.End
	if end.Reason == "" {
		_ = state.Read(s.endPath(record.ID), &end)
	}
	if end.Reason == "" {
		if end.Reason = Died; state.Exists(s.closingPath(record.ID)) {
			end.Reason = Closed
		}
	}
	return end
}

// concludeUnknown frees the slot of a session with no readable record. Its
// processes are known by their mark; its record and worktree stay as they are.
func (s *Store) concludeUnknown(c claim) error {
	record := s.unknown(c)
	if err := s.stopAll(&record, s.Stopper()); err != nil || s.Leases(c.id) != LeaseNone {
		return err
	}
	if state.Exists(s.recordPath(c.id)) {
		record.End.At = time.Now()
		_ = mark(s.historyPath(record))
	}
	return s.vacate(c)
}

func (s *Store) readOrUnknown(c claim) Record {
	if record, err := s.Read(c.id); err == nil {
		return record
	}
	return s.unknown(c)
}

func (s *Store) unknown(c claim) Record {
	return Record{ID: c.id, Port: c.port, Ports: s.claimedBeside(c), Groups: []proc.Group{proc.Marked(c.id.Key())}}
}

func (s *Store) vacate(c claim) error {
	state.RemoveDrafts(s.Home.Path("slots"), string(c.id))
	defer s.dropForecast(c.id)
	return errors.Join(state.Remove(s.livePath(c.id)), state.Remove(s.filesPath(c.id)), state.Remove(s.claimPath(c)))
}
