package agent

import (
	"bytes"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// geminiChats reads the files in which Gemini CLI records the conversations of a folder.
type geminiChats struct {
	run      *Run
	id       string
	own      journal
	searched time.Time
	asked    time.Time // the time of the latest prompt
}

type geminiRecord struct {
	SessionID, Kind, Type string
	Timestamp             time.Time
	StartTime             time.Time
	Content               json.RawMessage
}

// read gives what is new, and whether the model has spoken. A conversation is named only once it has a prompt, since an empty one cannot be resumed.
func (c *geminiChats) read(s Screen) (event Event, answered bool) {
	if s.Quiet < Silence && time.Since(c.searched) > time.Second/5 {
		if path, id := c.latest(); path != "" && path != c.own.path {
			c.own, c.id = journal{path: path}, id
		}
		c.searched = time.Now()
	}
	follow(&c.own, func(record geminiRecord) {
		switch {
		case record.Timestamp.Before(c.run.Began):
		case record.Type == "user" && !bytes.Contains(record.Content, []byte("session_context")):
			event, c.asked = Event{Conversation: c.id}, record.Timestamp
		case record.Type == "gemini":
			event.Conversation, answered = c.id, true
			_ = json.Unmarshal(record.Content, &event.Reply) // otherwise the screen has it
		}
	}, `"type":"gemini"`, `"type":"user"`)
	return event, answered
}

func newUUID() string {
	var id [16]byte
	_, _ = rand.Read(id[:])
	return fmt.Sprintf("%x-%x-4%.3s-8%.3s-%x", id[:4], id[4:6], hex.EncodeToString(id[6:8]), hex.EncodeToString(id[8:10]), id[10:])
}

// nameGeminiChat makes this run's record one that can be told from the others, where sessions share a folder.
//
// There a resume takes a copy. --resume leaves an empty second file with the conversation's
// ID, and another Gemini CLI that starts in that folder deletes both as damaged.
func nameGeminiChat(r *Run) error {
	if !r.Shared {
		return nil
	}
	if !slices.ContainsFunc([]string{"--resume", "-r", "--session-id", "--session-file"}, r.Has) {
		r.Add("--session-id", newUUID())
	}
	resume := slices.Index(r.Args, "--resume")
	if r.Conversation == "" || resume < 0 {
		return nil
	}
	dir := (&geminiChats{run: r}).folder()
	entries, _ := os.ReadDir(dir)
	var whole string
	var size int64
	for _, entry := range entries {
		var first geminiRecord
		path := filepath.Join(dir, entry.Name())
		if info, err := entry.Info(); err == nil && info.Size() > size && firstRecord(path, &first) && first.SessionID == r.Conversation {
			whole, size = path, info.Size()
		}
	}
	if whole != "" {
		r.Args = slices.Delete(slices.Clone(r.Args), resume, resume+2)
		r.Add("--session-file", whole)
	}
	return nil
}

// isOwn tells this run's record in a shared folder. A copy begins by naming its source.
func (c *geminiChats) isOwn(path string, first geminiRecord) bool {
	source := slices.Index(c.run.Args, "--session-file") + 1
	if source == 0 || source == len(c.run.Args) {
		return slices.Contains(c.run.Args, first.SessionID)
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 8<<10)) // a short one names nothing
	return !first.StartTime.Before(c.run.Began) && bytes.Contains(head, []byte(filepath.Base(c.run.Args[source])))
}

// latest is the conversation that was written last.
func (c *geminiChats) latest() (path, id string) {
	at, dir := c.run.Began, c.folder()
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		var first geminiRecord
		file := filepath.Join(dir, entry.Name())
		info, err := entry.Info()
		if err == nil && info.ModTime().After(at) && firstRecord(file, &first) && first.SessionID != "" && first.Kind != "subagent" && (!c.run.Shared || c.isOwn(file, first)) {
			path, id, at = file, first.SessionID, info.ModTime()
		}
	}
	return path, id
}

func (c *geminiChats) folder() string {
	home := filepath.Join(c.run.home("GEMINI_CLI_HOME"), ".gemini")
	var index struct{ Projects map[string]string }
	firstRecord(filepath.Join(home, "projects.json"), &index)
	here, _ := os.Stat(c.run.Dir)
	for dir, name := range index.Projects {
		if strings.EqualFold(filepath.Base(dir), filepath.Base(c.run.Dir)) {
			if there, err := os.Stat(dir); err == nil && os.SameFile(here, there) {
				return filepath.Join(home, "tmp", name, "chats")
			}
		}
	}
	return ""
}
