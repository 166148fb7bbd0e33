package session

import (
	"context"
	"strings"
	"unicode/utf8"

	"multichat/engine/fault"
)

const maxTaskLength = 4000

func checkTaskLength(task string) error {
	if length := utf8.RuneCountInString(task); length > maxTaskLength {
		return fault.Invalid("TASK_TOO_LONG", "the task has %d characters, and may have %d", length, maxTaskLength).
			Next("Give a short title: it only labels the session.")
	}
	return nil
}

// NewTask is text as a session may be renamed to.
func NewTask(text string) (string, error) {
	if text = strings.TrimSpace(text); text == "" {
		return "", fault.Invalid("TASK_EMPTY", "the task is empty").Next("Give a short title for the session.")
	}
	return text, checkTaskLength(text)
}

// Rename changes a live session's task.
func (o *Owner) Rename(task string) error { return o.amend(func(r *Record) { r.Task = task }) }

// Rename changes a session's task, unless the session has an owner, which must then be asked.
func (s *Store) Rename(ctx context.Context, id ID, task string) (owned bool, _ error) {
	unlock, err := s.Lock(ctx, id)
	if err != nil {
		return false, err
	}
	defer unlock()
	if presence, err := s.Presence(id); err != nil || presence.Owned {
		return presence.Owned, err
	}
	record, err := s.Read(id)
	if err != nil {
		return false, err
	}
	return false, s.amend(record, func(r *Record) { r.Task = task })
}
