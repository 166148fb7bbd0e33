package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/openai/openai-go/v3/packages/ssestream"

	"multichat/engine/fault"
	"multichat/engine/room"
)

// An agent is LibreChat's kind of model.
type agent struct {
	server
	id string
}

// agent takes an ID, or a name that only one agent has.
func (s server) agent(ctx context.Context, name string) (room.Model, error) {
	if strings.HasPrefix(name, "agent_") {
		return agent{s, name}, nil
	}
	agents, err := s.models(ctx)
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, listed := range agents {
		if _, id := listed.Name.Split(); id == name {
			return agent{s, id}, nil
		} else if strings.EqualFold(listed.Title, name) {
			ids = append(ids, id)
		}
	}
	if len(ids) != 1 {
		return nil, fault.Failed("MODEL_NOT_FOUND", "%s has %d agents called %q", s.Name, len(ids), name).
			Next("Use an ID that multichat backend models %s lists.", s.Name)
	}
	return agent{s, ids[0]}, nil
}

// A result is a whole response, which also ends a stream.
type result struct {
	Status string
	Error  *complaint
	Output []struct {
		Type, Name, Arguments string
		CallID                string `json:"call_id"`
		Content               []struct{ Text, Refusal string }
	}
	Usage struct {
		Input  int `json:"input_tokens"`
		Output int `json:"output_tokens"`
	}
}

// Respond implements room.Model.
func (a agent) Respond(ctx context.Context, request room.Request, stream func(room.Delta)) (room.Reply, error) {
	body := a.request(request)
	response, err := a.send(ctx, "", a.withParams(body, request.Params))
	if err != nil {
		return room.Reply{}, err
	}
	defer response.Body.Close()
	conversation := ""
	if body.Store {
		if conversation = response.Header.Get(conversationHeader); conversation == "" {
			return room.Reply{}, fault.Failed("LIBRECHAT_NOT_PATCHED", "%s sent no %s header, so it lacks the patch that librechat-native needs", a.Name, conversationHeader).
				Next("Run multichat librechat patch on its folder and restart it, or make the backend's kind librechat-compat.")
		}
	}
	answer := answer{stream: stream}
	var whole result
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		whole, err = a.follow(ctx, &answer, ssestream.NewDecoder(response))
	} else if err = json.NewDecoder(io.LimitReader(response.Body, maxBody)).Decode(&whole); err != nil {
		err = a.broken(ctx, err.Error())
	} // an agent may have streaming switched off
	if err == nil {
		err = a.conclude(ctx, &answer, whole, body.Tools)
	}
	reply := answer.reply()
	reply.Continuation = conversation
	return reply, err
}

// follow reads to the very end: the patched host closes the stream only once it
// has stored the turn, which the next one builds on.
func (a agent) follow(ctx context.Context, answer *answer, events ssestream.Decoder) (whole result, err error) {
	for events.Next() {
		data := bytes.TrimSpace(events.Event().Data)
		if len(data) == 0 || string(data) == "[DONE]" {
			continue
		}
		var event struct {
			Type     string
			Delta    json.RawMessage
			Item     struct{ Type string }
			Response result
			Error    *complaint
		}
		if err := json.Unmarshal(data, &event); err != nil {
			return whole, a.broken(ctx, "it sent a frame that cannot be read: "+err.Error())
		}
		var text string
		_ = json.Unmarshal(event.Delta, &text) // other events' deltas need not be text
		switch event.Type {
		case "response.output_item.added":
			if event.Item.Type == "message" && answer.content.Len() > 0 { // after a tool of the agent's own
				answer.add(piece{Content: "\n\n"})
			}
		case "response.output_text.delta", "response.refusal.delta":
			answer.add(piece{Content: text})
		case "response.reasoning.delta":
			answer.add(piece{Reasoning: text})
		case "response.completed", "response.incomplete", "response.failed":
			whole = event.Response
			whole.Status = strings.TrimPrefix(event.Type, "response.")
		case "error":
			return whole, a.failure(0, *cmp.Or(event.Error, &complaint{Message: "it gave no reason"}), nil)
		}
		if err := a.checkSize(answer.size); err != nil {
			return whole, err
		}
	}
	return whole, nil
}

func (a agent) conclude(ctx context.Context, answer *answer, whole result, offered []wireTool) error {
	switch {
	case whole.Error != nil || whole.Status == "failed":
		return a.failure(0, *cmp.Or(whole.Error, &complaint{Message: "it gave no reason"}), nil)
	case whole.Status == "incomplete":
		answer.finish = room.FinishLength
	case whole.Status == "completed":
		answer.finish = room.FinishStop
	default: // which is all that LibreChat shows of an error once it streams
		return a.broken(ctx, "it ended without response.completed, and LibreChat's own log has the reason")
	}
	answer.usage = room.Usage{Input: whole.Usage.Input, Output: whole.Usage.Output}
	streamed := answer.size > 0
	for i, item := range whole.Output {
		for _, part := range item.Content {
			if !streamed && item.Type == "message" {
				answer.add(piece{Content: part.Text, Refusal: part.Refusal})
			} else if !streamed && item.Type == "reasoning" {
				answer.add(piece{Reasoning: part.Text})
			}
		}
		// The output also lists the agent's own tools, which LibreChat has run.
		if item.Type == "function_call" && slices.ContainsFunc(offered, func(tool wireTool) bool { return tool.Function.Name == item.Name }) {
			call := wireCall{Index: i, ID: item.CallID}
			call.Function.Name, call.Function.Arguments = item.Name, item.Arguments
			answer.add(piece{ToolCalls: []wireCall{call}})
		}
	}
	return a.checkSize(answer.size)
}
