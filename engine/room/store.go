// Package room is groups of model chats: their settings, queues, histories and
// turns, and the tools with which chats consult each other. It knows models only
// through Backends.
//
// Each change is one atomic write under the room's lock. Queuing a prompt, for
// however many chats, is one file in the queue. A step of a chat, such as the
// end of a turn, is one line of its transcript, and the last line says how far
// through the queue the chat has come. Whoever holds a chat's lock runs it.
//
// Where a method takes a room or a chat as a string, that is its ID or its
// name. A chat may also be given by its position, from 1.
package room

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"sync"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/state"
	"multichat/locks"
)

// Store is the rooms of one home.
type Store struct {
	Backends Backends
	Sessions Sessions
	// Patient is for a process that acts for others. It gives them time to start the runner, with their own keys.
	Patient bool

	home     state.Home
	settings *config.File
	start    func(ID) error

	marks   sync.Map // transcript path -> knownMark
	revived sync.Map // ID -> time.Time
	lines   sync.Map // lock name -> chan struct{}
	mu      sync.Mutex
	prompts map[string]*prompt // by file name; a queued prompt never changes
}

// NewStore reads nothing yet. start makes some process call Run for a room.
func NewStore(home state.Home, settings *config.File, start func(ID) error) *Store {
	return &Store{home: home, settings: settings, start: start}
}

func (s *Store) roomsDir() string  { return s.home.Path("rooms") }
func (s *Store) dir(id ID) string  { return s.home.Path("rooms", string(id)) }
func (s *Store) queueDir() string  { return s.home.Path("rooms", "queue") }
func (s *Store) trashRoot() string { return s.home.Path("rooms", "trash") }

// namesLock keeps room names unique. It is taken before any room's lock.
const namesLock = "rooms"

// lock lines this process's goroutines up before a file lock. Were they all to
// wait on the file, each would take a thread, and each release wake them all.
func (s *Store) lock(ctx context.Context, name string) (locks.Release, error) {
	known, _ := s.lines.LoadOrStore(name, make(chan struct{}, 1))
	line := known.(chan struct{})
	select {
	case line <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	release, err := s.home.Lock(ctx, name)
	if err != nil {
		<-line
		return nil, err
	}
	return sync.OnceFunc(func() {
		release()
		<-line
	}), nil
}

// held is a room whose lock this goroutine holds.
type held struct {
	*record
	store   *Store
	prompts []*prompt // oldest first, including some that are done with
	lost    []string  // the files of prompts that cannot be read
	barred  error     // why the caller may neither prompt nor change it
}

// with runs change under the room's lock.
func (s *Store) with(ctx context.Context, room string, change func(*held) error) error {
	id, err := s.find(room)
	if err != nil {
		return err
	}
	release, err := s.lock(ctx, string(id))
	if err != nil {
		return err
	}
	defer release()
	h := &held{store: s}
	if h.record, err = readRecord(s.dir(id)); errors.Is(err, fs.ErrNotExist) {
		return notFound(room)
	} else if err != nil {
		return fmt.Errorf("reading the room: %w", err)
	}
	if h.prompts, h.lost, err = s.queued(id); err != nil {
		return err
	}
	if h.Project != nil {
		h.barred = NeedCommands(ctx, "prompting or changing a chat that has a workspace")
	}
	return change(h)
}

// withChat is with, for one of the room's chats.
func (s *Store) withChat(ctx context.Context, room, chat string, change func(*held, *Chat) error) error {
	return s.with(ctx, room, func(h *held) error {
		found, err := h.findChat(chat)
		if err != nil {
			return err
		}
		return change(h, found)
	})
}

func (s *Store) find(room string) (ID, error) {
	if state.IsID(room, roomPrefix) {
		if _, err := os.Stat(s.dir(ID(room))); err != nil {
			return "", notFound(room)
		}
		return ID(room), nil
	}
	records, err := s.usualRecords(room)
	for _, r := range records {
		if sameName(r.Name, room) {
			return r.ID, nil
		}
	}
	if err != nil {
		return "", fmt.Errorf("listing the rooms: %w", err)
	}
	return "", notFound(room)
}

func notFound(room string) error {
	return fault.Invalid(CodeNotFound, "there is no room %q", clip(room, MaxName)).Next("See the rooms with: multichat room list --all")
}

func (r *record) findChat(chat string) (*Chat, error) {
	names := make([]string, len(r.Chats))
	for i := range r.Chats {
		if c := &r.Chats[i]; string(c.ID) == chat || sameName(c.Name, chat) {
			return c, nil
		}
		names[i] = strconv.Quote(r.Chats[i].Name)
	}
	if n, err := strconv.Atoi(chat); err == nil && n >= 1 && n <= len(r.Chats) {
		return &r.Chats[n-1], nil
	}
	return nil, fault.Invalid("CHAT_NOT_FOUND", "the room %q has no chat %q", r.Name, clip(chat, MaxName)).
		Next("Its chats are %s.", strings.Join(names, ", "))
}

// writable refuses whatever would make a chat run.
func (h *held) writable() error { return cmp.Or(h.barred, h.unarchived()) }

func (h *held) unarchived() error {
	if h.Archived {
		return fault.Invalid("ROOM_ARCHIVED", "the room %q is archived", h.Name).Next("Bring it back with: multichat room restore %s", h.ID)
	}
	return nil
}

// eachRoom visits the rooms that are still there when their turn comes.
func (s *Store) eachRoom(ctx context.Context, ids []ID, visit func(*held) error) error {
	var problems []error
	for _, id := range ids {
		if err := s.with(ctx, string(id), visit); !fault.Is(err, CodeNotFound) {
			problems = append(problems, err)
		}
	}
	return errors.Join(problems...)
}
