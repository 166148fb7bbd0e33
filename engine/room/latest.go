package room

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"multichat/engine/fault"
)

// lastPrompt is the latest that a chat was given, whatever became of it, and its turn if it has one. With no prompt, the ID is 0.
func (l *lane) lastPrompt() (last Message, turn []Message, err error) {
	if n := len(l.queue); n > 0 {
		return l.queue[n-1].message(), nil, nil
	}
	_, err = l.transcript.backwards(tail, func(e entry, _ int64) bool {
		if turn = e.shown(false); e.Dropped != nil {
			last = *e.Dropped
		} else if len(turn) > 0 {
			last = turn[0]
		}
		return last.PromptID == 0
	})
	if l.Stopped && answered(turn) { // an earlier release kept nothing of a stopped prompt
		turn = nil
	}
	return last, turn, err
}

// standingTurn is the turn that the model still sees of a prompt that is being replaced, if there is one.
func (l *lane) standingTurn(replaced PromptID) (turn []Message) {
	if replaced == 0 {
		return nil
	}
	_, _ = l.transcript.backwards(tail, func(e entry, _ int64) bool { // whoever has read the lane has met any error
		if len(e.Messages) == 0 {
			return true
		}
		same := cmp.Or(e.Messages[0].Replaces, e.promptID()) == replaced
		if same && answered(e.Messages) {
			turn = e.Messages
		}
		return same && turn == nil
	})
	return turn
}

// Latest is the prompt that Regenerate and EditPrompt would take, and the chats that they would take it in.
type Latest struct {
	Prompt Message
	Chats  []Chat
}

// latest is one chat's last prompt. With no chat it is the user's latest, in each active chat that has had none since.
func (h *held) latest(chat string) (latest Latest, err error) {
	chats, err := h.audience()
	if chat != "" {
		chats, err = h.addressee(chat)
	}
	if err != nil {
		return latest, err
	}
	for _, c := range chats {
		l, err := h.lane(c.ID)
		if err != nil {
			return latest, err
		}
		switch last, _, err := l.lastPrompt(); {
		case err != nil:
			return latest, err
		case last.PromptID == 0:
		case last.PromptID == latest.Prompt.PromptID:
			latest.Chats = append(latest.Chats, *c)
		case latest.Chats == nil || last.outranks(latest.Prompt):
			latest = Latest{last, []Chat{*c}}
		}
	}
	if latest.Chats == nil {
		return latest, fault.Invalid("NO_PROMPT", "there is no prompt to take back").Next("Send one first.")
	}
	return latest, nil
}

func (m Message) outranks(other Message) bool {
	if users := m.From == ""; users != (other.From == "") {
		return users
	}
	return m.PromptID > other.PromptID
}

// LastPrompt fails where an edit of it would.
func (s *Store) LastPrompt(ctx context.Context, room, chat string) (latest Latest, err error) {
	err = s.with(ctx, room, func(h *held) error {
		latest, _, err = h.replaceable(chat)
		return err
	})
	return latest, err
}

func (h *held) replaceable(chat string) (latest Latest, lanes []*lane, err error) {
	latest, err = h.latest(chat)
	if err := cmp.Or(h.writable(), err); err != nil {
		return latest, nil, err
	}
	for _, c := range latest.Chats {
		l, err := h.lane(c.ID)
		if err != nil {
			return latest, nil, err
		}
		if state := l.state(); state.Busy() {
			return latest, nil, fault.Busy("CHAT_BUSY", "%q is %s", c.Name, state).Next("Wait for it, or run: multichat room stop %s %s", h.ID, c.ID)
		}
		if h.Project != nil {
			if err := h.refuseCommands(l); err != nil {
				return latest, nil, err
			}
		}
		lanes = append(lanes, l)
	}
	return latest, lanes, nil
}

// refuseCommands keeps a model from forgetting what it has done to its worktree.
func (h *held) refuseCommands(l *lane) error {
	last, turn, err := l.lastPrompt()
	next := "Send a new prompt that says what to do differently."
	if len(l.queue) == 1 {
		var journal journalled
		journal, err = l.readJournal()
		turn, next = journal.rounds, fmt.Sprintf("Retry it, or run multichat room stop %s %s and send a new prompt.", h.ID, l.id)
	} else if len(turn) > 0 && turn[0].PromptID != last.PromptID {
		return err
	}
	if slices.ContainsFunc(turn, func(m Message) bool {
		return slices.ContainsFunc(m.ToolCalls, func(call ToolCall) bool { return call.Command() != "" })
	}) {
		return fault.Invalid("TURN_RAN_COMMANDS", "%q used its shell in that turn, which cannot be taken back", h.chat(l.id).Name).Next("%s", next)
	}
	return err
}
