package room

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"multichat/engine/fault"
	"multichat/engine/plain"
)

// Inquiry is what has come of one question so far.
type Inquiry struct {
	Room        ID           `json:"room"`
	Name        string       `json:"name"`
	Attachments []Attachment `json:"attachments,omitempty"`
	Notes       []string     `json:"notes,omitempty"`
	Answers     []Response   `json:"answers"`
}

// Response is one chat's, whole or so far.
type Response struct {
	Chat     ChatID    `json:"chat"`
	Model    ModelName `json:"model"`
	State    State     `json:"state"`
	Content  string    `json:"content"`
	Thinking string    `json:"thinking,omitempty"`
	Finish   Finish    `json:"finish,omitempty"`
	Note     string    `json:"note,omitempty"`
	Usage    Usage     `json:"usage"`
	Seconds  float64   `json:"seconds,omitempty"`
	// FirstWord is how many of the Seconds passed before any text or thinking came.
	FirstWord float64 `json:"firstWordSeconds,omitempty"`
	// Waiting says what holds an unfinished answer up, if that is not the model.
	Waiting string `json:"waiting,omitempty"`
	Failure
}

// Figures is as for a message.
func (a Response) Figures() string {
	return Message{Usage: a.Usage, Seconds: a.Seconds, FirstWord: a.FirstWord}.Figures()
}

// Inquiry does not wait.
func (s *Store) Inquiry(ctx context.Context, receipt Receipt) (Inquiry, error) {
	inquiry := Inquiry{Room: receipt.Room, Attachments: receipt.Attachments, Notes: receipt.notes, Answers: []Response{}}
	err := s.with(ctx, string(receipt.Room), func(h *held) error {
		inquiry.Name = h.Name
		for _, recipient := range receipt.Chats {
			answer, err := h.response(recipient.ID, receipt.serial)
			if err != nil {
				return err
			}
			inquiry.Answers = append(inquiry.Answers, answer)
		}
		return nil
	})
	return inquiry, err
}

func (h *held) response(id ChatID, question serial) (a Response, err error) {
	l, err := h.lane(id)
	if err != nil {
		return Response{}, err
	}
	a = Response{Chat: id, State: Settled}
	view := ChatView{}
	if chat := h.chat(id); chat != nil {
		a.Model, view = chat.Model, l.view(*chat)
	}
	switch place := slices.IndexFunc(l.queue, func(p *prompt) bool { return p.Serial == question }); {
	case place < 0:
		messages, err := l.transcript.following(question)
		if turns := turnsOf(messages); len(turns) > 0 { // later ones answer other chats
			a.gather(turns[0])
		}
		a.judge(h.Name, view.Name)
		return a, err
	case view.State == Blocked:
		a.State, a.Failure, a.Content = Blocked, view.Failure, view.Partial
		a.Hint = strings.TrimSpace(fmt.Sprintf("%s\nTo retry: multichat room retry %s --wait", a.Hint, plain.Typed(h.Name)))
	case place == 0 && view.Live != nil:
		a.State, a.Waiting = Running, view.Live.Retrying
		if view.Live.Starting {
			a.Waiting = "Its server is starting."
		}
		a.gather(view.Live.Messages)
	default:
		a.State = Pending
	}
	if view.Approval != nil {
		a.Waiting = "A command waits for your approval, in the dashboard's inbox."
	}
	return a, nil
}

// gather makes one answer of a turn's rounds.
func (a *Response) gather(turn []Message) {
	join := func(so, more string) string {
		if so == "" || more == "" {
			return so + more
		}
		return so + "\n\n" + more
	}
	for _, m := range turn {
		if m.Role == RoleAssistant {
			if a.Seconds == 0 {
				a.FirstWord = m.FirstWord
			}
			a.Content, a.Thinking, a.Usage, a.Seconds = join(a.Content, m.Content), join(a.Thinking, m.Thinking), a.Usage.Plus(m.Usage), a.Seconds+m.Seconds
			a.Finish, a.Note = m.Finish, m.Remark()
		}
	}
	if a.State == Settled && a.Finish == "" {
		a.Finish = FinishStop
	}
}

// judge gives a turn that has ended without a whole answer its failure.
func (a *Response) judge(room, chat string) {
	switch {
	case a.Finish == "" || a.Finish == FinishStopped:
		a.Finish = FinishStopped
		a.Failure = failureOf(fault.Failed("STOPPED", "%s was stopped before it had finished", a.Model).Next("Ask again if you still want it."))
	case strings.TrimSpace(a.Content) == "":
		a.Failure = failureOf(fault.Failed(CodeEmptyAnswer, "%s", strings.TrimSpace(fmt.Sprintf("%s gave no answer. %s", a.Model, a.Note))).
			Next("%s", askAgain(room, chat)))
	}
}

// Withdraw stops the chats that have no other work than this prompt.
func (s *Store) Withdraw(ctx context.Context, receipt Receipt) error {
	var busy []ChatID
	err := s.with(ctx, string(receipt.Room), func(h *held) error {
		lanes, err := h.lanes()
		for _, l := range lanes {
			if l.state().Busy() && !slices.ContainsFunc(l.queue, func(p *prompt) bool { return p.Origin != receipt.serial }) {
				busy = append(busy, l.id)
			}
		}
		return err
	})
	for _, chat := range busy {
		if err == nil {
			_, err = s.Stop(ctx, string(receipt.Room), string(chat))
		}
	}
	return err
}
