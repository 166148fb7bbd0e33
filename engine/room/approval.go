package room

import (
	"context"
	"time"

	"multichat/engine/agent"
	"multichat/engine/fault"
)

// A Verdict is the user's answer to a command that waits.
type Verdict string

// The verdicts.
const (
	Allow   Verdict = "allow"
	Decline Verdict = "decline"
	EndTurn Verdict = "end"
)

// Approval is a command that waits for the user.
type Approval struct {
	ID      agent.QuestionID `json:"questionId"`
	Command string           `json:"command"`
}

// asked is an Approval as the lane keeps it, so that neither it nor its answer dies with a runner.
type asked struct {
	Approval
	Step    int     `json:"step"`
	Host    HostID  `json:"host,omitempty"`
	Verdict Verdict `json:"verdict,omitempty"`
}

// waiting is nil unless the lane's turn waits for the user.
func (l *lane) waiting() *Approval {
	if a := l.Front.Asked; len(l.queue) > 0 && a.ID != "" && a.Verdict == "" && l.Front.Error == "" {
		return &a.Approval
	}
	return nil
}

// approval waits for the user's verdict, unless the room allows commands. There is none if the shell has gone meanwhile.
func (t *turn) approval(ctx context.Context, step int, command string) (verdict Verdict, err error) {
	if t.unheard() {
		return "", nil
	}
	err = t.step(ctx, func(h *held, l *lane) error {
		switch {
		case l.Front.Asked.Step == step && l.Front.Asked.Command == command:
		case h.Project != nil && h.Project.AllowCommands:
			verdict = Allow
		default:
			l.Front.Asked = asked{Approval: Approval{agent.QuestionAt(time.Now()), command}, Step: step, Host: t.workspace.Host}
			return l.save()
		}
		return nil
	})
	if verdict == "" && err == nil {
		t.tell(ctx, "")
	}
	for began, opened := time.Now(), time.Now(); verdict == "" && err == nil; {
		if time.Since(opened) > 2*time.Second { // only a live session can show the question
			if err = t.openSession(ctx); err != nil || t.unheard() {
				return "", err
			}
			opened = time.Now()
		}
		var m mark
		if m, err = t.store.markOf(t.transcript); err == nil && m.Front.Prompt == t.prompt.Serial && m.Front.Asked.Verdict != "" {
			return m.Front.Asked.Verdict, nil
		} else if err == nil {
			err = pause(ctx, began)
		}
	}
	return verdict, err
}

// Decide answers the command that waits under that ID.
func (s *Store) Decide(ctx context.Context, room ID, chat ChatID, question agent.QuestionID, verdict Verdict) error {
	err := s.withChat(ctx, string(room), string(chat), func(h *held, c *Chat) error {
		l, err := h.lane(c.ID)
		if err != nil {
			return err
		}
		if waiting := l.waiting(); waiting == nil || waiting.ID != question {
			return fault.Busy("QUESTION_CHANGED", "%q no longer waits with that command, so nothing was answered", c.Name).Next("Read what it asks now, and answer that.")
		}
		l.Front.Asked.Verdict = verdict
		return l.save()
	})
	if err != nil {
		return err
	}
	return s.wake(ctx, room)
}
