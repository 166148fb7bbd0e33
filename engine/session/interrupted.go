package session

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"multichat/engine/state"
)

// The index of interrupted sessions is named as the history's is. A mark stands for
// one end, so taking a stale one away needs no lock, and cannot hide a later end.
const interruptedIndex = "interrupted"

// Hosted reports whether the session ran something that it can bring back: a program on a terminal of its own, or a room's chat.
func (r Record) Hosted() bool {
	return r.Kind == KindTerminal && r.Launch != nil && !r.Launch.Piped || r.Kind == KindRoom
}

// EndedUnasked reports whether the session's owner died or was signalled.
func (r Record) EndedUnasked() bool {
	return r.Phase == Finished && (r.End.Reason == Died || r.End.Reason == Signalled)
}

// wasCutOff reports whether a finished session has something to come back to, as far as its record
// can tell. Unless it is Hosted, that also takes work in its worktree.
func (r Record) wasCutOff() bool {
	switch {
	case !r.EndedUnasked():
		return false
	case !r.Removed.IsZero() || r.Restored.After(r.End.At) || r.Workspace.Path == "":
		return false
	case r.Kind == KindTerminal && r.Launch != nil && r.Launch.Piped:
		return false
	}
	return r.Hosted() || r.Workspace.Worktree
}

// dismissedPath is there from a dismissal until the session is resumed.
func (s *Store) dismissedPath(id ID) string { return filepath.Join(s.Folder(id), "dismissed") }

// IsCutOff reports whether a session was cut off, and has not been dismissed, discarded or resumed since.
func (s *Store) IsCutOff(record Record) bool {
	return record.wasCutOff() && !state.Exists(s.dismissedPath(record.ID))
}

func (s *Store) noteCutOff(record Record) error {
	if !s.IsCutOff(record) {
		return nil
	}
	return mark(s.markPath(interruptedIndex, endMark{record.End.At, record.ID}))
}

// Dismiss keeps a session's latest end from counting as an interruption. For a live
// session that is its coming end, which is for whoever is about to kill it on purpose.
func (s *Store) Dismiss(id ID) error {
	if err := mark(s.dismissedPath(id)); err != nil {
		return err
	}
	s.Unlist(id, time.Now())
	return nil
}

// DismissIfCutOff follows a close, since the owner may have died unseen before it.
func (s *Store) DismissIfCutOff(id ID) error {
	if record, _ := s.Read(id); s.IsCutOff(record) { // a damaged one is not listed
		return s.Dismiss(id)
	}
	return nil
}

// Unlist takes a session's ends up to a time out of CutOff.
func (s *Store) Unlist(id ID, upTo time.Time) {
	marks, _ := s.marks(interruptedIndex) // the next look tries again
	for _, m := range marks {
		if m.id == id && !m.at.After(upTo) {
			_ = state.Remove(s.markPath(interruptedIndex, m))
		}
	}
}

// CutOff lists the sessions for which IsCutOff holds and that can be resumed now, lowest slot first.
func (s *Store) CutOff() ([]Record, error) {
	s.adoptEarlier()
	marks, err := s.marks(interruptedIndex)
	if len(marks) == 0 {
		return nil, err
	}
	claimed, claimErr := s.Claimed()
	var records []Record
	for _, m := range marks {
		if slices.Contains(claimed, m.id) { // by a lease, an exec, or a resume that may yet fail
			continue
		}
		switch record, err := s.Read(m.id); {
		case err != nil && s.Knows(m.id) || record.Borrowed != nil: // the history shows a damaged one
		case !s.IsCutOff(record):
			_ = state.Remove(s.markPath(interruptedIndex, m))
		case record.checkWorkspace() == nil && !slices.ContainsFunc(records, func(other Record) bool { return other.ID == m.id }):
			records = append(records, record)
		}
	}
	slices.SortFunc(records, func(a, b Record) int { return cmp.Or(cmp.Compare(a.Slot, b.Slot), a.Started.Compare(b.Started)) })
	return records, errors.Join(err, claimErr)
}

// adoptEarlier enters the ends that an earlier release has recorded, whose processes
// may outlive an update. It looks only when the history has changed, and at what is new in it.
func (s *Store) adoptEarlier() {
	const slack = time.Minute // an end's time is taken before its mark is made
	history, err := os.Stat(s.Home.Path(historyIndex))
	if err != nil {
		return
	}
	var since time.Time
	stamp := s.Home.Path("adopted")
	if seen, err := os.Stat(stamp); err == nil {
		if seen.ModTime().Equal(history.ModTime()) {
			return
		}
		since = seen.ModTime().Add(-slack)
	}
	marks, err := s.marks(historyIndex)
	worktrees, listErr := s.Worktrees()
	for _, m := range marks {
		if _, has := slices.BinarySearch(worktrees, m.id); has && m.at.After(since) {
			if record, unreadable := s.Read(m.id); unreadable == nil {
				err = errors.Join(err, s.noteCutOff(record))
			}
		}
	}
	if err == nil && listErr == nil && mark(stamp) == nil {
		_ = os.Chtimes(stamp, time.Time{}, history.ModTime()) // else the next look does this again
	}
}
