package session

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/state"
	"multichat/engine/workspace"
	"multichat/gitops"
)

const findHint = "multichat status and multichat history list the sessions."

// Current is the session that this process runs in, if it runs in one of this home's.
func (s *Store) Current() (ID, bool) {
	id, ok := ParseID(os.Getenv(IDVariable))
	return id, ok && state.Exists(s.Folder(id))
}

// ParseSlot reads CHAT-3, chat-3 or 3.
func ParseSlot(name string) (Slot, bool) {
	digits := strings.TrimPrefix(strings.ToLower(name), "chat-")
	slot, err := strconv.Atoi(digits)
	return Slot(slot), err == nil && len(digits) <= 2
}

// Identify finds the session that a user means: by slot, ID, unique prefix of
// an ID, branch or task. No name means the current session.
func (s *Store) Identify(name string) (ID, error) { return s.IdentifyAmong(name, nil) }

// IdentifyAmong is Identify for a command that only some sessions suit. Of several with one task, it takes that one.
func (s *Store) IdentifyAmong(name string, suits func(Record) bool) (ID, error) {
	if name == "" {
		if id, ok := s.Current(); ok {
			return id, nil
		}
		return "", fault.Invalid("SESSION_REQUIRED", "this is not inside a session, and none was named").
			Next("Name one by slot, ID, branch or task. %s", findHint)
	}
	slot, isSlot := ParseSlot(name)
	if isSlot && slot <= config.MaxSlots { // even if it is empty: its session may have ended this instant
		return s.holder(slot)
	}
	lower := strings.ToLower(name)
	if id, ok := ParseID(lower); ok && state.Exists(s.Folder(id)) {
		return id, nil
	}
	var begun []ID
	var err error
	if !isSlot {
		begun, err = s.withPrefix(strings.TrimPrefix(lower, idPrefix))
	}
	if err != nil {
		return "", err
	}
	const longestWord = 6 // such as "facade"; a longer start of an ID is meant as one
	if len(begun) == 1 && len(name) > longestWord {
		return begun[0], nil
	}
	branch := gitops.Branch(strings.TrimPrefix(name, "refs/heads/"))
	if record, ok := s.withBranch(branch); ok {
		return record.ID, nil
	}
	if on := s.nowOn(branch); len(on) > 0 {
		if suits != nil && !slices.ContainsFunc(on, suits) {
			if removed := s.onceOn(branch); slices.ContainsFunc(removed, suits) {
				on = removed
			}
		}
		return oneOn(branch, on, suits)
	}
	switch tasked := s.withTask(name, suits); {
	case len(begun) == 1 && (len(tasked) == 0 || len(tasked) == 1 && tasked[0].ID == begun[0]):
		return begun[0], nil
	case len(begun) == 1:
		record, _ := s.readEither(begun[0]) // a damaged one still has its ID
		return "", Ambiguous(fmt.Sprintf("%q is both the start of an ID and a task", name), append([]Facts{record.Facts()}, tasked...))
	case len(tasked) == 1:
		return tasked[0].ID, nil
	case len(tasked) > 1:
		return "", Ambiguous(fmt.Sprintf("%d sessions have the task %q", len(tasked), name), tasked)
	case len(begun) > 1:
		return "", fault.Invalid("SESSION_AMBIGUOUS", "%q begins %d sessions' IDs, such as %s and %s", name, len(begun), begun[0], begun[1]).
			Next("Give more of the ID.")
	}
	if removed := s.onceOn(branch); len(removed) > 0 { // last, since the name may have meant other things since
		return oneOn(branch, removed, suits)
	}
	for _, guest := range s.Guests() {
		if string(guest.ID) == lower {
			return "", guest.notOurs()
		}
	}
	return "", fault.Invalid("SESSION_NOT_FOUND", "no session is called %q", name).Next(findHint)
}

// Find is Identify, and reads the session's record.
func (s *Store) Find(name string) (Record, error) {
	id, err := s.Identify(name)
	if err != nil {
		return Record{}, err
	}
	return s.readEither(id)
}

func (s *Store) holder(slot Slot) (ID, error) {
	claims, err := s.claims()
	if err != nil {
		return "", err
	}
	for _, c := range claims {
		// A dead owner's session has finished, whether or not that is recorded yet,
		// unless its programs are still being stopped.
		if c.slot == slot && (s.isOwned(c) || s.hasSuccessor(c.id) || s.Leases(c.id) != LeaseNone) {
			return c.id, nil
		}
	}
	if guest, ok := s.guestIn(slot); ok {
		return "", guest.notOurs()
	}
	return "", fault.Invalid("SESSION_NOT_FOUND", "no session holds %s", slot).
		Next("Slots are reused, so name a finished session by its ID, branch or task: multichat history lists them.")
}

func (s *Store) withPrefix(key string) ([]ID, error) {
	if !state.IsHex(key) {
		return nil, nil
	}
	ids, err := listIDs(s.Home.Path("sessions"))
	return slices.DeleteFunc(ids, func(id ID) bool { return !strings.HasPrefix(id.Key(), key) }), err
}

func (s *Store) withBranch(branch gitops.Branch) (Record, bool) {
	return s.withSuffix(string(branch), workspace.SuffixLength, func(w workspace.Workspace) bool { return w.FirstBranch == branch })
}

// withSuffix finds a worktree's session by the part of its ID that name ends with.
func (s *Store) withSuffix(name string, length int, matches func(workspace.Workspace) bool) (Record, bool) {
	if len(name) <= length || name[len(name)-length-1] != '-' {
		return Record{}, false
	}
	ids, _ := s.withPrefix(name[len(name)-length:])
	for _, id := range ids {
		if record, err := s.readEither(id); err == nil && record.Workspace.Worktree && matches(record.Workspace) {
			return record, true
		}
	}
	return Record{}, false
}

func (s *Store) parent(path string, branch gitops.Branch) (workspace.Workspace, bool) {
	record, ok := s.withBranch(branch)
	if !ok {
		record, ok = s.withSuffix(path, state.KeyLength, func(w workspace.Workspace) bool { return filepath.Base(w.Path) == filepath.Base(path) })
	}
	if !ok && branch != "" {
		for _, on := range s.nowOn(branch) {
			if s.head(on) == branch.Ref() { // and not merely last known to be there
				return on.Workspace, true
			}
		}
	}
	return record.Workspace, ok
}
