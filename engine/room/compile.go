package room

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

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
}

// StartCompile queues a compile of a settled room, with the first active chat's
// model unless one is given. The result is the Compile of the room's View.
func (s *Store) StartCompile(ctx context.Context, room string, model ModelName) (id ID, err error) {
	if err := s.checkModel(model); err != nil {
		return "", err
	}
	err = s.selecting(ctx, room, func(h *held, fallback ModelName) error {
		id = h.ID
		state, err := h.state()
		if err == nil && state != Settled {
			err = fault.Busy(CodeNotSettled, "the room %q is %s, and only a SETTLED one can be compiled", h.Name, state).
				Next("Wait for it, retry what is blocked, or stop it.")
		}
		chats, none := h.audience()
		if err := cmp.Or(h.unarchived(), err, none); err != nil {
			return err
		}
		p := &prompt{Targets: []ChatID{compiler}, Model: cmp.Or(model, chats[0].Model, fallback)}
		if p.Model == "" {
			return h.noModel(chats[0])
		}
		if p.Text, err = h.compileInput(chats); err != nil {
			return err
		}
		return h.enqueue(p)
	})
	if err != nil {
		return "", err
	}
	return id, s.wake(ctx, id)
}

// Compile is StartCompile, and waits for the result. Unless timeout is 0, it
// returns the compile so far after that long.
func (s *Store) Compile(ctx context.Context, room string, model ModelName, timeout time.Duration) (Compilation, error) {
	id, err := s.StartCompile(ctx, room, model)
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
	c := &Compilation{State: l.state(), Time: l.Time}
	switch {
	case len(l.queue) > 0:
		c.Model, c.Time = l.queue[0].Model, l.queue[0].Time
		if live := l.live().Messages; c.State == Running && len(live) > 1 {
			c.Content = live[len(live)-1].Content
		}
	case l.Stopped:
		c.Failure = Failure{Error: "the compile was stopped", ErrorCode: "STOPPED", Hint: "Compile again when you are ready."}
	case l.Front.Error != "":
		c.Failure = l.Front.Failure
	default:
		page, err := l.transcript.page(cursor{tail, All}, 1)
		if len(page.Messages) == 0 {
			return nil, err
		}
		m := page.Messages[0]
		c.Content, c.Model, c.Usage, c.Finish, c.Seconds = m.Content, m.Model, m.Usage, m.Finish, m.Seconds
	}
	return c, nil
}

const (
	compiledAnswers = 3   // of each chat, at most
	compiledPrompt  = 300 // characters of the prompt above each
)

// An exchange is an answer, with the prompt that it answers.
type exchange struct{ prompt, answer string }

func (h *held) compileInput(chats []*Chat) (string, error) {
	recent := make([][]exchange, len(chats))
	for i, chat := range chats {
		_, err := transcriptIn(h.dir, chat.ID).backwards(tail, func(e entry, _ int64) bool {
			for _, m := range slices.Backward(e.Messages) {
				if m.Role == RoleAssistant && strings.TrimSpace(m.Content) != "" {
					recent[i] = append(recent[i], exchange{clip(e.Messages[0].Content, compiledPrompt), m.Content})
					break
				}
			}
			return len(recent[i]) < compiledAnswers
		})
		if err != nil {
			return "", err
		}
	}
	var input strings.Builder
	for i, kept := range fit(recent, h.CompileBudget) {
		if len(kept) > 0 {
			fmt.Fprintf(&input, "\n\n## %s", chats[i].Name)
		}
		for _, e := range slices.Backward(kept) {
			fmt.Fprintf(&input, "\n\nPrompt: %s\n\nAnswer: %s", e.prompt, e.answer)
		}
	}
	if input.Len() == 0 {
		return "", fault.Invalid("NOTHING_TO_COMPILE", "no active chat of the room %q has answered yet", h.Name).Next("Broadcast a prompt first.")
	}
	return h.CompilePrompt + input.String(), nil
}

func (e exchange) size() int {
	return utf8.RuneCountInString(e.prompt) + utf8.RuneCountInString(e.answer)
}

// fit shares a budget of characters among the chats, whose exchanges come newest
// first. Each chat's latest is kept, cut to an even share where it must be, and
// what is left takes in older ones whole.
func fit(recent [][]exchange, budget int) [][]exchange {
	var order []int
	for i := range recent {
		if len(recent[i]) > 0 {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return recent[a][0].size() - recent[b][0].size() })
	kept := make([][]exchange, len(recent))
	for n, i := range order {
		latest := recent[i][0]
		if share := budget / (len(order) - n); latest.size() > share {
			latest.prompt = clip(latest.prompt, share/4)
			latest.answer = clip(latest.answer, share-utf8.RuneCountInString(latest.prompt))
		}
		kept[i], budget = []exchange{latest}, budget-latest.size()
	}
	for age := 1; age < compiledAnswers; age++ {
		for _, i := range order {
			if len(kept[i]) == age && len(recent[i]) > age && recent[i][age].size() <= budget {
				kept[i], budget = append(kept[i], recent[i][age]), budget-recent[i][age].size()
			}
		}
	}
	return kept
}
