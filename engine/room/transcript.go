package room

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const transcriptSuffix = ".jsonl"

// A mark is where a chat stands. Each line of its transcript holds a whole one,
// so the last line that can be read is all there is to know.
type mark struct {
	Time         time.Time `json:"time"`
	Done         serial    `json:"done"` // no prompt up to this one is left to run
	Front        front     `json:"front,omitzero"`
	Cleared      [2]serial `json:"cleared,omitzero"` // nor is any after the first of these, up to the second
	Stopped      bool      `json:"stopped,omitempty"`
	Continuation string    `json:"continuation,omitempty"`
	Heard        HostID    `json:"heard,omitempty"`  // whose notice has been taken
	Notice       string    `json:"notice,omitempty"` // goes with each prompt, until the history has it
	Count        int       `json:"count"`            // of messages
	Usage        Usage     `json:"usage"`
}

// front is what has become of the prompt at the front of the queue so far.
type front struct {
	Prompt serial    `json:"prompt"`
	Try    int       `json:"try"`
	Began  time.Time `json:"began,omitzero"` // set while a try is in flight
	Kills  int       `json:"kills,omitempty"`
	Note   string    `json:"note,omitempty"`
	Failure

	// The rest is for a chat with a workspace.
	Adopted bool     `json:"adopted,omitempty"` // a runner's death began this try, and not the user
	Asked   asked    `json:"asked,omitzero"`
	Given   delivery `json:"given,omitzero"` // only in a journal
}

// An entry is one line. One that ends a turn holds all of the turn's messages.
type entry struct {
	mark
	Origin   serial    `json:"origin,omitempty"`
	Messages []Message `json:"messages,omitempty"`
	// Dropped is the last prompt that a stop took, if that has no turn. It can still be regenerated or edited.
	Dropped *Message `json:"dropped,omitempty"`
}

// A transcript is the path of a chat's append-only file.
type transcript string

func transcriptIn(dir string, chat ChatID) transcript {
	return transcript(filepath.Join(dir, string(chat)+transcriptSuffix))
}

func (e entry) line() []byte {
	e.Time = now()
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(e) // it holds nothing that JSON cannot
	return line.Bytes()
}

// add needs the room's lock. What it wrote survives a kill, and after sync a power cut.
func (t transcript) add(e entry) error {
	file, err := os.OpenFile(string(t), os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	line, last := e.line(), []byte{'\n'}
	if info, err := file.Stat(); err == nil && info.Size() > 0 {
		_, _ = file.ReadAt(last, info.Size()-1)
	}
	if last[0] != '\n' {
		line = append([]byte{'\n'}, line...) // a torn line must not take this one with it
	}
	_, err = file.Write(line)
	return errors.Join(err, file.Close())
}

func (t transcript) sync() error {
	file, err := os.OpenFile(string(t), os.O_WRONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// tail stands for the end of a transcript, wherever that is.
const tail = 1<<63 - 1

// backwards visits the entries that end by the offset from, last first, until
// visit returns false. It counts the damaged lines that it passes over.
func (t transcript) backwards(from int64, visit func(e entry, end int64) bool) (damaged int, err error) {
	file, err := os.Open(string(t))
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	start := min(from, info.Size())
	var window []byte // the bytes from start on that are not visited yet
	// The first piece has no line end after it, and may be still being written.
	for unfinished, step := true, int64(4<<10); start > 0 || len(window) > 0; {
		cut := bytes.LastIndexByte(window, '\n')
		if cut < 0 && start > 0 {
			step = min(max(min(2*step, 256<<10), int64(len(window))), start)
			start -= step
			more := make([]byte, step, int(step)+len(window))
			if _, err := file.ReadAt(more, start); err != nil {
				return damaged, fmt.Errorf("reading %s: %w", t, err)
			}
			window = append(more, window...)
			continue
		}
		line := bytes.TrimSpace(bytes.TrimPrefix(window[cut+1:], []byte(byteOrderMark)))
		var e entry
		if json.Unmarshal(line, &e) == nil && !e.Time.IsZero() {
			if !visit(e, start+int64(len(window))) {
				break
			}
		} else if len(line) > 0 && !unfinished {
			damaged++
		}
		window, unfinished = window[:max(cut, 0)], false
	}
	return damaged, nil
}

type knownMark struct {
	mark
	size    int64
	changed time.Time
}

// markOf costs one stat while the transcript stays as it is.
func (s *Store) markOf(t transcript) (mark, error) {
	info, err := os.Stat(string(t))
	if errors.Is(err, fs.ErrNotExist) {
		return mark{}, nil
	}
	if err != nil {
		return mark{}, err
	}
	cached, _ := s.marks.Load(t)
	if known, ok := cached.(knownMark); ok && known.size == info.Size() && known.changed.Equal(info.ModTime()) {
		return known.mark, nil
	}
	known := knownMark{size: info.Size(), changed: info.ModTime()}
	if _, err := t.backwards(known.size, func(e entry, _ int64) bool { known.mark = e.mark; return false }); err != nil {
		return mark{}, err
	}
	s.marks.Store(t, known)
	return known.mark, nil
}

func (t transcript) size() int64 {
	info, err := os.Stat(string(t))
	if err != nil {
		return 0
	}
	return info.Size()
}
