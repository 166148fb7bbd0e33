package cleanup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/engine/workspace"
	"multichat/gitops"
)

// phase is the step that an entry is about to take, or is taking. Each step can
// be repeated, so whoever holds the session's lock next can see it through.
type phase string

const (
	removing  phase = "removing"
	thinning  phase = "thinning" // restorable from here on
	trashed   phase = "trashed"
	restoring phase = "restoring"
	purging   phase = "purging" // restored, or expired
)

// An entry is the record of one removal.
type entry struct {
	Session   session.ID          `json:"session"`
	Phase     phase               `json:"phase"`
	Task      string              `json:"task"`
	Code      fault.Code          `json:"code"`
	Removed   time.Time           `json:"removed"`
	Workspace workspace.Workspace `json:"workspace"`

	// A discard may find that only some of the three parts are left to take.
	Files bool       `json:"files"`
	Admin bool       `json:"admin"`
	Tip   gitops.SHA `json:"tip,omitempty"` // of the branch that MultiChat made

	Head    gitops.SHA `json:"head,omitempty"`
	HeadRef gitops.Ref `json:"headRef,omitempty"`
	Size    int64      `json:"size"`

	// Days is how long it was promised to last, from Removed or Found. Until the
	// settings can tell, an entry that was made without it has none.
	Days  *config.Days `json:"trashDays,omitempty"`
	Asked bool         `json:"asked,omitempty"` // the user discarded it

	// OnlyCopies is what had no other copy when that was last Checked.
	OnlyCopies []string  `json:"onlyCopies,omitempty"`
	Checked    time.Time `json:"checked,omitzero"`
	Shed       bool      `json:"shed,omitempty"`  // its build output has expired
	Stays      bool      `json:"stays,omitempty"` // nothing more of it will

	// Stranded is whether it could not be restored at the last look.
	Stranded bool      `json:"stranded,omitempty"`
	Found    time.Time `json:"found,omitzero"`
	moved    bool      // its repository has been followed to a place that is not on record yet

	// Target is where a restore is putting it.
	Target *workspace.Workspace `json:"target,omitempty"`

	// Problem is why the phase could not be finished when that was last Tried.
	Problem string    `json:"problem,omitempty"`
	Tried   time.Time `json:"tried,omitzero"`
}

// Each part's trash is beside the part, so that moving it is one rename.
func (e *entry) folder() string {
	return filepath.Join(filepath.Dir(e.Workspace.Path), ".trash", e.Session.Key())
}
func (e *entry) files() string { return filepath.Join(e.folder(), "files") }
func (e *entry) admin() string {
	return filepath.Join(e.Workspace.Repository, "multichat-trash", string(e.Session))
}

func (e *entry) rescue() gitops.Rescue {
	return gitops.Rescue{CommonDir: e.Workspace.Repository, Name: string(e.Session)}
}

func (e *entry) repository() gitops.Git { return gitops.Bare(e.Workspace.Repository) }

func (c *Cleaner) entryPath(id session.ID) string { return c.home.Path("trash", string(id)+".json") }

// purgingPath is the name of an entry that entered that phase on a full disk.
func (c *Cleaner) purgingPath(id session.ID) string {
	return c.home.Path("trash", string(id)+".purging")
}

// entry is nil if the session has none.
func (c *Cleaner) entry(id session.ID) (*entry, error) {
	e, err := c.storedEntry(id)
	if e != nil {
		c.follow(e, ".")
	}
	return e, err
}

func (c *Cleaner) storedEntry(id session.ID) (*entry, error) {
	var e entry
	err := state.Read(c.purgingPath(id), &e)
	if e.Phase = purging; errors.Is(err, fs.ErrNotExist) {
		e = entry{}
		err = state.Read(c.entryPath(id), &e)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil && (e.Session != id || !filepath.IsAbs(e.Workspace.Path) || !filepath.IsAbs(e.Workspace.Repository) || e.Removed.IsZero()) {
		err = fmt.Errorf("%s is not the trash entry of %s", c.entryPath(id), id)
	}
	if err != nil {
		return nil, fault.Failed("TRASH_UNREADABLE", "cannot read the trash entry of %s: %w", id, err).
			Next("Nothing of it is deleted. Its files are under %s, and its commits under refs/multichat/rescue/%s.", filepath.Join(c.home.Workspaces, ".trash", id.Key()), id)
	}
	return &e, nil
}

func (c *Cleaner) entryIDs() ([]session.ID, error) {
	names, err := state.List(c.home.Path("trash"))
	var ids []session.ID
	for _, name := range names {
		if id, ok := session.ParseID(strings.TrimSuffix(name, filepath.Ext(name))); ok {
			ids = append(ids, id)
		}
	}
	return slices.Compact(ids), err
}

// enter records a phase, before any of its effects.
func (c *Cleaner) enter(e *entry, p phase) error {
	e.Phase, e.Stranded, e.Problem, e.Tried = p, false, "", time.Time{}
	if err := os.MkdirAll(c.home.Path("trash"), 0o700); err != nil {
		return err
	}
	return c.save(e)
}

func (c *Cleaner) save(e *entry) error { return state.Write(c.entryPath(e.Session), e) }

// InTrash reports whether a session's worktree can be restored. In doubt it can.
func (c *Cleaner) InTrash(id session.ID) bool {
	e, err := c.storedEntry(id)
	return err != nil || e != nil && e.Phase != purging
}

// mend sees through a removal or a restore that was cut short. The caller holds the lock.
func (c *Cleaner) mend(ctx context.Context, id session.ID) error {
	e, err := c.entry(id)
	if e == nil || e.Phase == purging {
		return err
	}
	if err := c.mendRecord(e); err != nil {
		return err
	}
	_ = c.noteMove(e) // a full disk must not keep the trash from being emptied
	switch e.Phase {
	case removing:
		return c.finishRemoval(context.WithoutCancel(ctx), e)
	case restoring:
		_, err = c.restore(context.WithoutCancel(ctx), e)
	}
	return err
}

// mendRecord makes a damaged session record anew from the entry, which knows all
// that a restore needs. Else the worktree would expire with no way to bring it back.
func (c *Cleaner) mendRecord(e *entry) error {
	_, unreadable := c.sessions.Read(e.Session)
	if unreadable == nil {
		return nil
	}
	if presence, err := c.sessions.Presence(e.Session); err != nil || presence.Slot != 0 {
		return unreadable
	}
	record := session.Record{
		ID: e.Session, Task: e.Task, Workspace: e.Workspace, Phase: session.Finished, End: session.End{At: e.Removed, Reason: session.Failed},
	}
	if e.Phase != removing {
		record.Removed = e.Removed
	}
	return c.sessions.Save(record)
}

// mendAll comes before a listing, which would otherwise show a state in between.
func (c *Cleaner) mendAll(ctx context.Context) {
	ids, _ := c.entryIDs()
	for _, id := range ids {
		if e, _ := c.entry(id); e != nil && (e.Phase == removing || e.Phase == restoring || c.isOutdated(e)) {
			_ = c.advance(ctx, id, func(e *entry) error { return c.update(ctx, e) }) // the trash list shows the problem
		}
	}
}

// advance mends an entry and then acts on it, in the session's turn. A failure
// is noted in the entry.
func (c *Cleaner) advance(ctx context.Context, id session.ID, act func(*entry) error) error {
	if err := os.MkdirAll(c.sessions.Folder(id), 0o700); err != nil {
		return err
	}
	unlock, err := c.sessions.Lock(ctx, id)
	if err != nil {
		return err
	}
	defer unlock()
	err = c.mend(ctx, id)
	if e, _ := c.entry(id); e != nil && err == nil {
		err = act(e)
	}
	if e, _ := c.entry(id); e != nil && err != nil && ctx.Err() == nil {
		e.Problem, e.Tried = err.Error(), time.Now()
		if c.save(e) == nil {
			_ = state.Remove(c.purgingPath(id))
		}
	}
	return err
}

// move renames a folder durably. It never falls back on copying.
func move(from, to string) error { return moveBy(state.Rename, from, to) }

func moveBy(rename func(from, to string) error, from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	switch err := rename(from, to); {
	case isHeldOpen(err):
		return fault.Busy(inUse, "The system will not move it, as when a program has a file open there: %w", err).Next("Close that program, then try again.")
	case err != nil:
		return err
	}
	return errors.Join(state.SyncDir(filepath.Dir(to)), state.SyncDir(filepath.Dir(from)))
}
