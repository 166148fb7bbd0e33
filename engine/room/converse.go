package room

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"multichat/engine/fault"
	"multichat/engine/state"
)

// converse asks the model, and runs the tools it calls, until it has answered.
func (t *turn) converse(ctx context.Context, model Model, timeout time.Duration) error {
	history, err := t.transcript.turns(t.chat.HistoryLimit - 1)
	if err != nil {
		return err
	}
	request := Request{System: t.system, Developer: t.chat.Developer, Params: t.chat.Params, Once: t.chat.ID == compiler}
	if t.chat.Tools {
		request.Tools = Tools()
	}
	for round := 0; ; round++ {
		request.Messages, request.Continuation = bounded(history, t.draft.messages(), t.chat.HistoryLimit), t.continuation
		if request.Messages, err = t.withAttachments(request.Messages); err != nil {
			return err
		}
		answer, err := t.ask(ctx, model, request, timeout)
		if err != nil {
			return err
		}
		if len(answer.ToolCalls) > 0 {
			if answer.Note = t.refusal(answer, round); answer.Note != "" {
				answer.ToolCalls = nil // one without a result would spoil every later request
			}
		}
		results := make([]Message, len(answer.ToolCalls))
		for i := range answer.ToolCalls {
			call := &answer.ToolCalls[i]
			if call.ID == "" {
				call.ID = state.NewID("call_")
			}
			results[i] = Message{Role: RoleTool, ToolCallID: call.ID, Content: t.use(ctx, *call), Time: now()}
			if !json.Valid([]byte(call.Arguments)) {
				call.Arguments = "{}" // servers refuse a history with broken JSON in it
			}
		}
		t.draft.add(append([]Message{answer}, results...))
		if len(results) == 0 {
			return nil
		}
	}
}

// refusal is why an answer's tool calls end the turn instead of being run.
func (t *turn) refusal(answer Message, round int) string {
	switch {
	case !t.chat.Tools:
		return "The model called a tool, but tools are switched off for this chat."
	case answer.Finish == FinishLength:
		return "The model's tool call was cut short, and was not run."
	case round >= MaxToolRounds:
		return fmt.Sprintf("The turn was ended at the limit of %d tool rounds.", MaxToolRounds)
	case len(answer.ToolCalls) > maxCallsAtOnce:
		return fmt.Sprintf("The turn was ended at the limit of %d tool calls at once.", maxCallsAtOnce)
	}
	return ""
}

func (t *turn) ask(ctx context.Context, model Model, request Request, timeout time.Duration) (Message, error) {
	if t.stopped() {
		return Message{}, errOvertaken
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout,
		fault.Failed("MODEL_TIMEOUT", "the request timed out: %s did not finish its answer within %g s", t.chat.Model, timeout.Seconds()).
			Next("Retry, or raise the backend's timeoutSeconds."))
	defer cancel()
	began := time.Now()
	reply, err := model.Respond(ctx, request, t.draft.write)
	switch {
	case err != nil && ctx.Err() != nil:
		return Message{}, context.Cause(ctx)
	case err != nil:
		return Message{}, err
	}
	if reply.Continuation != "" {
		t.continuation = reply.Continuation
	}
	return Message{
		Role: RoleAssistant, Content: reply.Content, Thinking: strings.TrimSpace(reply.Thinking), ToolCalls: reply.ToolCalls,
		Usage: reply.Usage, Finish: reply.Finish, Model: t.chat.Model, Time: now(), Seconds: float64(time.Since(began).Milliseconds()) / 1000,
	}, nil
}
