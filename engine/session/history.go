package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"multichat/engine/proc"
	"multichat/engine/state"
)

// retention is how long a session with nothing left to keep stays on disk once
// it has dropped off the history list.
const retention = 30 * 24 * time.Hour

// Entry is one finished session in the history.
type Entry struct {
	Facts
	Ended    time.Time   `json:"endedAt"`
	Reason   Reason      `json:"reason"`
	Outcome  string      `json:"outcome"` // the reason and exit code in words
	ExitCode *int        `json:"exitCode"`
	Killed   proc.Killed `json:"killed"`  // what did not stop in time
	Removed  bool        `json:"removed"` // cleanup took its worktree
	Resume   string      `json:"resume"`  // the command that continues it, if one can
	// Interrupted is set while it is listed as such.
	Interrupted bool `json:"interrupted"`
}

// The history index is empty files whose names sort by time, so listing it
// reads only the records that are shown.
const historyIndex = "history"

// An endMark is one end of a session, in an index.
type endMark struct {
	at time.Time
	id ID
}

func (s *Store) markPath(index string, m endMark) string {
	return s.Home.Path(index, fmt.Sprintf("%020d_%s", m.at.UnixNano(), m.id))
}

func (s *Store) historyPath(record Record) string {
	return s.markPath(historyIndex, endMark{record.End.At, record.ID})
}

// marks lists an index, newest first.
func (s *Store) marks(index string) ([]endMark, error) {
	names, err := state.List(s.Home.Path(index))
	var marks []endMark
	for _, name := range slices.Backward(names) {
		stamp, rest, _ := strings.Cut(name, "_")
		nanos, err := strconv.ParseInt(stamp, 10, 64)
		if id, ok := ParseID(rest); ok && err == nil {
			marks = append(marks, endMark{time.Unix(0, nanos), id})
		}
	}
	return marks, err
}

// History lists up to limit finished sessions, newest first. inTrash tells
// whether a removed worktree can still be brought back.
func (s *Store) History(limit int, inTrash func(ID) bool) ([]Entry, error) {
	marks, err := s.marks(historyIndex)
	entries := []Entry{}
	seen := map[ID]bool{}
	for _, m := range marks {
		if len(entries) == limit {
			break
		}
		if seen[m.id] {
			continue
		}
		seen[m.id] = true
		record, err := s.Read(m.id)
		if err != nil {
			entries = append(entries, Entry{Facts: record.Facts(), Ended: m.at, Reason: "unknown", Outcome: "its record is unreadable", Killed: proc.Killed{}})
		} else if record.Phase == Finished {
			entries = append(entries, record.Entry(inTrash))
		}
	}
	return entries, err
}

// Entry is a finished session as the history lists it.
func (r Record) Entry(inTrash func(ID) bool) Entry {
	entry := Entry{
		Facts: r.Facts(), Ended: r.End.At, Reason: r.End.Reason, Outcome: r.Outcome(), ExitCode: r.End.ExitCode,
		Killed: r.End.Killed.With(nil), Removed: !r.Removed.IsZero(),
	}
	if r.HasWorktree() && state.Exists(r.Workspace.Path) || entry.Removed && inTrash(r.ID) {
		entry.Resume = r.ResumeCommand()
	}
	return entry
}

// Prune deletes the records and logs of old sessions that have dropped off the
// history list and have neither a worktree nor a place in the trash.
func (s *Store) Prune(ctx context.Context, limit int, inTrash func(ID) bool) error {
	marks, err := s.marks(historyIndex)
	for _, m := range marks[min(limit, len(marks)):] {
		if time.Since(s.Home.CountFrom(m.at)) > retention {
			err = errors.Join(err, s.prune(ctx, m, inTrash))
		}
	}
	return err
}

func (s *Store) prune(ctx context.Context, m endMark, inTrash func(ID) bool) error {
	index := s.markPath(historyIndex, m)
	if !state.Exists(s.Folder(m.id)) {
		return state.Remove(index)
	}
	unlock, err := s.Lock(ctx, m.id)
	if err != nil {
		return err
	}
	defer unlock()
	record, readErr := s.Read(m.id)
	presence, err := s.Presence(m.id)
	switch {
	case err != nil || readErr != nil || presence.Slot != 0 || record.HasWorktree() || inTrash(m.id):
		return err
	case !record.End.At.Equal(m.at): // it was resumed, and has a newer entry
		return state.Remove(index)
	}
	if err := errors.Join(state.Remove(index), state.Remove(s.recordPath(m.id))); err != nil {
		return err
	}
	unlock()
	return os.RemoveAll(s.Folder(m.id))
}
