package room

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"multichat/engine/fault"
	"multichat/engine/plain"
)

const (
	maxRetries   = 4
	longestRetry = 2 * time.Minute // a server that asks for more is left to the user
)

// ask gets the model's next message. Only a chat with a workspace makes room in a
// full context: in any other, what to leave out is for the user to say.
func (t *turn) ask(ctx context.Context, model Model) (answer Message, err error) {
	if err := t.takePlace(ctx); err != nil {
		return answer, err
	}
	request := Request{System: t.system, Developer: t.chat.Developer, Params: t.chat.Params, Once: t.chat.ID == compiler}
	if t.chat.Tools {
		request.Tools = Tools()
	}
	if t.project != nil {
		request.System, request.Tools = strings.TrimSpace(t.workspace.brief()+"\n\n"+t.system), append(request.Tools, t.workspace.shellTool())
	}
	for {
		request.Continuation = t.continuation
		request.Messages = bounded(t.window.history, t.window.own, t.chat.HistoryLimit)
		var reply Reply
		answer, reply, err = t.persist(ctx, model, request)
		if (fault.Is(err, CodeContextFull) || reply.Cut != "") && t.project != nil && t.window.shrink() {
			t.draft.add() // what it has streamed does not count
			continue
		}
		if err == nil {
			t.continuation = cmp.Or(reply.Continuation, t.continuation)
			answer.Note = sentences(answer.Note, reply.Cut)
		}
		return answer, err
	}
}

// persist tries again after a failure that may pass, unless some of the answer has come.
func (t *turn) persist(ctx context.Context, model Model, request Request) (Message, Reply, error) {
	defer t.draft.retrying("")
	for retries := 0; ; retries++ {
		answer, reply, err := t.respond(ctx, model, request)
		passing, mayPass := errors.AsType[Passing](err)
		if !mayPass || answer.FirstWord > 0 || passing.After > longestRetry || retries == maxRetries {
			if retries > 0 && err == nil {
				answer.Note = fmt.Sprintf("The server was busy, and answered at try %d.", retries+1)
			} else if retries > 0 && mayPass {
				f := fault.From(err)
				err = fault.Failed(f.Code, "%w (tried %d times)", err, retries+1).Next("%s", f.Hint)
			}
			return answer, reply, err
		}
		wait := cmp.Or(passing.After, time.Second<<retries)
		t.draft.retrying(fmt.Sprintf("Retry %d of %d after %s: %s", retries+1, maxRetries, plain.Duration(max(wait, time.Second)), clip(err.Error(), 200)))
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return answer, reply, context.Cause(ctx)
		}
	}
}

// respond makes one request. After a failure the message has only its FirstWord.
func (t *turn) respond(ctx context.Context, model Model, request Request) (Message, Reply, error) {
	if t.stopped() {
		return Message{}, Reply{}, errOvertaken
	}
	ctx, cancel := context.WithTimeoutCause(ctx, t.timeout,
		fault.Failed("MODEL_TIMEOUT", "the request timed out: %s did not finish its answer within %g s", t.chat.Model, t.timeout.Seconds()).
			Next("Retry, or raise the backend's timeoutSeconds."))
	defer cancel()
	began, firstWord := time.Now(), 0.0
	reply, err := model.Respond(ctx, request, func(delta Delta) {
		if firstWord == 0 {
			firstWord = max(secondsSince(began), 0.001)
			t.draft.retrying("")
		}
		t.draft.write(delta)
	})
	if err != nil {
		return Message{FirstWord: firstWord}, Reply{}, cmp.Or(context.Cause(ctx), err)
	}
	return Message{
		Role: RoleAssistant, Content: reply.Content, Thinking: strings.TrimSpace(reply.Thinking), ToolCalls: reply.ToolCalls, Echo: reply.Echo,
		Usage: reply.Usage, Finish: reply.Finish, Model: t.chat.Model, Time: now(), Seconds: max(secondsSince(began), firstWord), FirstWord: firstWord,
	}, reply, nil
}

func secondsSince(began time.Time) float64 { return float64(time.Since(began).Milliseconds()) / 1000 }
