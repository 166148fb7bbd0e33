package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"strings"

	"github.com/openai/openai-go/v3/packages/ssestream"

	"multichat/engine/fault"
	"multichat/engine/room"
)

// chatModel is one model of an OpenAI-compatible server.
type chatModel struct {
	server
	model string
}

// A chunk is one frame of a stream, or a whole answer.
type chunk struct {
	Choices []struct {
		Delta, Message piece
		Finish         room.Finish `json:"finish_reason"`
	}
	Usage *struct {
		Input  int `json:"prompt_tokens"`
		Output int `json:"completion_tokens"`
	}
	Error *complaint
}

type piece struct {
	Content, Refusal string
	ReasoningContent string     `json:"reasoning_content"` // llama-server's word
	Reasoning        string     // Ollama's
	ToolCalls        []wireCall `json:"tool_calls"`
}

// Respond implements room.Model.
func (m chatModel) Respond(ctx context.Context, request room.Request, stream func(room.Delta)) (room.Reply, error) {
	response, err := m.send(ctx, "chat/completions", m.request(request))
	if err != nil {
		return room.Reply{}, err
	}
	defer response.Body.Close()
	answer := answer{stream: stream}
	if strings.HasPrefix(response.Header.Get("Content-Type"), "application/json") { // a proxy that does not stream
		var whole []byte
		if whole, err = io.ReadAll(io.LimitReader(response.Body, maxBody)); err != nil {
			return room.Reply{}, m.broken(ctx, err.Error())
		}
		err = m.take(ctx, &answer, whole)
	} else {
		err = m.read(ctx, &answer, ssestream.NewDecoder(response))
	}
	if err == nil && answer.finish == "" {
		err = m.broken(ctx, "the stream ended with no finish reason")
	}
	return answer.reply(), err
}

func (m chatModel) read(ctx context.Context, answer *answer, events ssestream.Decoder) error {
	for events.Next() {
		data := bytes.TrimSpace(events.Event().Data)
		if string(data) == "[DONE]" {
			return nil
		}
		if len(data) > 0 {
			if err := m.take(ctx, answer, data); err != nil {
				return err
			}
		}
	}
	if err := events.Err(); err != nil && answer.finish == "" {
		return m.broken(ctx, err.Error())
	}
	return nil
}

func (m chatModel) take(ctx context.Context, answer *answer, data []byte) error {
	var frame chunk
	if err := json.Unmarshal(data, &frame); err != nil {
		return m.broken(ctx, "it sent a frame that cannot be read: "+err.Error())
	}
	if frame.Error != nil {
		return m.failure(0, *frame.Error, nil)
	}
	if frame.Usage != nil {
		answer.usage = room.Usage{Input: frame.Usage.Input, Output: frame.Usage.Output}
	}
	for _, choice := range frame.Choices {
		answer.add(choice.Delta)
		answer.add(choice.Message)
		answer.finish = cmp.Or(choice.Finish, answer.finish)
	}
	return m.checkSize(answer.size)
}

func (s server) checkSize(size int) error {
	if size > room.MaxAnswer {
		return fault.Failed("ANSWER_TOO_LONG", "the answer from %s passed %d MiB", s.Name, room.MaxAnswer>>20).
			Next("The model may be repeating itself: limit its tokens on the server, then retry.")
	}
	return nil
}

// An answer is a reply that is being put together.
type answer struct {
	stream            func(room.Delta)
	content, thinking strings.Builder
	calls             []*partialCall
	usage             room.Usage
	finish            room.Finish
	size              int
}

type partialCall struct {
	index     int
	id, name  string
	arguments strings.Builder
}

func (a *answer) add(p piece) {
	delta := room.Delta{Content: p.Content + p.Refusal, Thinking: cmp.Or(p.ReasoningContent, p.Reasoning)}
	if delta != (room.Delta{}) {
		a.content.WriteString(delta.Content)
		a.thinking.WriteString(delta.Thinking)
		a.size += len(delta.Content) + len(delta.Thinking)
		a.stream(delta)
	}
	for _, fragment := range p.ToolCalls {
		call := a.callFor(fragment)
		call.id, call.name = cmp.Or(call.id, fragment.ID), cmp.Or(call.name, fragment.Function.Name)
		call.arguments.WriteString(fragment.Function.Arguments)
		a.size += len(fragment.Function.Arguments)
	}
}

// callFor finds the call that a fragment continues. The index is not enough:
// Ollama gives each of several calls the index 0.
func (a *answer) callFor(fragment wireCall) *partialCall {
	for i := len(a.calls) - 1; i >= 0; i-- {
		call := a.calls[i]
		if call.index != fragment.Index {
			continue
		}
		hasOtherID := fragment.ID != "" && call.id != "" && fragment.ID != call.id
		startsAgain := fragment.ID == "" && fragment.Function.Name != "" && json.Valid([]byte(call.arguments.String()))
		if !hasOtherID && !startsAgain {
			return call
		}
		break
	}
	a.size += room.MaxAnswer / 1000 // so that endless calls end too
	a.calls = append(a.calls, &partialCall{index: fragment.Index})
	return a.calls[len(a.calls)-1]
}

func (a *answer) reply() room.Reply {
	reply := room.Reply{Content: a.content.String(), Thinking: a.thinking.String(), Usage: a.usage, Finish: a.finish}
	for _, call := range a.calls {
		reply.ToolCalls = append(reply.ToolCalls, room.ToolCall{ID: call.id, Name: call.name, Arguments: call.arguments.String()})
	}
	if len(a.calls) > 0 && a.finish != room.FinishLength {
		reply.Finish = room.FinishToolCalls // some servers say stop
	}
	return reply
}
