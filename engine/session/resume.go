package session

import (
	"context"
	"errors"
	"path/filepath"

	"multichat/engine/fault"
	"multichat/engine/state"
)

// CheckResume refuses what the request asks for and the session to be resumed cannot give.
func (r Request) CheckResume(record Record) error {
	project := r.Workspace.Project
	w := r.Workspace
	for flag, given := range map[string]bool{"no-worktree": w.InPlace, "from": w.From != "", "base-ref": w.BaseRef != "", "base-sha": w.BaseSHA != "", "canonical-ref": w.CanonicalRef != ""} {
		if given {
			return fault.Invalid("USAGE", "--%s cannot go with --resume, which keeps the session's workspace and base", flag).Next("Leave one of them out.")
		}
	}
	if project == "" {
		return nil
	}
	if same, err := record.Workspace.IsOf(project); same || err != nil {
		return err
	}
	return fault.Invalid("USAGE", "--resume cannot move %s to the project %s: it belongs to %s", record.ID, project, record.Workspace.Origin).
		Next("Leave out --project. If its repository has moved, run git worktree repair there first.")
}

func (s *Store) resume(ctx context.Context, request Request) (*Owner, error) {
	unlock, err := s.Lock(ctx, request.Resume)
	if err != nil {
		return nil, err
	}
	defer unlock()
	before, err := s.resumable(request.Resume)
	if err != nil {
		return nil, err
	}
	c, own, listed, err := s.allocate(ctx, before.ID)
	defer listed()
	if err != nil {
		return nil, err
	}
	record := s.begin(before, c, request)
	if request.Kind == KindExec {
		record.Borrowed = &Ended{before.Slot, before.Port, before.Kind, before.Program, before.Started, before.End}
	}
	if request.Task != "" {
		record.Task = request.Task
	}
	var owner *Owner
	var notes []string
	if err = errors.Join(request.admit(ctx, c), state.Remove(s.closingPath(c.id)), record.Workspace.Protect(string(c.id))); err == nil {
		notes, err = record.Workspace.Reopen(ctx)
	}
	if err == nil {
		const resumed = "Resumed. The files are as that session left them, but its shell's variables and jobs are gone."
		owner, err = s.own(ctx, record, c, own, append([]string{resumed}, notes...))
	}
	if err != nil {
		own()
		return nil, errors.Join(err, record.Workspace.Unprotect(string(c.id)), s.vacate(c))
	}
	_ = state.Remove(s.historyPath(before)) // History skips an entry that is out of date
	return owner, nil
}

func (s *Store) resumable(id ID) (Record, error) {
	record, err := s.Read(id)
	if err != nil {
		return record, err
	}
	presence, err := s.Presence(id)
	w := record.Workspace
	switch {
	case err != nil:
		return record, err
	case presence.Slot != 0:
		return record, fault.Busy("SESSION_LIVE", "%s still holds %s", id, presence.Slot).
			Next("Use it there, or end it first: multichat close %s, and multichat lease list for its leases.", presence.Slot)
	case w.Worktree && !state.Exists(w.Repository):
		return record, fault.Failed("REPOSITORY_MISSING", "the repository of %s is no longer at %s", id, w.Repository).
			Next("Put it back, or run git worktree repair where it is now. The session's files are in %s.", w.Path)
	case !record.Removed.IsZero() || !state.Exists(w.Path) || w.Worktree && (!state.Exists(w.AdminDir) || !state.Exists(filepath.Join(w.Path, ".git"))):
		return record, fault.Failed("WORKSPACE_MISSING", "the workspace of %s is gone", id).
			Next("See multichat trash list, or start a new session with --from and its branch.")
	}
	return record, nil
}
