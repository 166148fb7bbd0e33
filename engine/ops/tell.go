package ops

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"multichat/engine"
	"multichat/engine/agent"
	"multichat/engine/fault"
	"multichat/engine/host"
	"multichat/engine/plain"
	"multichat/engine/room"
	"multichat/engine/session"
	"multichat/engine/terminal"
)

// TellRequest is a prompt for one session's agent, or keys.
type TellRequest struct {
	InSession
	Text     string           `json:"text,omitempty" stdin:"" jsonschema:"The prompt. It may have many lines."`
	Keys     []string         `json:"keys,omitempty" flag:"key" help:"press the key <NAME>, such as enter, esc, down, 1 or ctrl-c" jsonschema:"Keys to press in place of a prompt, such as enter, esc, down, 1 or ctrl-c."`
	Question agent.QuestionID `json:"questionId,omitempty" flag:"question" help:"press the keys only at the question with this <ID>" jsonschema:"The agent's questionId. The keys are refused unless that question still stands."`
	Clear    bool             `json:"clear,omitempty" jsonschema:"Drop the prompts that are queued."`
	Wait     bool             `json:"wait,omitempty" jsonschema:"Wait for the end of that turn, and give the reply."`
	Timeout  Seconds          `json:"timeoutSeconds,omitempty" flag:"timeout" help:"stop waiting after <DURATION>"`
}

// Delivery is what became of something that was sent.
type Delivery string

// The deliveries.
const (
	Delivered Delivery = "sent"
	Queued    Delivery = "queued"
	Cleared   Delivery = "cleared"
	Refused   Delivery = "refused"
	Skipped   Delivery = "skipped" // it runs no agent
)

// Told is one session's part in a send.
type Told struct {
	Turn
	Delivery Delivery `json:"delivery" jsonschema:"sent, queued, cleared, refused or skipped."`
	Dropped  []string `json:"dropped,omitempty" jsonschema:"The prompts that clear took out of the queue."`
	Failure
}

func (s Told) String() string {
	switch {
	case s.Error != "":
		return fmt.Sprintf("%s: %s: %s", s.label, s.Delivery, plain.Line(s.Error))
	case s.waited:
		return s.Turn.String()
	case s.Delivery == Cleared:
		return fmt.Sprintf("%s: dropped %s.%s", s.label, plain.Count(len(s.Dropped), "prompt"), plain.Listed(s.Dropped))
	case s.Delivery == Queued && s.Agent != nil:
		return fmt.Sprintf("%s: queued, number %d in line. It is %s.", s.label, len(s.Agent.Queued), s.Agent.State)
	}
	return fmt.Sprintf("%s: %s.", s.label, s.Delivery)
}

// ExitStatus is what a command that sent it exits with.
func (s Told) ExitStatus() int {
	if s.Delivery == Skipped {
		return 0
	}
	return max(s.Failure.ExitStatus(), s.Turn.ExitStatus())
}

// Tell never types a prompt into a question.
var Tell = Define(Spec{
	Name: "send_prompt", Route: "POST /api/sessions/{session}/send", Effect: Executes,
	Summary: "Give a session's agent a prompt, or press keys to answer its question. A prompt for a busy agent is queued, and one for an agent at a question is refused. " +
		"With wait, it returns the reply; if timedOut is set, call wait_agents.",
}, onSession(send))

func send(ctx context.Context, e *engine.Engine, id session.ID, in TellRequest) (Told, error) {
	sent := Told{Turn: turnOf(e, id), Delivery: Delivered}
	message := terminal.Message{Text: in.Text, Keys: in.Keys, Question: in.Question, Clear: in.Clear}
	if err := message.Check(); err != nil {
		return sent, err
	}
	if own, _ := e.Sessions.Current(); own == id && len(in.Keys) > 0 && sent.Turn.kind == session.KindRoom {
		return sent, fault.Invalid("ANSWER_TO_SELF", "this runs inside %s, which cannot approve its own commands", sent.Slot).Next("Answer from another terminal, or in the dashboard.")
	}
	chat := sent.chat
	message.Wakes = sent.Turn.kind == session.KindRoom && e.Rooms.HasKeys(room.ID(chat.Room), room.ChatID(chat.Chat))
	receipt, err := askHosted[terminal.Receipt](ctx, e, id, host.Send, message, 0)
	if err != nil {
		return sent, err
	}
	if message.Wakes {
		_ = e.Rooms.Wake(ctx, room.ID(chat.Room)) // else the session does, a little later
	}
	switch sent.Agent, sent.Dropped = receipt.Agent, receipt.Dropped; {
	case receipt.Queued:
		sent.Delivery = Queued
	case in.Clear && in.Text == "" && len(in.Keys) == 0:
		sent.Delivery = Cleared
	}
	if in.Wait {
		sent.Turn, err = awaitRest(ctx, e, id, receipt.Ticket, in.Timeout)
	}
	return sent, err
}

// TellAllRequest is one prompt for several agents.
type TellAllRequest struct {
	Text     string   `json:"text" jsonschema:"The prompt. It may have many lines."`
	Sessions []string `json:"sessions,omitempty" jsonschema:"Which sessions (default: every one but the caller's own)."`
	Wait     bool     `json:"wait,omitempty" jsonschema:"Wait for the end of each turn, and give the replies."`
	Timeout  Seconds  `json:"timeoutSeconds,omitempty"`
}

// ToldAll has a report for each session.
type ToldAll []Told

func (all ToldAll) String() string { return paragraphs(all) }

// ExitStatus is the worst of them.
func (all ToldAll) ExitStatus() int { return worstStatus(all) }

// TellAll skips what is no agent, since a shell would run the prompt as a command.
var TellAll = Define(Spec{
	Name: "send_prompt_to_all", Route: "POST /api/send", Effect: Executes, List: "sessions",
	Summary: "Give one prompt to several agents, as send_prompt does, and report for each.",
}, func(ctx context.Context, e *engine.Engine, in TellAllRequest) (ToldAll, error) {
	if err := (terminal.Message{Text: in.Text}).Check(); err != nil {
		return nil, err
	}
	ids, err := SomeSessions{in.Sessions}.identify(e)
	if len(in.Sessions) == 0 {
		own, _ := e.Sessions.Current()
		views, _ := e.Sessions.Views(ctx)
		for _, v := range slices.DeleteFunc(views, func(v session.View) bool { return v.ID == own || v.PID == 0 }) {
			ids = append(ids, v.ID)
		}
	}
	if err != nil {
		return nil, err
	}
	all := make(ToldAll, len(ids))
	var sending sync.WaitGroup
	for i, id := range ids {
		sending.Go(func() {
			all[i] = sendIfAgent(ctx, e, id, TellRequest{Text: in.Text, Wait: in.Wait, Timeout: in.Timeout})
		})
	}
	sending.Wait()
	if len(in.Sessions) == 0 && !slices.ContainsFunc(all, func(s Told) bool { return s.Delivery != Skipped }) {
		return nil, fault.Invalid("NO_AGENT", "no session runs an agent").Next("Start one with: multichat session --detach --agent NAME")
	}
	return all, context.Cause(ctx)
})

func sendIfAgent(ctx context.Context, e *engine.Engine, id session.ID, in TellRequest) Told {
	if record, err := e.Sessions.Find(string(id)); err == nil && record.Facts().AgentName == "" {
		return Told{Turn: turnOf(e, id), Delivery: Skipped, Failure: Failure{Code: "NO_AGENT", Error: "it runs no agent"}}
	}
	sent, err := send(ctx, e, id, in)
	if sent.Failure = FailureOf(err); err != nil && !sent.waited {
		sent.Delivery = Refused
	}
	return sent
}

// MarkSeen is for a face that has shown the user an agent that is DONE, or has EXITED.
var MarkSeen = Define(Spec{}, onSession(func(ctx context.Context, e *engine.Engine, id session.ID, _ InSession) (Nothing, error) {
	return askHosted[Nothing](ctx, e, id, host.Seen, nil, 0)
}))

func paragraphs[T fmt.Stringer](all []T) string {
	var text strings.Builder
	for _, one := range all {
		if text.WriteString(one.String() + "\n"); strings.Contains(one.String(), "\n") {
			text.WriteString("\n")
		}
	}
	return strings.TrimRight(text.String(), "\n")
}

func worstStatus[T interface{ ExitStatus() int }](all []T) (worst int) {
	for _, one := range all {
		worst = max(worst, one.ExitStatus())
	}
	return worst
}
