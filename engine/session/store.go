package session

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/state"
	"multichat/locks"
)

// LeaseState is how a lease stands. Every state but LeaseNone protects its session.
type LeaseState string

const (
	LeaseNone     LeaseState = "NONE"
	LeaseActive   LeaseState = "ACTIVE"
	LeaseStale    LeaseState = "STALE"
	LeaseMismatch LeaseState = "MISMATCH"
	LeaseUnknown  LeaseState = "UNKNOWN"
)

// Store is the sessions of one home.
type Store struct {
	Home     state.Home
	Settings *config.File

	// Leases tells how a session's leases stand, giving the one that most needs
	// attention. It must not take Lock.
	Leases func(ID) LeaseState
	// Teardown runs the project's teardown command for a session that is ending,
	// under its Lock. release is for when what the command left running has been stopped.
	Teardown func(context.Context, Record) (release func())
	// Abandoned is told of a session whose owner died, once its processes have been stopped.
	Abandoned func(ID)

	Sharing Sharing

	lives    memo[live]
	changes  memo[[]string]
	comments memo[[]struct{}]
}

// NewStore knows of no leases and runs no teardown until it is given them.
func NewStore(home state.Home, settings *config.File) *Store {
	return &Store{
		Home: home, Settings: settings,
		Leases:    func(ID) LeaseState { return LeaseNone },
		Teardown:  func(context.Context, Record) func() { return func() {} },
		Abandoned: func(ID) {},
	}
}

// Folder holds a session's record, logs and scratch files.
func (s *Store) Folder(id ID) string { return s.Home.Path("sessions", string(id)) }

// LookFile is where its folder has the changed files as the user last saw them.
const LookFile = "looked.json"

// CommentsFile is where its folder has the list of unsent comments on its diff.
const CommentsFile = "comments.json"

func (s *Store) recordPath(id ID) string { return filepath.Join(s.Folder(id), "record.json") }

// Lock takes the turn to start, end, release, lease or clean up one session.
func (s *Store) Lock(ctx context.Context, id ID) (locks.Release, error) {
	return locks.Take(ctx, s.lockPath(id))
}

func (s *Store) lockPath(id ID) string { return filepath.Join(s.Folder(id), "record.lock") }

// Read returns a session's record, with the repository and the branch that its
// worktree names. With an error, only its ID is set.
func (s *Store) Read(id ID) (Record, error) {
	var record Record
	err := state.Read(s.recordPath(id), &record)
	if err == nil && (record.ID != id || record.Phase == "") {
		err = fmt.Errorf("%s is not the record of %s", s.recordPath(id), id)
	}
	if err != nil {
		return Record{ID: id}, fault.Failed("RECORD_UNREADABLE", "cannot read the record of %s: %w", id, err).
			Next("Its worktree, if it has one, is kept in %s.", s.Home.Workspaces)
	}
	if record.HasWorktree() {
		record.Workspace = record.Workspace.Followed()
		record.Workspace = s.onItsBranch(record)
	}
	return record, nil
}

// Save writes a record. Unless it is the live owner, the caller holds Lock.
func (s *Store) Save(record Record) error {
	// The index may name a worktree too many, but never one too few.
	index := s.Home.Path("worktrees", string(record.ID))
	if record.Phase == Finished && state.Exists(index) != record.HasWorktree() {
		defer s.dropForecast(record.ID)
	}
	if record.HasWorktree() {
		if err := mark(index); err != nil {
			return err
		}
	}
	if err := state.Write(s.recordPath(record.ID), record); err != nil {
		return fmt.Errorf("saving the record of %s: %w", record.ID, err)
	}
	if !record.HasWorktree() {
		return state.Remove(index)
	}
	return nil
}

// Worktrees names the sessions, live or finished, whose worktree has not been removed.
func (s *Store) Worktrees() ([]ID, error) { return listIDs(s.Home.Path("worktrees")) }

func listIDs(dir string) ([]ID, error) {
	names, err := state.List(dir)
	var ids []ID
	for _, name := range names {
		if id, ok := ParseID(name); ok {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// mark makes an empty file whose name is the whole message.
func mark(path string) error {
	if state.Exists(path) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE, 0o600) // truncating would change the time of one that another has just made
	if err != nil {
		return err
	}
	return file.Close()
}
