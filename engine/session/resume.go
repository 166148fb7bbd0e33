package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"multichat/engine/agent"
	"multichat/engine/fault"
	"multichat/engine/plain"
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
	wish := claim{before.Slot, before.Port, before.ID}
	if request.Kind == KindExec {
		wish = claim{id: before.ID}
	}
	c, own, listed, err := s.allocate(ctx, wish)
	defer listed()
	if err != nil {
		return nil, err
	}
	record := s.begin(before, c, request)
	if request.Kind == KindExec {
		record.Borrowed = &Ended{before.Slot, before.Port, before.Ports, before.Kind, before.Program, before.Started, before.End}
	} else if record.SetAside = setAside(before.Relaunch(), request.Launch); record.SetAside != nil {
		record.Device = before.Device
	}
	if request.Task != "" {
		record.Task = request.Task
	}
	var owner *Owner
	var notes []string
	portsListed, err := s.reserveAtStart(ctx, &record, c, &own)
	defer portsListed()
	if err == nil {
		err = errors.Join(request.admit(ctx, c), state.Remove(s.closingPath(c.id)), record.Workspace.Protect(string(c.id)))
	}
	if err == nil {
		notes, err = record.Workspace.Reopen(ctx)
	}
	if err == nil {
		owner, err = s.own(ctx, record, c, own, append(resumeNotes(before, record), notes...), "")
	}
	if err != nil {
		own()
		return nil, errors.Join(err, record.Workspace.Unprotect(string(c.id)), s.vacate(c))
	}
	_ = state.Remove(s.historyPath(before)) // History skips an entry that is out of date
	if request.Kind != KindExec {
		s.Unlist(c.id, before.End.At)
		_ = state.Remove(s.dismissedPath(c.id)) // at worst, its next interruption is not listed
	}
	return owner, nil
}

// ResumeCommand is the command that continues a finished session as what it was.
func (r Record) ResumeCommand() string {
	if r.Hosted() {
		return "multichat resume " + string(r.ID)
	}
	return "multichat session --resume " + string(r.ID)
}

// Relaunch is what multichat resume runs. It is nil if nothing is on record that can run again.
func (r Record) Relaunch() *agent.Launch {
	if r.SetAside != nil || r.Launch == nil || r.Launch.Piped {
		return r.SetAside
	}
	return r.Launch
}

// setAside keeps a look around in a shell, or a script's program, from costing an agent its conversation.
func setAside(earlier, next *agent.Launch) *agent.Launch {
	if earlier == nil || earlier.Shell || next != nil && !next.Shell && !next.Piped {
		return nil
	}
	return earlier
}

// ResumedNote is the first note of every resumed session.
const ResumedNote = "Resumed. The files are as that session left them, but its shell's variables and jobs are gone."

func resumeNotes(before, now Record) []string {
	notes := []string{ResumedNote}
	if now.Kind == KindExec {
		return notes
	}
	if before.Slot != 0 && before.Slot != now.Slot {
		notes = append(notes, fmt.Sprintf("%s was not free, so it has moved to %s.", before.Slot, now.Slot))
	}
	if before.Port != 0 && before.Port != now.Port {
		notes = append(notes, fmt.Sprintf("Port %d was not free, so its port is now %d.", before.Port, now.Port))
	}
	notes = append(notes, portNotes(before.Ports, now.Ports)...)
	if was := now.SetAside; was != nil && now.Kind != KindRoom && (now.Kind == KindShell || now.Launch.Shell) {
		notes = append(notes, fmt.Sprintf("It ran %s on a terminal, and this is only a shell. To bring that back, end this and run: multichat resume %s",
			cmp.Or(was.Name, plain.Clip(plain.Mask(plain.Command(was.Words())), 60)), now.ID))
	}
	return notes
}

func (s *Store) resumable(id ID) (Record, error) {
	record, err := s.Read(id)
	if err != nil {
		return record, err
	}
	presence, err := s.Presence(id)
	switch {
	case err != nil:
		return record, err
	case presence.Slot != 0:
		return record, fault.Busy("SESSION_LIVE", "%s still holds %s", id, presence.Slot).
			Next("Use it there, or end it first: multichat close %s, and multichat lease list for its leases.", presence.Slot)
	}
	return record, record.checkWorkspace()
}

// checkWorkspace says why no session can work in the record's workspace.
func (r Record) checkWorkspace() error {
	switch id, w := r.ID, r.Workspace; {
	case w.Worktree && !state.Exists(w.Repository):
		return fault.Failed("REPOSITORY_MISSING", "the repository of %s is no longer at %s", id, w.Repository).
			Next("Put it back, or run git worktree repair where it is now. The session's files are in %s.", w.Path)
	case !r.Removed.IsZero() || !state.Exists(w.Path) || w.Worktree && (!state.Exists(w.AdminDir) || !state.Exists(filepath.Join(w.Path, ".git"))):
		return fault.Failed("WORKSPACE_MISSING", "the workspace of %s is gone", id).
			Next("See multichat trash list, or start a new session with --from and its branch.")
	}
	return nil
}
