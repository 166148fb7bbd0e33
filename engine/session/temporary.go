package session

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"multichat/engine/config"
	"multichat/engine/proc"
	"multichat/engine/state"
	"multichat/engine/workspace"
	"multichat/gitops"
	"multichat/locks"
)

// temporarySlot is the first past every session's, so what a project's scripts name after the slot is not shared with one.
const temporarySlot Slot = config.MaxSlots + 1

// A Temporary is a fresh workspace at one commit, with all that a session has to run in:
// included files, ports and variables. It takes no slot, holds no work and leaves no history.
type Temporary struct {
	store   *Store
	release locks.Release

	mu     sync.Mutex
	record Record
}

// IsTemporary reports whether the record is a Temporary's.
func (r Record) IsTemporary() bool { return r.Slot >= temporarySlot }

func (s *Store) temporaryPath(id ID, ending string) string {
	return s.Home.Path("temporary", string(id)+ending)
}

// OpenTemporary makes one for the project of like. Unless it is nil, the caller closes it, also after an error.
func (s *Store) OpenTemporary(ctx context.Context, like workspace.Workspace, commit gitops.SHA) (t *Temporary, notes []string, err error) {
	lane, leave, err := workspace.TakeLane(s.Home, like.Repository)
	if err != nil {
		return nil, nil, err
	}
	defer func() {
		if t == nil {
			leave()
		}
	}()
	plan, err := like.PlanDetached(ctx, s.Home, lane, commit, s.parent)
	if err != nil {
		return nil, nil, err
	}
	id := ID(state.NewID(idPrefix))
	t = &Temporary{store: s, record: Record{ID: id, Slot: temporarySlot + Slot(lane), Workspace: plan.Workspace, Owner: proc.Self(), Groups: []proc.Group{proc.NewGroup(id.Key())}}}
	if err := os.MkdirAll(s.Home.Path("temporary"), 0o700); err != nil {
		return nil, nil, err
	}
	own, err := locks.Take(ctx, s.temporaryPath(id, ".lock"))
	if err != nil {
		return nil, nil, err
	}
	t.release = func() { own(); leave() }
	wishes := append([]NamedPort{{}}, wishedPorts(s.Project(t.record).Ports, nil)...)
	listed, err := s.reserve(ctx, claim{slot: t.record.Slot, id: id}, wishes, func(ports []NamedPort, release locks.Release) error {
		t.record.Port, t.record.Ports, t.release = ports[0].Port, ports[1:], func() { release(); own(); leave() }
		return t.Amend(func(*Record) {}) // the intent, before anything is made
	})
	if listed(); err == nil {
		err = plan.Create(ctx, workspace.Spares{Home: s.Home, Mode: config.SparesOff}, "for a check", t.record.Groups[0].Mark)
	}
	return t, plan.Notes, err
}

// Record is as a session's would be.
func (t *Temporary) Record() Record {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.store.withAskedPorts(t.record)
}

// Amend changes the record, for whoever finds this process dead.
func (t *Temporary) Amend(change func(*Record)) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	change(&t.record)
	return state.Write(t.store.temporaryPath(t.record.ID, ".json"), t.record)
}

// Track records a group, so that it is stopped however the workspace ends.
func (t *Temporary) Track(group proc.Group) error {
	return t.Amend(func(r *Record) { r.Groups = append(slices.Clip(r.Groups), group) })
}

// Stop stops all that runs in it.
func (t *Temporary) Stop() error {
	record := t.Record()
	return t.store.stopAll(&record, t.store.Stopper())
}

// Close stops what runs in it, and removes it. What cannot be removed is left for a later try.
func (t *Temporary) Close(ctx context.Context) error {
	s, record := t.store, t.Record()
	err := t.Stop()
	if err == nil {
		err = record.Workspace.Undo(ctx, s.Home)
	}
	if err != nil {
		_ = t.Amend(func(r *Record) { r.Phase = Finished })
		t.release()
		return fmt.Errorf("removing %s: %w", record.Workspace.Path, err)
	}
	err = errors.Join(os.RemoveAll(s.Folder(record.ID)), state.Remove(s.temporaryPath(record.ID, ".ports")), state.Remove(s.temporaryPath(record.ID, ".json")))
	t.release()
	for _, c := range record.claims() {
		_ = state.Remove(s.portClaimPath(c)) // else the next taker of a port does
	}
	_ = state.Remove(s.temporaryPath(record.ID, ".lock")) // no ID is used twice
	return err
}

// AbandonedTemporaries lists those whose process has died. With stuck, it adds those that could not be removed.
func (s *Store) AbandonedTemporaries(stuck bool) (ids []ID) {
	names, _ := state.List(s.Home.Path("temporary")) // they are looked for again and again
	for _, name := range names {
		id, ok := ParseID(strings.TrimSuffix(name, ".lock"))
		if !ok {
			continue
		}
		var record Record
		if held, err := locks.Held(s.temporaryPath(id, ".lock")); held || err != nil {
			continue
		}
		if err := state.Read(s.temporaryPath(id, ".json"), &record); stuck || err == nil && record.Phase != Finished {
			ids = append(ids, id)
		}
	}
	return ids
}

// AdoptTemporary takes over an abandoned one, for the caller to close. It is nil if nothing is left of it.
func (s *Store) AdoptTemporary(ctx context.Context, id ID) (*Temporary, error) {
	release, err := locks.Take(ctx, s.temporaryPath(id, ".lock"))
	if err != nil {
		return nil, err
	}
	t := &Temporary{store: s, release: release}
	if err = state.Read(s.temporaryPath(id, ".json"), &t.record); err == nil {
		return t, nil
	}
	if release(); errors.Is(err, fs.ErrNotExist) {
		return nil, state.Remove(s.temporaryPath(id, ".lock"))
	}
	return nil, err
}
