package room

import (
	"cmp"
	"context"
	"errors"

	"multichat/engine/state"
)

// Dropped is what Stop took from one chat, or from a compile.
type Dropped struct {
	ID      ChatID   `json:"id"`
	Name    string   `json:"name"`
	Aborted bool     `json:"aborted"` // the first of the prompts was in flight
	Prompts []Queued `json:"prompts"`
}

// chosen is one chat's lane, or every lane if chat is empty.
func (h *held) chosen(chat string) ([]*lane, error) {
	if chat == "" {
		return h.lanes()
	}
	c, err := h.findChat(chat)
	if err != nil {
		return nil, err
	}
	l, err := h.lane(c.ID)
	return []*lane{l}, err
}

// Stop aborts the requests of a chat, or of the room if chat is empty, and
// clears their queues and blocks. It returns once a running command has ended.
func (s *Store) Stop(ctx context.Context, room, chat string) ([]Dropped, error) {
	dropped := []Dropped{}
	var id ID
	var stopped []transcript
	err := s.with(ctx, room, func(h *held) error {
		id = h.ID
		lanes, err := h.chosen(chat)
		if err != nil {
			return err
		}
		for _, l := range lanes {
			if len(l.queue) == 0 {
				continue
			}
			drop := Dropped{ID: l.id, Name: "Compile", Aborted: l.state() == Running, Prompts: queuedOf(l.queue)}
			if l.id != compiler {
				drop.Name = h.chat(l.id).Name
			}
			remains, err := h.remains(l)
			if l.Stopped = true; err == nil {
				err = l.finish(l.queue[len(l.queue)-1].Serial, remains)
			}
			if err != nil {
				return err
			}
			dropped, stopped = append(dropped, drop), append(stopped, l.transcript)
		}
		if chat == "" {
			for _, path := range h.lost {
				err = errors.Join(err, state.Remove(path))
			}
		}
		return err
	})
	if err != nil {
		return dropped, err
	}
	for _, t := range stopped {
		err = errors.Join(err, t.sync())
	}
	return dropped, errors.Join(err, s.wake(ctx, id))
}

// remains is what is kept of a turn that is stopped: the text that had come, and whatever its commands did.
func (h *held) remains(l *lane) ([]Message, error) {
	if l.id == compiler {
		return nil, nil
	}
	messages, last := []Message{l.queue[0].message()}, Message{Role: RoleAssistant}
	if state := l.state(); state == Running || state == Blocked {
		messages, last = l.live().parted()
	}
	if h.Project != nil {
		journal, err := l.readJournal()
		if err != nil {
			return nil, err
		}
		messages = append(messages[:1], journal.rounds...)
		for i, call := range unanswered(messages) {
			result := Message{Role: RoleTool, ToolCallID: call.ID, Content: "The user stopped the turn, so this was not run.", Time: now()}
			if i == 0 && journal.given.Order != "" {
				result.Content = "The user stopped this command. It may have run in whole or in part."
			}
			messages = append(messages, result)
		}
	}
	if last.Content+last.Thinking == "" && (h.Project == nil || len(messages) == 1) {
		return nil, nil
	}
	return append(messages, l.stoppedAt(last, h.chat(l.id).Model)), nil
}

// stoppedAt makes the text that had come the end of a stopped turn.
func (l *lane) stoppedAt(partial Message, model ModelName) Message {
	if l.Front.Error != "" {
		partial.Note = "It had failed: " + l.Front.Error
	}
	partial.Model, partial.Finish, partial.Time = model, FinishStopped, now()
	return partial
}

// Retry lifts the block of a chat, or of every chat if chat is empty, and names
// those that had one.
func (s *Store) Retry(ctx context.Context, room, chat string) ([]Recipient, error) {
	retried := []Recipient{}
	var id ID
	err := s.with(ctx, room, func(h *held) error {
		id = h.ID
		lanes, err := h.chosen(chat)
		if err := cmp.Or(h.writable(), err); err != nil {
			return err
		}
		for _, l := range lanes {
			if l.state() != Blocked {
				continue
			}
			l.Front = front{Prompt: l.Front.Prompt, Try: l.Front.Try}
			if err := l.save(); err != nil {
				return err
			}
			retried = append(retried, Recipient{ID: l.id, Name: h.chat(l.id).Name})
		}
		return nil
	})
	if err != nil {
		return retried, err
	}
	return retried, s.wake(ctx, id)
}
