package room

import (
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
	"multichat/engine/state"
)

// A serial orders the prompts of a room. It is a time in microseconds, moved on
// where that would not be later than every other.
type serial int64

// A prompt is one file in the queue, for all of the chats that it goes to. It
// stays until all that followed from its origin is done, which makes the queue
// the account of hops and of what a failed try has sent already.
type prompt struct {
	Serial  serial    `json:"serial"`
	Origin  serial    `json:"origin"` // the person's prompt that led to it
	Targets []ChatID  `json:"targets"`
	Text    string    `json:"text"`
	Time    time.Time `json:"time"`
	Sender  sender    `json:"sender,omitzero"`
	Model   ModelName `json:"model,omitempty"` // for a compile
	Note    string    `json:"note,omitempty"`  // the same: what it leaves out

	Params config.Params `json:"params,omitempty"` // the same

	ID       PromptID `json:"promptId,omitempty"` // for one that is regenerated; any other's is its serial
	Replaces PromptID `json:"replaces,omitempty"`

	Attachments []Attachment `json:"attachments,omitempty"`
}

// sender is the turn that sent a prompt.
type sender struct {
	Chat   ChatID `json:"chat"`
	Name   string `json:"name"`
	Prompt serial `json:"prompt"`
	Try    int    `json:"try"`
	Root   ChatID `json:"root"` // the chat in which the origin began this exchange
}

// All rooms share one folder, so that one listing shows whether there is any work.
func promptFile(room ID, n serial) string { return fmt.Sprintf("%s.%019d.json", room, n) }

// queued reads the prompts of a room, and names the files that cannot be read.
func (s *Store) queued(room ID) (prompts []*prompt, lost []string, err error) {
	names, err := state.List(s.queueDir())
	if err != nil {
		return nil, nil, fmt.Errorf("reading the queue: %w", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	known := s.prompts
	s.prompts = make(map[string]*prompt, len(known))
	for _, name := range names {
		p, ours := known[name], strings.HasPrefix(name, string(room)+".")
		if p == nil && ours {
			p = new(prompt)
			err := state.Read(filepath.Join(s.queueDir(), name), p)
			if err != nil || name != promptFile(room, p.Serial) {
				if !errors.Is(err, fs.ErrNotExist) {
					lost = append(lost, filepath.Join(s.queueDir(), name))
				}
				continue
			}
		}
		if s.prompts[name] = p; ours {
			prompts = append(prompts, p)
		}
	}
	return prompts, lost, nil
}

// roomsWithWork lists the rooms that have a prompt in the queue.
func (s *Store) roomsWithWork() []ID {
	names, _ := state.List(s.queueDir())
	var ids []ID
	for _, name := range names {
		if id, _, _ := strings.Cut(name, "."); state.IsID(id, roomPrefix) {
			ids = append(ids, ID(id))
		}
	}
	return slices.Compact(ids)
}

// enqueue gives p its serial and queues it for all of its targets or for none.
func (h *held) enqueue(p *prompt) error {
	lanes, err := h.lanes()
	if err != nil {
		return err
	}
	p.Time, p.Serial = now(), serial(time.Now().UnixMicro())
	for _, l := range lanes {
		p.Serial = max(p.Serial, l.Done+1, l.Cleared[1]+1)
		if len(l.queue) >= MaxQueue && slices.Contains(p.Targets, l.id) {
			return fault.Busy("QUEUE_FULL", "%q already has %d prompts queued", h.chat(l.id).Name, len(l.queue)).
				Next("Wait for it, retry it if it is blocked, or stop it. Nothing was sent.")
		}
	}
	if n := len(h.prompts); n > 0 {
		p.Serial = max(p.Serial, h.prompts[n-1].Serial+1)
	}
	if p.Origin == 0 {
		p.Origin = p.Serial
	}
	if err := state.Write(filepath.Join(h.store.queueDir(), promptFile(h.ID, p.Serial)), p); err != nil {
		return fmt.Errorf("queuing the prompt: %w", err)
	}
	h.prompts = append(h.prompts, p)
	return nil
}

// spent lists the prompts of the origins that no lane has any work left from.
func (h *held) spent(lanes []*lane) []*prompt {
	open := map[serial]bool{}
	for _, l := range lanes {
		for _, p := range l.queue {
			open[p.Origin] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(h.prompts), func(p *prompt) bool { return open[p.Origin] })
}

// sweep removes spent prompts, once their answers would survive a power cut. It
// needs no lock, since a spent prompt stays spent.
func (s *Store) sweep(room ID, spent []*prompt) error {
	if len(spent) == 0 {
		return nil
	}
	err := state.SyncDir(s.dir(room))
	for _, p := range spent {
		for _, chat := range p.Targets {
			err = errors.Join(err, transcriptIn(s.dir(room), chat).sync())
		}
		if err == nil {
			err = state.Remove(filepath.Join(s.queueDir(), promptFile(room, p.Serial)))
		}
	}
	if errors.Is(err, os.ErrNotExist) { // the room has just been deleted
		return nil
	}
	return err
}
