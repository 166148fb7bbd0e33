package session

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"multichat/engine/fault"
	"multichat/engine/state"
	"multichat/engine/workspace"
	"multichat/gitops"
)

const findHint = "multichat status and multichat history list the sessions."

// Current is the session that this process runs in, if it runs in one of this home's.
func (s *Store) Current() (ID, bool) {
	id, ok := ParseID(os.Getenv(idVariable))
	return id, ok && state.Exists(s.Folder(id))
}

// Identify finds the session that a user means: by slot, ID, unique prefix of
// an ID, or branch. No name means the current session.
func (s *Store) Identify(name string) (ID, error) {
	if name == "" {
		if id, ok := s.Current(); ok {
			return id, nil
		}
		return "", fault.Invalid("SESSION_REQUIRED", "this is not inside a session, and none was named").
			Next("Name one by slot, ID or branch. %s", findHint)
	}
	lower := strings.ToLower(name)
	if digits := strings.TrimPrefix(lower, "chat-"); len(digits) <= 2 {
		if slot, err := strconv.Atoi(digits); err == nil {
			return s.holder(Slot(slot))
		}
	}
	if id, ok := ParseID(lower); ok && state.Exists(s.Folder(id)) {
		return id, nil
	}
	matches, err := s.withPrefix(strings.TrimPrefix(lower, idPrefix))
	switch {
	case err != nil:
		return "", err
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return "", fault.Invalid("SESSION_AMBIGUOUS", "%q begins %d sessions' IDs, such as %s and %s", name, len(matches), matches[0], matches[1]).
			Next("Give more of the ID.")
	}
	if record, ok := s.withBranch(gitops.Branch(strings.TrimPrefix(name, "refs/heads/"))); ok {
		return record.ID, nil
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
		Next("Slots are reused, so name a finished session by its ID or branch: multichat history lists them.")
}

func (s *Store) withPrefix(key string) ([]ID, error) {
	if !state.IsHex(key) {
		return nil, nil
	}
	ids, err := listIDs(s.Home.Path("sessions"))
	return slices.DeleteFunc(ids, func(id ID) bool { return !strings.HasPrefix(id.Key(), key) }), err
}

func (s *Store) withBranch(branch gitops.Branch) (Record, bool) {
	return s.withSuffix(string(branch), workspace.SuffixLength, func(w workspace.Workspace) bool { return w.Branch == branch })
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
	return record.Workspace, ok
}
