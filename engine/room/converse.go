package room

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"multichat/engine/state"
)

// converse asks the model, and runs the tools it calls, until it has answered.
// A turn that is taken up again goes on from the calls that have no result.
func (t *turn) converse(ctx context.Context, model Model) error {
	history, err := t.transcript.turns(t.chat.HistoryLimit-1, t.prompt.Replaces)
	if err != nil {
		return err
	}
	if t.window.history, err = t.withAttachments(t.replay(history)); err != nil {
		return err
	}
	own := t.draft.messages()
	own[0].Notice = t.notice
	if t.window.own, err = t.withAttachments(t.sendable(own)); err != nil {
		return err
	}
	for {
		if err := t.useTools(ctx); err != nil {
			return err
		}
		if t.ended != "" {
			t.draft.add(Message{Role: RoleAssistant, Model: t.chat.Model, Finish: FinishStopped, Note: t.ended, Time: now()})
			return nil
		}
		answer, err := t.ask(ctx, model)
		if err != nil {
			return err
		}
		if len(answer.ToolCalls) > 0 {
			if why := t.refusal(answer); why != "" {
				answer.ToolCalls, answer.Note = nil, sentences(answer.Note, why) // a call without a result would spoil every later request
			}
		} else if strings.TrimSpace(answer.Content) == "" {
			answer.Content, answer.Note = "", sentences(answer.Note, emptyNote(answer))
		}
		if len(answer.ToolCalls) == 0 {
			t.draft.add(answer)
			return nil
		}
		nameCalls(answer.ToolCalls)
		if err := t.keep(ctx, answer); err != nil {
			return err
		}
	}
}

// nameCalls gives each call an ID that no other in its round has.
func nameCalls(calls []ToolCall) {
	for i, call := range calls {
		if call.ID == "" || slices.ContainsFunc(calls[:i], func(other ToolCall) bool { return other.ID == call.ID }) {
			calls[i].ID = state.NewID("call_")
		}
	}
}

// keep adds a message of a tool round to the turn.
func (t *turn) keep(ctx context.Context, m Message) error {
	if t.project != nil {
		if err := t.write(ctx, entry{Messages: []Message{m}}); err != nil {
			return err
		}
		if m.Role == RoleAssistant && strings.TrimSpace(m.Content) != "" {
			t.tell(ctx, m.Content)
		}
	}
	t.draft.add(m)
	t.window.own = append(t.window.own, t.sendable([]Message{m})...)
	return nil
}

func (t *turn) useTools(ctx context.Context) error {
	halted := false
	for _, call := range unanswered(t.draft.messages()) {
		result := Message{Content: "Not run, because of what became of the call before it."}
		switch {
		case halted:
		case call.Name == ToolShell && t.project != nil:
			var err error
			if result, halted, err = t.useShell(ctx, call); err != nil {
				return err
			}
		default:
			result.Content = t.use(ctx, call)
		}
		result.Role, result.ToolCallID, result.Time = RoleTool, call.ID, now()
		if err := t.keep(ctx, result); err != nil {
			return err
		}
	}
	return nil
}

// unanswered is the calls of the latest round that have no result yet.
func unanswered(messages []Message) []ToolCall {
	for i, m := range slices.Backward(messages) {
		if m.Role != RoleTool {
			return m.ToolCalls[min(len(messages)-1-i, len(m.ToolCalls)):]
		}
	}
	return nil
}

// refusal is why an answer's tool calls end the turn instead of being run.
func (t *turn) refusal(answer Message) string {
	spent := spentIn(append(t.draft.messages(), answer))
	switch {
	case !t.chat.Tools && t.project == nil:
		return "The model called a tool, but tools are switched off for this chat."
	case answer.Finish == FinishLength:
		return "The model's tool call was cut short, and was not run."
	case len(answer.ToolCalls) > maxCallsAtOnce:
		return fmt.Sprintf("The turn was ended at the limit of %d tool calls at once.", maxCallsAtOnce)
	case t.project != nil:
		return t.project.Limits.met(spent)
	case spent.Steps > MaxToolRounds:
		return fmt.Sprintf("The turn was ended at the limit of %d tool rounds.", MaxToolRounds)
	}
	return ""
}

func emptyNote(answer Message) string {
	if answer.Thinking != "" {
		return "The model only thought, and gave no answer."
	}
	return "The model's answer was empty."
}

func sentences(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(s string) bool { return s == "" }), " ")
}
