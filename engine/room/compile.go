package room

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"multichat/engine/fault"
)

// DefaultCompilePrompt is a new room's, and the user's to edit.
const DefaultCompilePrompt = "Combine the answers below into one. Say where they agree, where they differ, and which is better supported."

// Compilation is a room's latest compile. One that failed or was stopped is
// SETTLED with an error.
type Compilation struct {
	State State `json:"state"`
	Failure
	Content string    `json:"content"` // so far, while it runs
	Model   ModelName `json:"model"`
	Usage   Usage     `json:"usage"`
	Finish  Finish    `json:"finish,omitempty"`
	Seconds float64   `json:"seconds,omitempty"`
	Time    time.Time `json:"time"`
	// Notes say what the model was not given: the chats that were left out, and the text that was cut.
	Notes     []string `json:"notes"`
	FirstWord float64  `json:"firstWordSeconds,omitempty"`
}

// Answer is the result as a message, without the notes.
func (c Compilation) Answer() Message {
	return Message{Role: RoleAssistant, Content: c.Content, Model: c.Model, Usage: c.Usage, Finish: c.Finish, Seconds: c.Seconds, FirstWord: c.FirstWord}
}

// CompilePlan is how to compile. The model is the first active chat's unless one is given.
type CompilePlan struct {
	Model   ModelName
	Prompts *int // how many of the user's latest; nil is one
}

// StartCompile queues a compile of a room whose active chats have settled. The result is the Compile of the room's View.
func (s *Store) StartCompile(ctx context.Context, room string, plan CompilePlan) (id ID, err error) {
	prompts := 1
	assign(&prompts, plan.Prompts)
	if err := cmp.Or(s.checkModel(plan.Model), checkRange("the number of prompts", prompts, 1, MaxCompiled)); err != nil {
		return "", err
	}
	err = s.selecting(ctx, room, func(h *held, fallback ModelName) error {
		id = h.ID
		err := h.compilable()
		chats, none := h.audience()
		if err := cmp.Or(h.unarchived(), err, none); err != nil {
			return err
		}
		p := &prompt{Targets: []ChatID{compiler}, Model: cmp.Or(plan.Model, chats[0].Model, fallback)}
		if p.Model == "" {
			return h.noModel(chats[0])
		}
		if i := slices.IndexFunc(chats, func(c *Chat) bool { return c.Model == p.Model }); i >= 0 {
			p.Params = chats[i].Params // which may say where the text can go, or whether it is stored
		}
		input, notes, err := h.compileInput(chats, prompts)
		if err != nil {
			return err
		}
		p.Text, p.Note = input, strings.Join(notes, "\n")
		return h.enqueue(p)
	})
	if err != nil {
		return "", err
	}
	return id, s.wake(ctx, id)
}

func (h *held) compilable() error {
	lanes, err := h.lanes()
	for _, l := range lanes {
		chat, state := h.chat(l.id), l.state()
		switch {
		case state == Settled:
		case chat == nil:
			return fault.Busy(CodeNotSettled, "the room %q is being compiled already", h.Name).Next("Wait for it, or stop it.")
		case chat.Active:
			return fault.Busy(CodeNotSettled, "%q is %s, and a compile needs each active chat SETTLED", chat.Name, state).
				Next("Wait for it, retry it or stop it. Or leave it out: multichat room chat edit %s %s --active=false", h.ID, chat.ID)
		}
	}
	return err
}

// Compile is StartCompile, and waits for the result. Unless timeout is 0, it
// returns the compile so far after that long.
func (s *Store) Compile(ctx context.Context, room string, plan CompilePlan, timeout time.Duration) (Compilation, error) {
	id, err := s.StartCompile(ctx, room, plan)
	if err != nil {
		return Compilation{}, err
	}
	_, err = s.await(ctx, string(id), timeout, func(l *lane) bool { return l.id == compiler }, nil)
	if err != nil && !fault.Is(err, CodeNotSettled) {
		return Compilation{}, err
	}
	c, err := s.Compiled(ctx, string(id))
	return c, cmp.Or(err, c.err())
}

// Compiled is a room's latest compile, or as much of it as there is.
func (s *Store) Compiled(ctx context.Context, room string) (Compilation, error) {
	view, err := s.Show(ctx, room, 0)
	if err != nil {
		return Compilation{}, err
	}
	if view.Compile == nil {
		return Compilation{}, fault.Invalid("COMPILE_NOT_FOUND", "the room %q has not been compiled", view.Name).Next("Compile it first.")
	}
	return *view.Compile, nil
}

func (l *lane) compilation() (*Compilation, error) {
	c := &Compilation{State: l.state(), Time: l.Time, Notes: []string{}}
	switch {
	case len(l.queue) > 0:
		c.Model, c.Time = l.queue[0].Model, l.queue[0].Time
		c.note(l.queue[0].Note)
		if live := l.live().Messages; c.State == Running && len(live) > 1 {
			c.Content = live[len(live)-1].Content
		}
	case l.Stopped:
		c.Failure = Failure{Error: "the compile was stopped", ErrorCode: "STOPPED", Hint: "Compile again when you are ready."}
	case l.Front.Error != "":
		c.Failure = l.Front.Failure
	default:
		turn, err := l.transcript.lastTurn()
		if len(turn) == 0 {
			return nil, err
		}
		m := turn[len(turn)-1]
		c.Content, c.Model, c.Usage, c.Finish, c.Seconds, c.FirstWord = m.Content, m.Model, m.Usage, m.Finish, m.Seconds, m.FirstWord
		if c.note(turn[0].Note + "\n" + m.Note); m.blank() {
			c.Failure = Failure{Error: strings.TrimSpace("the compile has no text. " + m.Remark()), ErrorCode: string(CodeEmptyAnswer), Hint: "Compile again, or with another model."}
		}
	}
	return c, nil
}

func (c *Compilation) note(lines string) {
	c.Notes = append(c.Notes, strings.FieldsFunc(lines, func(r rune) bool { return r == '\n' })...)
}
