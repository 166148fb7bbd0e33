package room

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"multichat/engine/config"
	"multichat/engine/session"
	"multichat/engine/state"
)

// Settings are what the user decides about a room.
type Settings struct {
	ID            ID        `json:"id"`
	Name          string    `json:"name"`
	System        string    `json:"system"`
	CompilePrompt string    `json:"compilePrompt"`
	CompileBudget int       `json:"compileBudget"`
	Archived      bool      `json:"archived"`
	Created       time.Time `json:"created"`
	Project       *Project  `json:"project,omitempty"`
	Ask           string    `json:"ask,omitempty"` // the start of the question that made the room, until it is renamed
}

// Chat is what the user decides about a chat.
type Chat struct {
	ID           ChatID        `json:"id"`
	Name         string        `json:"name"`
	Model        ModelName     `json:"model"`
	Developer    string        `json:"developer"`
	Tools        bool          `json:"tools"`
	Active       bool          `json:"active"`
	HistoryLimit int           `json:"historyLimit"`
	Params       config.Params `json:"params,omitempty"`
	Session      session.ID    `json:"session,omitempty"` // its own, in a room with a project
}

// record is a room's settings file.
type record struct {
	Settings
	Chats   []Chat            `json:"chats"`
	Secrets map[ChatID]string `json:"secrets"`
	Deleted time.Time         `json:"deleted,omitzero"`    // counts only in the trash
	Days    *config.Days      `json:"trashDays,omitempty"` // how long it was then promised to last

	dir     string
	warning string
}

const (
	settingsFile = "room.json"
	recoveryFile = "room.recovery.json"

	byteOrderMark = "\uFEFF" // an editor may have put one at the start of a file
)

func newRecord(dir, name string) *record {
	return &record{dir: dir, Secrets: map[ChatID]string{}, Settings: Settings{
		ID: ID(filepath.Base(dir)), Name: name, CompilePrompt: DefaultCompilePrompt, CompileBudget: DefaultCompileBudget, Created: now(),
	}}
}

func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }

// addChat gives the chat the first name "Chat N" that is free, from its position on.
func (r *record) addChat(id ChatID) *Chat {
	chat := Chat{ID: id, Active: true, HistoryLimit: DefaultHistoryLimit}
	if r.Project != nil { // one turn has hundreds of messages, and a full context mends itself
		chat.HistoryLimit = maxHistoryLimit
	}
	for n := len(r.Chats) + 1; chat.Name == "" || r.nameTaken(chat); n++ {
		chat.Name = fmt.Sprintf("Chat %d", n)
	}
	r.Chats, r.Secrets[id] = append(r.Chats, chat), rand.Text()
	return &r.Chats[len(r.Chats)-1]
}

func (r *record) nameTaken(chat Chat) bool {
	return slices.ContainsFunc(r.Chats, func(other Chat) bool { return other.ID != chat.ID && sameName(other.Name, chat.Name) })
}

func (r *record) chat(id ChatID) *Chat {
	if i := slices.IndexFunc(r.Chats, func(c Chat) bool { return c.ID == id }); i >= 0 {
		return &r.Chats[i]
	}
	return nil
}

func (r *record) activeChats() []*Chat {
	var active []*Chat
	for i := range r.Chats {
		if r.Chats[i].Active {
			active = append(active, &r.Chats[i])
		}
	}
	return active
}

func (r *record) save() error {
	for _, name := range []string{settingsFile, recoveryFile} {
		if err := state.Write(filepath.Join(r.dir, name), r); err != nil {
			return fmt.Errorf("saving the room %q: %w", r.Name, err)
		}
	}
	r.warning = ""
	return nil
}

// readRecord falls back on the recovery copy, and then on what the transcripts
// show. Where there is no room, its error is fs.ErrNotExist.
func readRecord(dir string) (*record, error) {
	var unread error
	for _, name := range []string{settingsFile, recoveryFile} {
		r := newRecord(dir, "")
		data, err := state.ReadFile(filepath.Join(dir, name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			unread = err
		}
		if json.Unmarshal(bytes.TrimPrefix(data, []byte(byteOrderMark)), r) == nil && r.sound() {
			if name == recoveryFile {
				r.warning = "The room's settings are damaged, so their recovery copy is in use. Any edit mends them."
			}
			return r, nil
		}
	}
	if unread != nil {
		return nil, unread // the settings may be whole, so nothing must take their place
	}
	names, _ := state.List(dir)
	r := newRecord(dir, "Recovered "+filepath.Base(dir))
	r.Created = time.Time{}
	r.warning = "The room's settings and their recovery copy are damaged. The histories are intact: set the names, models and prompts again."
	for _, name := range names {
		if id, ok := strings.CutSuffix(name, transcriptSuffix); ok && state.IsID(id, chatPrefix) {
			r.addChat(ChatID(id))
		}
	}
	if len(r.Chats) == 0 && !slices.Contains(names, settingsFile) {
		return nil, fs.ErrNotExist
	}
	clear(r.Secrets) // they would differ at each reading
	return r, nil
}

func (r *record) sound() bool {
	return string(r.ID) == filepath.Base(r.dir) && r.Name != "" && r.Secrets != nil &&
		!slices.ContainsFunc(r.Chats, func(c Chat) bool { return !state.IsID(string(c.ID), chatPrefix) })
}

// readRecords reads the rooms in a folder, newest first.
func readRecords(parent string) ([]*record, error) { return readRecordsBut(parent, nil) }

func readRecordsBut(parent string, unread map[ID]bool) ([]*record, error) {
	names, err := state.List(parent)
	var records []*record
	for _, name := range names {
		if !state.IsID(name, roomPrefix) || unread[ID(name)] {
			continue
		}
		if r, err := readRecord(filepath.Join(parent, name)); err == nil {
			records = append(records, r)
		}
	}
	slices.SortFunc(records, func(a, b *record) int { return cmp.Or(b.Created.Compare(a.Created), cmp.Compare(a.Name, b.Name)) })
	return records, err
}
