package room

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"multichat/engine/fault"
	"multichat/engine/state"
)

// AddChat adds a chat with an empty history.
func (s *Store) AddChat(ctx context.Context, room string, change ChatChange) (ChatView, error) {
	var owner Owner
	view, err := s.edit(ctx, room, func(h *held) error {
		if len(h.Chats) >= MaxChats {
			return fault.Invalid("ROOM_FULL", "the room %q has %d chats, which is the most", h.Name, MaxChats).Next("Remove a chat, or make another room.")
		}
		chat := h.addChat(ChatID(state.NewID(chatPrefix)))
		err := s.changeChat(h.record, chat, change)
		if err == nil && h.Project != nil {
			owner = h.owner(chat)
			_, err = s.Sessions.Plan(ctx, Base{Project: h.Project.Dir, From: string(h.Project.BaseSHA)}, 1)
		}
		return err
	})
	if err == nil && owner.Chat != "" {
		if _, err = s.Sessions.Start(ctx, owner); err == nil {
			view, err = s.Show(ctx, string(view.ID), 0)
		} else {
			_, _ = s.RemoveChat(context.WithoutCancel(ctx), string(view.ID), string(owner.Chat)) // if it stays, its first turn tries again
		}
	}
	if err != nil {
		return ChatView{}, err
	}
	return view.Chats[len(view.Chats)-1], nil
}

// EditChat changes a chat's settings, from its next turn on.
func (s *Store) EditChat(ctx context.Context, room, chat string, change ChatChange) (view ChatView, err error) {
	defer func() {
		if view.Session != "" {
			s.Sessions.Tell(ctx, view.Session, "") // it shows the model
		}
	}()
	return s.alterChat(ctx, room, chat, func(h *held, c *Chat, l *lane) error {
		before := c.Model
		if err := s.changeChat(h.record, c, change); err != nil {
			return err
		}
		if c.Model != before && l.Continuation != "" {
			l.Continuation = ""
			if err := l.save(); err != nil {
				return err
			}
		}
		return h.save()
	})
}

// ClearChat moves a chat's history to the trash. A blocked chat keeps its
// queue, so that a full context is mended by clearing and retrying.
func (s *Store) ClearChat(ctx context.Context, room, chat string) (ChatView, error) {
	return s.alterChat(ctx, room, chat, func(h *held, c *Chat, l *lane) error {
		if err := h.trashHistory(*c, l); err != nil {
			return err
		}
		defer h.dropUnusedAttachments()
		l.mark = mark{Done: l.Done, Cleared: l.Cleared, Front: l.Front, Stopped: l.Stopped}
		return state.WriteFile(string(l.transcript), entry{mark: l.mark}.line())
	})
}

// RemoveChat removes a chat, and moves its history to the trash. It returns the
// chat as it was.
func (s *Store) RemoveChat(ctx context.Context, room, chat string) (ChatView, error) {
	removed, err := s.alterChat(ctx, room, chat, func(h *held, c *Chat, l *lane) error {
		if len(h.Chats) == 1 {
			return fault.Invalid("LAST_CHAT", "%q is the room's only chat", c.Name).Next("Add another first, or delete the room.")
		}
		if err := h.trashHistory(*c, l); err != nil {
			return err
		}
		h.Chats = slices.DeleteFunc(slices.Clone(h.Chats), func(other Chat) bool { return other.ID == l.id })
		delete(h.Secrets, l.id)
		if err := h.save(); err != nil {
			return err
		}
		defer h.dropUnusedAttachments()
		return errors.Join(state.Remove(string(l.transcript)), state.Remove(l.transcript.livePath()), state.Remove(string(l.transcript.journal())))
	})
	if err != nil {
		return removed, err
	}
	return removed, s.closeSessions(ctx, false, removed.Chat)
}

func (s *Store) alterChat(ctx context.Context, room, chat string, alter func(*held, *Chat, *lane) error) (view ChatView, err error) {
	err = s.withChat(ctx, room, chat, func(h *held, c *Chat) error {
		l, err := h.lane(c.ID)
		if err := cmp.Or(h.barred, err); err != nil {
			return err
		}
		err = alter(h, c, l)
		view = l.view(*c)
		return err
	})
	return view, err
}

// trashHistory copies a chat into the trash as a room of its own, which is
// restored and expires like any other.
func (h *held) trashHistory(chat Chat, l *lane) error {
	if state := l.state(); state.Busy() {
		return fault.Busy("CHAT_BUSY", "%q is %s", chat.Name, state).Next("Wait for it, or run: multichat room stop %s %s", h.ID, chat.ID)
	}
	history, err := state.ReadFile(string(l.transcript))
	days := h.store.settings.Current().Trash
	if days == 0 || errors.Is(err, fs.ErrNotExist) || err == nil && l.Count == 0 {
		return nil
	}
	if err != nil {
		return err
	}
	kept := newRecord(filepath.Join(h.store.trashRoot(), state.NewID(roomPrefix)), clip(h.Name, MaxName/2)+" - "+clip(chat.Name, MaxName/2-3))
	kept.System, kept.Deleted, kept.Days = h.System, now(), &days
	chat.Session = ""
	*kept.addChat(chat.ID) = chat
	if err := kept.create(); err != nil {
		return err
	}
	return errors.Join(h.copyAttachments(history, kept.dir), state.WriteFile(string(transcriptIn(kept.dir, chat.ID)), history))
}
