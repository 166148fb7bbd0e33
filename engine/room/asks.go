package room

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"multichat/engine/state"
)

// RecentAsks is how many asks are listed among the rooms.
const RecentAsks = 5

// An askEntry is an empty file that marks a room as an ask. Asks are kept for good, so
// they are many, and the entries let a listing or a search by name pass them unread.
type askEntry struct {
	number int
	room   ID
}

func (e askEntry) name() string { return "ask-" + strconv.Itoa(e.number) }

func (s *Store) asksDir() string { return s.home.Path("rooms", "asks") }

func (s *Store) entryPath(e askEntry) string {
	return filepath.Join(s.asksDir(), fmt.Sprintf("%09d.%s", e.number, e.room))
}

// asks lists the entries, newest first. Some may be those of deleted rooms.
func (s *Store) asks() (entries []askEntry) {
	names, _ := state.List(s.asksDir()) // without them, asks are rooms like any other
	for _, name := range slices.Backward(names) {
		digits, id, _ := strings.Cut(name, ".")
		if number, err := strconv.Atoi(digits); err == nil && state.IsID(id, roomPrefix) {
			entries = append(entries, askEntry{number, ID(id)})
		}
	}
	return entries
}

// enterAsk names a new room ask-N. It needs the lock for names.
func (s *Store) enterAsk(r *record) error {
	entry := askEntry{room: r.ID}
	if asks := s.asks(); len(asks) > 0 {
		entry.number = asks[0].number
	}
	for taken := true; taken; {
		entry.number++
		_, err := s.find(entry.name())
		taken = err == nil
	}
	r.Name = entry.name()
	for i := range r.Chats {
		r.nameAfterModel(&r.Chats[i])
	}
	return errors.Join(os.MkdirAll(s.asksDir(), 0o700), state.WriteFile(s.entryPath(entry), nil))
}

// promote makes an ordinary room of an ask that has got a name of its own.
func (s *Store) promote(r *record) error {
	for _, entry := range s.asks() {
		if entry.room == r.ID && !sameName(entry.name(), r.Name) {
			r.Ask = ""
			// The number stays taken, as a deleted ask's does, so that a noted name never leads to another exchange.
			return state.Rename(s.entryPath(entry), s.entryPath(askEntry{entry.number, NewID()}))
		}
	}
	return nil
}

// usualRecords reads the rooms but for the older asks. Of those, it reads only one that may have the name.
func (s *Store) usualRecords(name string) ([]*record, error) {
	older, recent := map[ID]bool{}, 0
	for _, entry := range s.asks() {
		if recent >= RecentAsks {
			older[entry.room] = !sameName(entry.name(), name)
		} else if state.Exists(s.dir(entry.room)) {
			recent++
		}
	}
	return readRecordsBut(s.roomsDir(), older)
}

// shelved reads the rooms that a shelf may hold.
func (s *Store) shelved(shelf Shelf) ([]*record, error) {
	if shelf == Current {
		return s.usualRecords("")
	}
	records, err := readRecords(s.roomsDir())
	return slices.DeleteFunc(records, func(r *record) bool { return shelf == Asks && r.Ask == "" }), err
}
