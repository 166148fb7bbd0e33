package rig

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
)

// Dialect is a service whose shapes and refusals a ModelServer has, as its docs
// and its users' reports give them.
type Dialect string

const (
	OpenAI     Dialect = "openai"
	Anthropic  Dialect = "anthropic"
	Gemini     Dialect = "gemini"
	OpenRouter Dialect = "openrouter"
	DeepSeek   Dialect = "deepseek"
	// Mistral refuses stream_options, unless the backend's params make that null.
	Mistral Dialect = "mistral"
	Ollama  Dialect = "ollama"
)

// Dialects lists them.
func Dialects() []Dialect {
	return []Dialect{OpenAI, Anthropic, Gemini, OpenRouter, DeepSeek, Mistral, Ollama}
}

// Refusals is what the dialect has refused so far. The client mends some of them
// and asks again, so a test of what is replayed must see that there were none.
func (s *ModelServer) Refusals() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.refusals)
}

func (s *ModelServer) admit(turn *Turn) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	status, body := s.refusal(turn)
	if status == 0 {
		s.turns = append(s.turns, turn)
		return true
	}
	s.refusals = append(s.refusals, body)
	turn.Fail(status, body)
	return false
}

func (s *ModelServer) refusal(turn *Turn) (status int, body string) {
	if s.dialect == "" {
		return 0, ""
	}
	if where := unknownToMistral(turn); s.dialect == Mistral && where != "" {
		return http.StatusUnprocessableEntity, `{"object":"error","message":{"detail":[{"type":"extra_forbidden","loc":["body",` + where +
			`],"msg":"Extra inputs are not permitted","input":true}]},"type":"invalid_request_error","param":null,"code":null}`
	}
	why := unpaired(turn.Messages)
	for i := range turn.Messages {
		why = cmp.Or(why, s.objection(turn.Messages, i))
	}
	if why == "" {
		return 0, ""
	}
	body = `{"error":{"message":` + asJSON(why) + `,"type":"invalid_request_error","param":null,"code":null}}`
	switch s.dialect {
	case Gemini:
		body = `[{"error":{"code":400,"message":` + asJSON(why) + `,"status":"INVALID_ARGUMENT"}}]`
	case Mistral:
		body = `{"object":"error","message":` + asJSON(why) + `,"type":"invalid_request_error","param":null,"code":"3230"}`
	case OpenRouter:
		body = `{"error":{"message":"Provider returned error","code":400,"metadata":{"raw":` + asJSON(body) + `,"provider_name":"Anthropic"}}}`
	}
	return http.StatusBadRequest, body
}

// unpaired is the rule of every service: each call has one result, right after it.
func unpaired(messages []Said) string {
	var awaited []string
	for _, said := range append(slices.Clone(messages), Said{}) {
		if said.Role == "tool" {
			i := slices.Index(awaited, said.ToolCallID)
			if i < 0 || said.ToolCallID == "" {
				return "Messages with role 'tool' must be a response to a preceding message with 'tool_calls'"
			}
			awaited = slices.Delete(awaited, i, i+1)
		} else if len(awaited) > 0 {
			return "An assistant message with 'tool_calls' must be followed by tool messages responding to each 'tool_call_id'."
		}
		for _, call := range said.ToolCalls {
			awaited = append(awaited, call.ID)
		}
	}
	return ""
}

func unknownToMistral(turn *Turn) string {
	if turn.Fields["stream_options"] != nil {
		return `"stream_options","include_usage"`
	}
	for i, said := range turn.Messages {
		for name := range said.Fields {
			if !slices.Contains([]string{"role", "content", "tool_calls", "tool_call_id", "name", "prefix"}, name) {
				return fmt.Sprintf(`"messages",%d,%q,%q`, i, said.Role, name)
			}
		}
	}
	return ""
}

func (s *ModelServer) objection(messages []Said, i int) string {
	said, dialect := messages[i], s.dialect
	switch {
	case said.Role == "assistant" && said.Content == "" && len(said.ToolCalls) == 0 && dialect != OpenAI && dialect != Ollama:
		return "Assistant message must have either content or tool_calls, but not none."
	case dialect == Mistral && said.Role == "user" && i > 0 && messages[i-1].Role == "tool":
		return "Unexpected role 'user' after role 'tool'"
	case dialect == DeepSeek && len(said.Images) > 0:
		return fmt.Sprintf("Failed to deserialize the JSON body into the target type: messages[%d]: unknown variant `image_url`, expected `text`", i)
	case len(said.ToolCalls) == 0:
		return ""
	}
	for _, call := range said.ToolCalls {
		switch {
		case dialect == Mistral && !regexp.MustCompile(`^[a-zA-Z0-9]{9}$`).MatchString(call.ID):
			return "Tool call id was " + call.ID + " but must be a-z, A-Z, 0-9, with a length of 9."
		case dialect == Anthropic && !regexp.MustCompile(`^[\w-]+$`).MatchString(call.ID):
			return "tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'"
		case dialect == OpenAI && len(call.ID) > 40:
			return "Invalid 'tool_calls[0].id': string too long. Expected a string with maximum length 40."
		case dialect == Ollama && !json.Valid([]byte(call.Function.Arguments)):
			return "invalid tool call arguments"
		}
	}
	return s.lostThinking(said, !slices.ContainsFunc(messages[i:], func(later Said) bool { return later.Role == "user" }))
}

// lostThinking looks at a message with calls. It is current if no prompt follows it.
func (s *ModelServer) lostThinking(said Said, current bool) string {
	first := said.ToolCalls[0]
	thought, isOurs := s.issued[first.ID]
	switch s.dialect {
	case DeepSeek:
		var back string
		if _ = json.Unmarshal(said.Fields["reasoning_content"], &back); back == "" || isOurs && back != thought {
			return "The `reasoning_content` in the thinking mode must be passed back to the API."
		}
	case Gemini:
		signature := first.Extra.Google.Signature
		if signature == "" && current {
			return "Function call is missing a thought_signature in functionCall parts. This is required for tools to work correctly."
		}
		if signature != "" && signature != "skip_thought_signature_validator" && s.issued[signature] == "" {
			return "Corrupted thought signature."
		}
	case OpenRouter:
		var details []struct{ Text, Signature string }
		if _ = json.Unmarshal(said.Fields["reasoning_details"], &details); len(details) == 0 && isOurs && current {
			return "messages.1.content.0.type: Expected `thinking` or `redacted_thinking`, but found `tool_use`."
		}
		for _, detail := range details {
			if detail.Text == "" || s.issued[detail.Signature] != detail.Text {
				return "messages.1.content.0: Invalid `signature` in `thinking` block"
			}
		}
	}
	return ""
}
