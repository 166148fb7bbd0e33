package room

import (
	"context"
	"time"
)

// Standing is a chat as its session's host needs to know it.
type Standing struct {
	Model    ModelName
	State    State
	Approval *Approval
	AskedFor HostID // whose shell the Approval is meant for, if that is on record
	Failure
	Queued  []Queued  // without the prompt at the front
	Done    Ticket    // no prompt up to this one is left to run
	Stopped bool      // the latest was stopped
	Changed time.Time // when it last took a step
}

// StandingOf also restarts a runner that has died.
func (s *Store) StandingOf(ctx context.Context, room ID, chat ChatID) (standing Standing, err error) {
	stalled := false
	err = s.withChat(ctx, string(room), string(chat), func(h *held, c *Chat) error {
		l, err := h.lane(c.ID)
		if err != nil {
			return err
		}
		standing = Standing{Model: c.Model, State: l.state(), Approval: l.waiting(), AskedFor: l.Front.Asked.Host, Done: Ticket(l.Done), Stopped: l.Stopped, Changed: l.Time}
		if stalled = l.stalled(); len(l.queue) > 0 {
			standing.Failure, standing.Queued = l.Front.Failure, queuedOf(l.queue[1:])
		}
		return nil
	})
	if stalled {
		s.revive(ctx, room)
	}
	return standing, err
}

// Ticket names the prompt that was queued.
func (r Receipt) Ticket() Ticket { return Ticket(r.serial) }

// ReplyTo is the last words of a prompt's turn, or with no ticket of the latest. answered is false if the prompt had no turn.
func (s *Store) ReplyTo(room ID, chat ChatID, prompt Ticket) (reply string, answered bool, err error) {
	_, err = transcriptIn(s.dir(room), chat).backwards(tail, func(e entry, _ int64) bool {
		if answered = len(e.Messages) > 0 && (prompt == 0 || e.Origin == serial(prompt)); answered {
			reply = e.Messages[len(e.Messages)-1].words()
		}
		return !answered && e.Done >= serial(prompt)
	})
	return reply, answered, err
}

func (m Message) words() string {
	if remark := m.Remark(); remark != "" && m.Content != "" {
		return m.Content + "\n(" + remark + ")"
	}
	return m.Content + m.Remark()
}

// ClearQueue drops the prompts that wait behind a chat's turn.
func (s *Store) ClearQueue(ctx context.Context, room ID, chat ChatID) (dropped []Queued, err error) {
	err = s.withChat(ctx, string(room), string(chat), func(h *held, c *Chat) error {
		l, err := h.lane(c.ID)
		if err != nil || len(l.queue) < 2 {
			return err
		}
		dropped, l.Cleared = queuedOf(l.queue[1:]), [2]serial{l.queue[0].Serial, l.queue[len(l.queue)-1].Serial}
		l.Done = l.queue[0].Serial - 1 // which takes in what was cleared before
		return l.save()
	})
	return dropped, err
}
