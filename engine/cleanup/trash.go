package cleanup

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/gitops"
)

// Entry is a worktree in the trash.
type Entry struct {
	Session   session.ID    `json:"session"`
	Project   string        `json:"projectName"`
	Task      string        `json:"task"`
	AgentName string        `json:"agentName"`
	Branch    gitops.Branch `json:"branch"`
	Code      fault.Code    `json:"code"` // the verdict's, when it was removed
	Removed   time.Time     `json:"removedAt,omitzero"`
	Expires   *time.Time    `json:"expiresAt"` // nil if it stays until the user deletes it
	// OnlyCopies are the files, folders and rescue refs that make it stay.
	OnlyCopies []string `json:"onlyCopies"`
	Size       int64    `json:"bytes"`
	Problem    string   `json:"problem,omitempty"`
}

// Facts is as much as names its session.
func (e Entry) Facts() session.Facts {
	return session.Facts{ID: e.Session, ProjectName: e.Project, Task: e.Task, AgentName: e.AgentName}
}

// Holds names the entry's only copies.
func (e Entry) Holds() string {
	names := slices.Clone(e.OnlyCopies)
	for i, name := range names {
		if strings.HasPrefix(name, gitops.Rescue{Name: string(e.Session)}.Prefix()) {
			names[i] = "the commits of " + name
		}
	}
	return some(names, 5)
}

// Fate says what becomes of the entry, and why.
func (e Entry) Fate() string {
	var why []string
	if len(e.OnlyCopies) > 0 {
		why = append(why, "it has the only copy of "+e.Holds())
	}
	if e.Problem != "" {
		why = append(why, e.Problem)
	}
	switch {
	case e.Expires == nil && why == nil:
		return "It stays while the settings cannot tell what trashDays was."
	case e.Expires == nil:
		return "It stays until you delete it: " + strings.Join(why, "; ") + "."
	}
	return strings.TrimSpace(fmt.Sprintf("It can be restored for another %s. %s", plain.Duration(time.Until(*e.Expires)), e.Problem))
}

// Trash lists the entries of these sessions, or with none named all, newest first.
func (c *Cleaner) Trash(ctx context.Context, named ...session.ID) (Entries, error) {
	c.mendAll(ctx)
	ids, err := c.entryIDs()
	if len(named) > 0 {
		ids = named
	}
	entries := Entries{}
	for _, id := range ids {
		switch e, err := c.entry(id); {
		case err != nil:
			entries = append(entries, Entry{Session: id, OnlyCopies: []string{}, Problem: err.Error()})
		case e != nil && (e.Phase != purging || e.Problem != ""):
			entries = append(entries, c.describe(ctx, e))
		case len(named) > 0:
			return nil, notInTrash(id)
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return b.Removed.Compare(a.Removed) })
	return entries, err
}

func (c *Cleaner) describe(ctx context.Context, e *entry) Entry {
	listed := Entry{
		Session: e.Session, Project: e.Workspace.Name(), Task: e.Task, Branch: e.Workspace.Branch, Code: e.Code,
		Removed: e.Removed, OnlyCopies: append([]string{}, e.OnlyCopies...), Size: e.Size, Problem: e.Problem,
	}
	if record, err := c.sessions.Read(e.Session); err == nil { // it may have been renamed since
		listed.Task, listed.AgentName = record.Task, record.Facts().Who()
	}
	if e.Phase == thinning { // its size is not on record yet
		listed.Size = e.measure(ctx)
	}
	deadline, known := c.deadline(e)
	switch err := e.outOfReach(); {
	case err != nil && e.Phase != purging:
		listed.Problem = err.Error()
	case known && len(e.OnlyCopies) == 0 && (e.Problem == "" || !c.isOverdue(e)):
		listed.Expires = &deadline
	}
	return listed
}

func notInTrash(id session.ID) error {
	return fault.Refused("NOT_IN_TRASH", "the trash does not hold %s", id).Next("multichat trash list shows what can be restored.")
}

// EmptyWarning is what a user must be told before an EmptyTrash.
func (entries Entries) EmptyWarning() string {
	var held []string
	for _, e := range entries {
		if len(e.OnlyCopies) > 0 {
			held = append(held, e.Holds())
		}
	}
	if held == nil {
		return "This cannot be undone: discarded work is lost for good."
	}
	return "This cannot be undone: discarded work is lost for good, and so is the only copy of " + some(held, 3) + "."
}

// EmptyTrash deletes these entries for good, and returns those that it did
// delete. An entry that has been restored and removed again since it was listed
// is not the one that was meant, and stays.
func (c *Cleaner) EmptyTrash(ctx context.Context, entries ...Entry) (emptied Entries, err error) {
	emptied = Entries{}
	for _, listed := range entries {
		err = errors.Join(err, c.advance(ctx, listed.Session, func(e *entry) error {
			if !e.Removed.Equal(listed.Removed) {
				return nil
			}
			if err := c.purge(ctx, e); err != nil {
				return fmt.Errorf("deleting %s: %w", e.Session, err)
			}
			emptied = append(emptied, listed)
			return nil
		}))
	}
	return emptied, err
}

func (c *Cleaner) purge(ctx context.Context, e *entry) error {
	// A full disk is when this is needed most, and a new name takes no room.
	if err := c.enter(e, purging); err != nil && !state.Exists(c.purgingPath(e.Session)) && state.Rename(c.entryPath(e.Session), c.purgingPath(e.Session)) != nil {
		return err
	}
	if err := errors.Join(state.Erase(e.folder()), state.Erase(e.admin())); err != nil {
		return err
	}
	if e.Target == nil { // expired, so no copy of its files may stay
		_ = state.Remove(filepath.Join(c.sessions.Folder(e.Session), session.LookFile))
	}
	if state.Exists(e.Workspace.Repository) {
		// Git leaves its locks behind when it is killed.
		ctx := context.WithoutCancel(ctx)
		if err := e.rescue().Drop(ctx); err != nil {
			return err
		}
		e.repository().ForgetBranch(ctx, e.Workspace.FirstBranch)
	}
	return errors.Join(state.Remove(c.entryPath(e.Session)), state.Remove(c.purgingPath(e.Session)))
}
