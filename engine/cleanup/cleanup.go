// Package cleanup decides which finished worktrees may go, moves them to a trash
// from which they can come back. What cannot be proved is kept.
package cleanup

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"multichat/engine/fault"
	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/gitops"
)

// Cleaner looks after the worktrees of one home.
type Cleaner struct {
	home     state.Home
	sessions *session.Store
}

// New is the cleaner of these sessions.
func New(sessions *session.Store) *Cleaner { return &Cleaner{home: sessions.Home, sessions: sessions} }

// Item is a worktree and the verdict on it.
type Item struct {
	Session   session.ID    `json:"session"` // empty for a folder that is no session's
	Workspace string        `json:"workspace"`
	Verdict   Verdict       `json:"verdict"`
	Code      fault.Code    `json:"code"`
	Reason    string        `json:"reason"`
	Cause     string        `json:"-"` // Reason without its next step
	Removed   bool          `json:"removed"`
	Trash     *Entry        `json:"trash,omitempty"` // what can be restored of it, once it is removed
	Error     string        `json:"error,omitempty"` // why removing it failed
	Project   string        `json:"projectName"`
	Task      string        `json:"task"`
	AgentName string        `json:"agentName"`
	Branch    gitops.Branch `json:"branch"`
	Ended     time.Time     `json:"endedAt,omitzero"`
}

// Facts is as much as names its session.
func (item Item) Facts() session.Facts {
	return session.Facts{ID: item.Session, ProjectName: item.Project, Task: item.Task, AgentName: item.AgentName}
}

func newItem(record session.Record, f finding) Item {
	w := record.Workspace
	return Item{
		Session: record.ID, Workspace: w.Path, Verdict: f.verdict(), Code: f.code, Reason: f.reason(), Cause: f.cause,
		Project: w.Name(), Task: record.Task, AgentName: record.Facts().Who(), Branch: w.Branch, Ended: record.End.At,
	}
}

// Verdicts judges the worktrees of these sessions, or with none named those of
// all finished sessions, newest first, and any folder that is no session's.
func (c *Cleaner) Verdicts(ctx context.Context, ids ...session.ID) ([]Item, error) {
	_ = c.sessions.Recover(ctx) // a session that stays unrecovered is kept as live
	c.mendAll(ctx)
	// Folders first: a new session is on record before its folder is made.
	folders, err := state.List(c.home.Workspaces)
	named := len(ids) > 0
	if err == nil && !named {
		ids, err = c.sessions.Worktrees()
	}
	if err != nil {
		return nil, err
	}
	items := []Item{}
	var records []session.Record
	for _, id := range ids {
		record, err := c.sessions.Read(id)
		presence, _ := c.sessions.Presence(id)
		folder := slices.IndexFunc(folders, func(name string) bool {
			return name == filepath.Base(record.Workspace.Path) || err != nil && strings.HasSuffix(name, id.Key())
		})
		if folder >= 0 && (err != nil || record.HasWorktree()) {
			record.Workspace.Path = cmp.Or(record.Workspace.Path, filepath.Join(c.home.Workspaces, folders[folder]))
			folders = slices.Delete(folders, folder, folder+1)
		}
		switch {
		case !named && (presence.Owned || err != nil && folder < 0):
		case err != nil:
			items = append(items, newItem(record, finding{recordUnreadable, "Its record cannot be read", "Take what you need, then remove it with git worktree remove."}))
		case record.HasWorktree():
			records = append(records, record)
		case named:
			return nil, c.NoWorktree(record)
		}
	}
	items = append(items, c.judgeAll(ctx, records)...)
	for _, name := range folders {
		path := filepath.Join(c.home.Workspaces, name)
		if info, err := os.Stat(path); !named && !strings.HasPrefix(name, ".") && err == nil && info.IsDir() {
			item := newItem(session.Record{}, finding{noRecord, "No session has this folder on record", "MultiChat never removes it: do that yourself."})
			item.Workspace = path
			items = append(items, item)
		}
	}
	slices.SortStableFunc(items, func(a, b Item) int { return b.Ended.Compare(a.Ended) })
	return items, context.Cause(ctx)
}

func (c *Cleaner) judgeAll(ctx context.Context, records []session.Record) []Item {
	return sideBySide(records, func(record session.Record) Item { return newItem(record, judge(c.preview(ctx, record))) })
}

// sideBySide looks at a few worktrees at a time.
func sideBySide[T any](records []session.Record, look func(session.Record) T) []T {
	results := make([]T, len(records))
	turns := make(chan struct{}, 4)
	var looking sync.WaitGroup
	for i, record := range records {
		turns <- struct{}{}
		looking.Go(func() {
			results[i] = look(record)
			<-turns
		})
	}
	looking.Wait()
	return results
}

// NoWorktree explains a session that has no worktree in place.
func (c *Cleaner) NoWorktree(record session.Record) error {
	switch {
	case !record.Workspace.Worktree:
		return fault.Invalid("NO_WORKTREE", "%s has no worktree of its own", record.Facts().Name()).Next("It worked in the project itself, which MultiChat never merges or removes.")
	case c.InTrash(record.ID):
		return fault.Refused("IN_TRASH", "the worktree of %s is in the trash", record.Facts().Name()).Next("Bring it back with: multichat restore %s", record.ID)
	}
	return fault.Refused(workspaceMissing, "the worktree of %s was removed, and is no longer in the trash", record.Facts().Name()).Next("multichat cleanup lists the worktrees that are left.")
}

// locked runs act in the session's turn, once whatever a crash left of an
// earlier removal or restore has been seen through.
func (c *Cleaner) locked(ctx context.Context, id session.ID, act func(session.Record) error) error {
	unlock, err := c.sessions.Lock(ctx, id)
	if err != nil {
		return err
	}
	defer unlock()
	if err := c.mend(ctx, id); err != nil {
		return err
	}
	record, err := c.sessions.Read(id)
	if err != nil {
		return err
	}
	return act(record)
}
