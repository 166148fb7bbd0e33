package room

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"multichat/engine/fault"
	"multichat/engine/state"
)

func (h *held) resting() error {
	state, err := h.state()
	if err == nil && state.Busy() {
		return fault.Busy(CodeNotSettled, "the room %q is %s", h.Name, state).Next("Wait for it, or run: multichat room stop %s", h.ID)
	}
	return err
}

// Archive hides a room, and keeps it from running.
func (s *Store) Archive(ctx context.Context, room string) (View, error) {
	var chats []Chat
	view, err := s.edit(ctx, room, func(h *held) error {
		h.Archived, chats = true, h.Chats
		return h.resting()
	})
	if err != nil {
		return view, err
	}
	return view, s.closeSessions(ctx, false, chats...)
}

// Delete moves a room to the trash, or with trashDays at 0 deletes it. confirm must be its exact name.
func (s *Store) Delete(ctx context.Context, room, confirm string) (deleted Summary, err error) {
	days := s.settings.Current().Trash
	var chats []Chat
	err = s.with(ctx, room, func(h *held) error {
		if confirm != h.Name {
			return fault.Invalid("CONFIRMATION_REQUIRED", "deleting a room needs its exact name, which is %q", h.Name).Next("Confirm with that name.")
		}
		if err := cmp.Or(h.barred, h.resting()); err != nil {
			return err
		}
		h.Deleted, h.Days, chats = now(), &days, h.Chats
		if err := errors.Join(h.save(), os.MkdirAll(s.trashRoot(), 0o700)); err != nil {
			return err
		}
		deleted = s.trashed(h.record)
		return state.Rename(h.dir, filepath.Join(s.trashRoot(), string(h.ID)))
	})
	if err != nil {
		return deleted, err
	}
	if days == 0 {
		_ = s.Purge(ctx) // the chores try again
	}
	return deleted, s.closeSessions(ctx, false, chats...)
}

func (s *Store) trashed(r *record) Summary {
	summary := r.summary(Settled)
	days, known := s.settings.TrashPromise()
	if r.Days != nil {
		days, known = *r.Days, true
	}
	if summary.Deleted = r.Deleted; !r.Deleted.IsZero() && known {
		summary.Expires = s.home.CountFrom(r.Deleted).Add(days.Duration())
	}
	return summary
}

// trash lists the deleted rooms, the latest first.
func (s *Store) trash() ([]Summary, error) {
	records, err := readRecords(s.trashRoot())
	summaries := make([]Summary, len(records))
	for i, r := range records {
		summaries[i] = s.trashed(r)
	}
	slices.SortStableFunc(summaries, func(a, b Summary) int { return b.Deleted.Compare(a.Deleted) })
	return summaries, err
}

// HasTrash reports whether what is deleted now can be restored.
func (s *Store) HasTrash() bool { return s.settings.Current().Trash > 0 }

// Restore brings a room back from the archive or the trash. One whose name has
// been taken meanwhile gets a number after it.
func (s *Store) Restore(ctx context.Context, room string) (view View, err error) {
	err = s.naming(ctx, func() error {
		id, err := s.untrash(ctx, room)
		if err != nil {
			return err
		}
		view, err = s.edit(ctx, string(id), func(h *held) error {
			h.Archived, h.Deleted, h.Days = false, time.Time{}, nil
			return nil
		})
		return err
	})
	if err != nil {
		return View{}, err
	}
	return view, s.wake(ctx, view.ID)
}

// untrash takes an archived room before a deleted one of the same name.
func (s *Store) untrash(ctx context.Context, room string) (ID, error) {
	id, missing := s.find(room)
	if missing == nil {
		if r, err := readRecord(s.dir(id)); err == nil && r.Archived {
			return id, nil
		}
	}
	trash, err := s.trash()
	i := slices.IndexFunc(trash, func(t Summary) bool { return string(t.ID) == room || sameName(t.Name, room) })
	if i < 0 {
		return id, errors.Join(missing, err)
	}
	r, err := readRecord(filepath.Join(s.trashRoot(), string(trash[i].ID)))
	if err == nil && r.Project != nil {
		err = NeedCommands(ctx, "restoring a room with a project")
	}
	if err != nil {
		return "", err
	}
	for n := 2; ; n++ {
		if _, err := s.find(r.Name); err != nil {
			break
		}
		r.Name = fmt.Sprintf("%s (%d)", clip(trash[i].Name, MaxName-8), n)
	}
	if err := r.save(); err != nil {
		return "", err
	}
	return r.ID, state.Rename(r.dir, s.dir(r.ID))
}

// Purge removes for good the rooms that have been in the trash for as long as
// was promised. One whose date is lost is kept.
func (s *Store) Purge(ctx context.Context) error {
	return s.naming(ctx, func() error {
		records, err := readRecords(s.trashRoot())
		for _, r := range records {
			if days, known := s.settings.TrashPromise(); r.Days == nil && known && !r.Deleted.IsZero() {
				r.Days = &days // so that no later setting cuts it short
				err = errors.Join(err, r.save())
			}
			room := s.trashed(r)
			if room.Expires.IsZero() || room.Expires.After(time.Now()) {
				continue
			}
			for _, dir := range []string{s.queueDir(), s.home.Path("locks")} {
				names, _ := state.List(dir)
				for _, name := range names {
					if strings.HasPrefix(name, string(room.ID)+".") {
						err = errors.Join(err, state.Remove(filepath.Join(dir, name)))
					}
				}
			}
			err = errors.Join(err, os.RemoveAll(filepath.Join(s.trashRoot(), string(room.ID))))
		}
		return err
	})
}
