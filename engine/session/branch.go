package session

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"multichat/engine/state"
	"multichat/engine/workspace"
	"multichat/gitops"
)

// onItsBranch is a record's workspace with the branch that it is on now. Git's
// HEAD is the only truth about that, so nothing has to be told of a switch.
func (s *Store) onItsBranch(record Record) workspace.Workspace {
	w := record.Workspace
	if !record.HasWorktree() {
		return w
	}
	return w.On(s.head(record))
}

// head is the branch that a worktree has checked out or is rebasing; empty if there is none.
func (s *Store) head(record Record) gitops.Ref {
	ref, tables := gitops.ReadHead(record.Workspace.AdminDir)
	if tables != "" {
		ref = s.reftableHead(record, tables)
	}
	if ref == "" {
		return gitops.Rebasing(record.Workspace.AdminDir)
	}
	return ref
}

// reftableHead runs Git once for each change of a worktree's tables.
func (s *Store) reftableHead(record Record, tables string) gitops.Ref {
	var kept struct {
		Tables string     `json:"tables"`
		Ref    gitops.Ref `json:"ref"`
	}
	path := filepath.Join(s.Folder(record.ID), "head.json")
	if state.Read(path, &kept) == nil && kept.Tables == tables {
		return kept.Ref
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	ref, err := gitops.Bare(record.Workspace.AdminDir).Head(ctx)
	if kept.Tables, kept.Ref = tables, ref; err == nil {
		_ = state.Publish(path, kept) // it only saves work
	}
	return ref
}

// switchedTo lists those of the sessions whose work went on to the branch, latest first.
func (s *Store) switchedTo(ids []ID, branch gitops.Branch) (records []Record) {
	for _, id := range ids {
		if record, err := s.readEither(id); err == nil && record.Workspace.Switched() && record.Workspace.Branch == branch {
			records = append(records, record)
		}
	}
	slices.SortFunc(records, func(a, b Record) int { return cmp.Or(b.Started.Compare(a.Started), cmp.Compare(a.ID, b.ID)) })
	return records
}

// nowOn lists the sessions whose worktree is on a branch that MultiChat did not name.
func (s *Store) nowOn(branch gitops.Branch) []Record {
	ids, _ := s.Worktrees()
	return slices.DeleteFunc(s.switchedTo(ids, branch), func(r Record) bool { return !r.HasWorktree() })
}

// onceOn is nowOn with those whose worktree has been removed.
func (s *Store) onceOn(branch gitops.Branch) []Record {
	ids, _ := listIDs(s.Home.Path("sessions"))
	return s.switchedTo(ids, branch)
}

// suitable leaves out the sessions that do not suit a command, unless none does.
func suitable(records []Record, suits func(Record) bool) (facts []Facts) {
	narrow := suits != nil && slices.ContainsFunc(records, suits)
	for _, record := range records {
		if !narrow || suits(record) {
			facts = append(facts, record.Facts())
		}
	}
	return facts
}

// oneOn is the session among those on a branch that a command means.
func oneOn(branch gitops.Branch, records []Record, suits func(Record) bool) (ID, error) {
	facts := suitable(records, suits)
	if len(facts) > 1 {
		return "", Ambiguous("several sessions have been on the branch "+string(branch), facts)
	}
	return facts[0].ID, nil
}
