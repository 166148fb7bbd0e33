package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/openai/openai-go/v3/packages/ssestream"

	"multichat/engine/room"
)

// A result is a whole response, which also ends a stream.
type result struct {
	ID, Status string
	Store      bool                    // whether the next request can go on from ID
	Tools      []struct{ Name string } // those of the request that LibreChat showed to the model
	Error      *complaint
	Output     []outputItem
	Usage      struct {
		Input  int `json:"input_tokens"`
		Output int `json:"output_tokens"`
	}

	conversation string // from the patch's header
	untold       bool   // a stream was closed in good order before anything had come
}

type outputItem struct {
	Type, Name, Arguments string
	CallID                string `json:"call_id"`
	Content               []struct{ Text, Refusal string }
}

// calls is what the caller has to run. The output also lists the agent's own
// tools, and calls that LibreChat has told the model to repeat.
func (r result) calls(offered []room.Tool) (calls []room.ToolCall) {
	for _, item := range r.Output {
		answered := slices.ContainsFunc(r.Output, func(other outputItem) bool {
			return other.Type == "function_call_output" && other.CallID == item.CallID
		})
		if item.Type == "function_call" && !answered && hasTool(offered, item.Name) {
			call := room.ToolCall{ID: item.CallID, Name: item.Name, Arguments: item.Arguments, Echo: room.Echo(r.ID)}
			if len(r.Tools) > 0 {
				call.Echo = handedBack + call.Echo
			}
			calls = append(calls, call)
		}
	}
	return calls
}

func hasTool(tools []room.Tool, name string) bool {
	return slices.ContainsFunc(tools, func(tool room.Tool) bool { return tool.Name == name })
}

// receive puts a response's text into answer.
func (a agent) receive(ctx context.Context, answer *answer, response *http.Response) (whole result, err error) {
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		whole, err = a.follow(ctx, answer, ssestream.NewDecoder(response))
	} else if err = json.NewDecoder(io.LimitReader(response.Body, maxBody)).Decode(&whole); err != nil {
		err = a.broken(ctx, err.Error())
	} // an agent may have streaming switched off
	if err != nil {
		return whole, err
	}
	return whole, a.conclude(ctx, answer, whole)
}

// follow reads to the very end: the patched host closes the stream only once it
// has stored the turn, which the next one builds on.
func (a agent) follow(ctx context.Context, answer *answer, events ssestream.Decoder) (whole result, err error) {
	began := false
	for events.Next() {
		data := bytes.TrimSpace(events.Event().Data)
		if len(data) == 0 {
			continue
		}
		if string(data) == "[DONE]" {
			whole.untold = !began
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
		began = began || event.Type != "response.created" && event.Type != "response.in_progress"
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

func (a agent) conclude(ctx context.Context, answer *answer, whole result) error {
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
	for _, item := range whole.Output {
		for _, part := range item.Content {
			if !streamed && item.Type == "message" {
				answer.add(piece{Content: part.Text, Refusal: part.Refusal})
			} else if !streamed && item.Type == "reasoning" {
				answer.add(piece{Reasoning: part.Text})
			}
		}
	}
	return a.checkSize(answer.size)
}
