package llm

import (
	"cmp"
	"encoding/json"
	"strings"

	"multichat/engine/fault"
	"multichat/engine/room"
)

// An answer is a reply that is being put together.
type answer struct {
	stream            func(room.Delta)
	content, thinking strings.Builder
	tags              untagger
	calls             []*partialCall
	echo              echo
	usage             room.Usage
	cached            int // tokens that the server says it had read before
	finish            room.Finish
	size              int
}

// A piece is what one frame adds to an answer.
type piece struct {
	Content, Refusal, Reasoning string
	ToolCalls                   []wireCall
}

type wireCall struct {
	Index    int
	ID       string
	Function struct{ Name, Arguments string }
	attached object
}

type partialCall struct {
	index     int
	id, name  string
	arguments strings.Builder
	echo      echo
}

func (s server) checkSize(size int) error {
	if size > room.MaxAnswer {
		return fault.Failed("ANSWER_TOO_LONG", "the answer from %s passed %d MiB", s.Name, room.MaxAnswer>>20).
			Next("The model may be repeating itself: limit its tokens on the server, then retry.")
	}
	return nil
}

// addDelta takes a message of the Chat Completions API, or a fragment of one.
func (a *answer) addDelta(delta object) {
	p := piece{Content: textOf(delta["content"]), Refusal: textOf(delta["refusal"])}
	p.Reasoning = cmp.Or(textOf(delta["reasoning_content"]), textOf(delta["reasoning"]), textOf(delta["reasoning_text"]), proseOf(delta["reasoning_details"]))
	parts, _ := delta["content"].([]any)
	for _, entry := range parts {
		if part, _ := entry.(object); part["thinking"] != nil {
			p.Reasoning += proseOf(part["thinking"])
			a.echo.take(object{"content": []any{part}})
		} else {
			p.Content += textOf(entry) + textOf(part["text"]) + textOf(part["refusal"])
		}
	}
	calls, _ := delta["tool_calls"].([]any)
	for _, entry := range calls {
		if fragment, ok := entry.(object); ok {
			p.ToolCalls = append(p.ToolCalls, callIn(fragment))
		}
	}
	a.echo.take(delta, "role", "content", "refusal", "tool_calls", "function_call", "index", "audio", "images")
	a.add(p)
}

// proseOf is a text, or the texts of a list of parts.
func proseOf(value any) string {
	var prose strings.Builder
	prose.WriteString(textOf(value))
	parts, _ := value.([]any)
	for _, entry := range parts {
		part, _ := entry.(object)
		prose.WriteString(textOf(part["text"]) + textOf(part["summary"]))
	}
	return prose.String()
}

func callIn(fragment object) wireCall {
	number, _ := fragment["index"].(json.Number)
	index, _ := number.Int64()
	call := wireCall{Index: int(index), ID: textOf(fragment["id"]), attached: fragment}
	function, _ := fragment["function"].(object)
	call.Function.Name, call.Function.Arguments = textOf(function["name"]), textOf(function["arguments"])
	if arguments, isParsed := function["arguments"].(object); isParsed {
		data, _ := json.Marshal(arguments)
		call.Function.Arguments = string(data)
	}
	return call
}

func (a *answer) add(p piece) {
	a.size += len(p.Content) + len(p.Refusal) + len(p.Reasoning)
	delta := a.tags.next(p.Content + p.Refusal)
	delta.Thinking = p.Reasoning + delta.Thinking
	a.pass(delta)
	for _, fragment := range p.ToolCalls {
		call := a.callFor(fragment)
		call.id, call.name = cmp.Or(call.id, fragment.ID), cmp.Or(call.name, fragment.Function.Name)
		call.arguments.WriteString(fragment.Function.Arguments)
		before := call.echo.size
		call.echo.take(fragment.attached, "index", "type", "function")
		a.size += len(fragment.Function.Arguments) + call.echo.size - before
	}
}

func (a *answer) pass(delta room.Delta) {
	if delta != (room.Delta{}) {
		a.content.WriteString(delta.Content)
		a.thinking.WriteString(delta.Thinking)
		a.stream(delta)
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
	a.pass(a.tags.rest())
	reply := room.Reply{Content: a.content.String(), Thinking: a.thinking.String(), Usage: a.usage, Finish: a.finish}
	for _, call := range a.calls {
		reply.ToolCalls = append(reply.ToolCalls, room.ToolCall{ID: call.id, Name: call.name, Arguments: call.arguments.String(), Echo: call.echo.stored(false)})
	}
	if len(a.calls) > 0 && a.finish != room.FinishLength {
		reply.Finish = room.FinishToolCalls // some servers say stop
	}
	if len(a.calls) > 0 && a.tags.stage >= afterClosing && a.tags.tagged.Len() > 0 { // a model goes on from its thinking after a call
		a.echo.take(object{"content": a.tags.tagged.String()})
	}
	reply.Echo = a.echo.stored(len(a.calls) > 0)
	return reply
}
