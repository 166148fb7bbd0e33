package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// codexThreads follows the files in which Codex records a conversation, and each of its subagents.
type codexThreads struct {
	dir   string
	began time.Time

	title    string // what the title has of the conversation's ID
	id       string
	threads  []*codexThread // the conversation's own comes first
	judged   map[string]bool
	searched time.Time
	open     bool
	last     Event // how its own latest turn ended
}

type codexThread struct {
	journal
	open bool
}

type codexRecord struct {
	Timestamp time.Time
	Type      string
	Payload   struct {
		Type, ID string
		Root     string `json:"session_id"`
		Parent   string `json:"parent_thread_id"`
		Reply    string `json:"last_agent_message"`
		Error    struct{ Message string }
	}
}

func (c *codexThreads) read(title string, busy bool) (events []Event) {
	if title != "" && title != c.title && !c.has(title) {
		*c = codexThreads{dir: c.dir, began: c.began, title: title, judged: map[string]bool{}}
	}
	if c.id == "" && c.title != "" && time.Since(c.searched) > time.Second/2 {
		if c.searched = time.Now(); c.find() {
			events = append(events, Event{Conversation: c.id})
		}
	}
	if c.id == "" {
		return nil
	}
	moved := c.advance()
	if c.open && !c.anyOpen() || (c.open || moved) && !busy {
		c.findHelpers()
		moved = c.advance() || moved
	}
	switch open := c.anyOpen(); {
	case open && !c.open:
		events = append(events, Event{Kind: Holds})
	case !open && (c.open || moved):
		events = append(events, c.last)
	}
	c.open = c.anyOpen()
	return events
}

// has is for a title that names a subagent, which the user has gone to look at.
func (c *codexThreads) has(title string) bool {
	for _, thread := range c.threads {
		if strings.Contains(thread.path, title) {
			return true
		}
	}
	return false
}

func (c *codexThreads) anyOpen() bool {
	for _, thread := range c.threads {
		if thread.open {
			return true
		}
	}
	return false
}

// advance reports whether a turn has begun or ended. Those of an earlier run do not count.
func (c *codexThreads) advance() (moved bool) {
	for i, thread := range c.threads {
		follow(&thread.journal, func(record codexRecord) {
			kind := map[string]EventKind{"task_started": Holds, "task_complete": Ended, "turn_aborted": Stopped}[record.Payload.Type]
			if kind == "" || record.Type != "event_msg" || record.Timestamp.Before(c.began) {
				return
			}
			if thread.open, moved = kind == Holds, true; i == 0 && kind != Holds {
				c.last = Event{Kind: kind, Reply: cmp.Or(record.Payload.Reply, record.Payload.Error.Message)}
			}
		}, `"task_started"`, `"task_complete"`, `"turn_aborted"`)
	}
	return moved
}

// find looks in the folder of the day that the ID begins with, as its time in milliseconds.
func (c *codexThreads) find() bool {
	for _, path := range c.files(uuidTime(c.title), uuidTime(c.title)) {
		var first codexRecord
		if strings.Contains(path, c.title) && firstRecord(path, &first) && strings.HasPrefix(first.Payload.ID, c.title) {
			c.id, c.threads, c.judged[path] = first.Payload.ID, []*codexThread{{journal: journal{path: path}}}, true
			return true
		}
	}
	return false
}

func (c *codexThreads) findHelpers() {
	for _, path := range c.files(c.began, time.Now()) {
		if c.judged[path] {
			continue
		}
		var first codexRecord
		if info, err := os.Stat(path); err == nil && info.ModTime().Before(c.began) {
			continue // it may yet be woken
		}
		if c.judged[path] = firstRecord(path, &first); first.Payload.Root == c.id || first.Payload.Parent == c.id {
			c.threads = append(c.threads, &codexThread{journal: journal{path: path}})
		}
	}
}

// files lists the records of those days. A day's folder goes by local time, which may have moved.
func (c *codexThreads) files(from, to time.Time) (paths []string) {
	for day := from.AddDate(0, 0, -1); !day.After(to.AddDate(0, 0, 1)); day = day.AddDate(0, 0, 1) {
		dir := filepath.Join(c.dir, day.Format("2006"), day.Format("01"), day.Format("02"))
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

func uuidTime(id string) time.Time {
	milliseconds, _ := strconv.ParseInt(strings.ReplaceAll(id[:13], "-", ""), 16, 64) // a wrong time finds nothing
	return time.UnixMilli(milliseconds)
}
