package chathost

import (
	"context"
	"slices"
	"strings"

	"multichat/engine/agent"
	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/room"
	"multichat/engine/terminal"
)

// now is how the chat stands after a fresh look.
func (s *server) now() (room.Standing, *agent.Status, <-chan struct{}) {
	s.look()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.standing, new(s.status), s.looked
}

func (s *server) receive(ctx context.Context, m terminal.Message) (receipt terminal.Receipt, err error) {
	if err := m.Check(); err != nil {
		return receipt, err
	}
	if m.Clear {
		dropped, err := s.rooms.ClearQueue(ctx, s.owner.Room, s.owner.Chat)
		if err != nil {
			return receipt, err
		}
		for _, prompt := range dropped {
			receipt.Dropped = append(receipt.Dropped, prompt.Content)
		}
	}
	slot := s.Record().Slot
	switch standing, status, _ := s.now(); {
	case len(m.Keys) > 0:
		err = s.press(ctx, m, standing, status)
	case m.Text == "":
	case status.State == agent.NeedsYou:
		err = fault.Busy("AGENT_ASKS", "%s is at a question: %s", slot, plain.Clip(plain.Mask(status.Gist()), 200)).Next("Answer it first: multichat send %s --key y, or --key n.", slot)
	default:
		var queued room.Receipt
		queued, err = s.rooms.Send(ctx, string(s.owner.Room), string(s.owner.Chat), m.Text)
		receipt.Ticket, receipt.Queued = terminal.Ticket(queued.Ticket()), status.State.Busy()
	}
	if err == nil && !m.Wakes {
		err = s.rooms.Wake(ctx, s.owner.Room)
	}
	_, receipt.Agent, _ = s.now()
	return receipt, err
}

// press takes one key for an answer. An Enter after it is a habit from terminals, and would be no answer by itself.
func (s *server) press(ctx context.Context, m terminal.Message, standing room.Standing, status *agent.Status) (err error) {
	slot, inRoom, chat := s.Record().Slot, string(s.owner.Room), string(s.owner.Chat)
	key := strings.ToLower(strings.TrimSuffix(strings.Join(m.Keys, " "), " enter"))
	is := func(names ...string) bool { return slices.Contains(names, key) }
	decide := func(verdict room.Verdict, words string) error {
		s.shell.Say(words) // before the command's own output
		return s.rooms.Decide(ctx, s.owner.Room, s.owner.Chat, status.QuestionID, verdict)
	}
	switch asks, failed := standing.Approval != nil, standing.State == room.Blocked; {
	case m.Question != "" && m.Question != status.QuestionID:
		return fault.Busy("QUESTION_CHANGED", "%s is no longer at that question, so the key was not pressed", slot).Next("Read what it shows now, and answer that.")
	case asks && is("1", "y"):
		return decide(room.Allow, "Approved.")
	case asks && is("2", "n"):
		return decide(room.Decline, "Declined.")
	case asks && is("3", "esc", "ctrl-c"):
		return decide(room.EndTurn, "Declined.")
	case failed && is("1", "y"):
		_, err = s.rooms.Retry(ctx, inRoom, chat)
	case failed && is("2", "n") || is("esc", "ctrl-c"):
		var dropped []room.Dropped
		dropped, err = s.rooms.Stop(ctx, inRoom, chat)
		s.logDropped(dropped)
	case asks || failed:
		return fault.Invalid("KEY_NOT_TAKEN", "that is no answer to the question of %s", slot).Next("Press y or n, or the number of a choice.")
	default:
		return fault.Invalid("KEY_NOT_TAKEN", "%s is at no question, and a room's chat has no terminal", slot).Next("Send a prompt, or stop its turn with --key esc.")
	}
	return err
}

// await returns at the end of a prompt's turn, or with no ticket once the chat no longer works. A question ends either.
func (s *server) await(ctx context.Context, ticket room.Ticket) (rest terminal.Rest, err error) {
	standing, status, looked := s.now()
	for status.State.Busy() && (ticket == 0 || standing.Done < ticket) {
		if err := s.until(ctx, looked); err != nil {
			return rest, err
		}
		s.mu.Lock()
		standing, status, looked = s.standing, new(s.status), s.looked
		s.mu.Unlock()
	}
	reply, answered, err := s.rooms.ReplyTo(s.owner.Room, s.owner.Chat, ticket)
	switch _, rest.Agent, _ = s.now(); {
	case rest.Agent.State == agent.NeedsYou && (ticket == 0 || !answered):
	case ticket != 0 && !answered && err == nil:
		err = fault.Failed("PROMPT_DROPPED", "the prompt was dropped from the queue of %s before it had an answer", s.Record().Slot).Next("Send it again, if it is still wanted.")
	case ticket != 0 || !standing.Stopped:
		rest.Reply = reply
	}
	return rest, err
}

func (s *server) restart(context.Context, struct{}) (struct{}, error) {
	slot := s.Record().Slot
	return struct{}{}, fault.Busy("SESSION_LIVE", "%s is live, and its chat takes prompts", slot).Next("Send one with: multichat send %s TEXT", slot)
}

func (s *server) logDropped(dropped []room.Dropped) {
	for _, chat := range dropped {
		for _, prompt := range chat.Prompts {
			s.shell.Say("multichat: stopped before this prompt had its answer:\n" + plain.Text(prompt.Content))
		}
	}
}
