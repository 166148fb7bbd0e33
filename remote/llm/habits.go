package llm

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"multichat/engine/room"
)

// anySignature is what Gemini's docs give for a call that it did not make.
const anySignature = "skip_thought_signature_validator"

// habits are what a server's refusals have shown of it, during one turn. No setting
// or address could tell: one service has several models, and any may be behind a proxy.
type habits struct {
	takesNoUsage   bool               // it knows no stream_options
	wantsThinking  bool               // on answers that another model gave, too
	wantsSignature bool               // on such answers' calls
	wantsDetails   bool               // and that, as OpenRouter spells it
	alternates     bool               // a prompt may follow only an answer
	unwanted       []string           // fields that it sends and does not take back
	stale          map[room.Echo]bool // signatures that it no longer accepts
}

// learn takes the words of a refusal, in lower case.
func (h *habits) learn(words string, messages []room.Message) {
	var echoes []room.Echo
	for _, message := range messages {
		echoes = append(echoes, message.Echo)
		for _, call := range message.ToolCalls {
			echoes = append(echoes, call.Echo)
		}
	}
	switch missing := mentions(words, "missing", "must be passed back"); {
	case mentions(words, "stream_options", "include_usage"):
		h.takesNoUsage = true
	case mentions(words, "after role 'tool'", "must alternate", "successive user"):
		h.alternates = true
	case mentions(words, "tool call id"): // vLLM gives IDs that it then refuses for Mistral's models
		h.unwanted = append(h.unwanted, "id")
	case missing && mentions(words, "reasoning_content"):
		h.wantsThinking = true
	case missing && mentions(words, "thought_signature"):
		h.wantsSignature, h.wantsDetails = true, mentions(words, "reasoning details")
	case mentions(words, "signature") && mentions(words, "invalid `signature", "invalid signature", "corrupted", "not valid"):
		h.stale = map[room.Echo]bool{}
		for _, stored := range echoes {
			h.stale[stored] = true
		}
	default:
		named := strings.FieldsFunc(words, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		for _, stored := range echoes {
			for name := range echoed(stored) {
				word := strings.ToLower(name)
				if name == "content" {
					word = "thinking" // the type of its parts
				}
				if name != "id" && slices.Contains(named, word) && !slices.Contains(h.unwanted, name) {
					h.unwanted = append(h.unwanted, name)
				}
			}
		}
	}
}

// echoed is as much of an echo as the server takes.
func (h *habits) echoed(stored room.Echo) object {
	if h.stale[stored] {
		return object{}
	}
	fields := echoed(stored)
	maps.DeleteFunc(fields, func(name string, _ any) bool { return slices.Contains(h.unwanted, name) })
	return fields
}

func (h *habits) apply(body object) {
	if h.takesNoUsage {
		delete(body, "stream_options")
	}
	messages := body["messages"].([]object)
	if h.alternates {
		messages = alternating(messages)
		body["messages"] = messages
	}
	for _, message := range messages {
		if h.wantsThinking && message["role"] == "assistant" && textOf(message["reasoning_content"]) == "" {
			message["reasoning_content"] = " " // some take no empty one
		}
		calls, _ := message["tool_calls"].([]object)
		switch {
		case len(calls) == 0:
		case h.wantsDetails && message["reasoning_details"] == nil:
			message["reasoning_details"] = []object{{"type": "reasoning.encrypted", "format": "google-gemini-v1", "id": calls[0]["id"], "data": anySignature}}
		case h.wantsSignature && !h.wantsDetails && calls[0]["extra_content"] == nil:
			calls[0]["extra_content"] = object{"google": object{"thought_signature": anySignature}}
		}
	}
}

// alternating marks the place of each answer that never came, as after a turn that was stopped.
func alternating(messages []object) (filled []object) {
	for i, message := range messages {
		if i > 0 && message["role"] == "user" && (messages[i-1]["role"] == "user" || messages[i-1]["role"] == "tool") {
			filled = append(filled, object{"role": "assistant", "content": "…"})
		}
		filled = append(filled, message)
	}
	return filled
}
