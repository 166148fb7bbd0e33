package llm

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"strings"

	"multichat/engine/config"
	"multichat/engine/room"
)

// The Chat Completions API. Only the SDK's stream decoder is used: its own
// types register themselves at start-up, which every command would pay for.
// A request is made of objects, since parameters and echoes add fields to it.

type wireTool struct {
	Type     string       `json:"type"`
	Function wireFunction `json:"function"`
}

type wireFunction struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
}

func wireTools(tools []room.Tool) []wireTool {
	var wire []wireTool
	for _, tool := range tools {
		wire = append(wire, wireTool{"function", wireFunction(tool)})
	}
	return wire
}

func (m *chatModel) request(request room.Request) object {
	usual := config.Params{"stream_options": object{"include_usage": true}}
	body := request.Params.Over(m.Params.Over(usual))
	body["model"], body["stream"], body["messages"] = m.model, true, m.messages(request)
	if delete(body, "tools"); len(request.Tools) > 0 {
		body["tools"] = wireTools(request.Tools)
	} else { // which servers refuse without tools, and a backend's parameters are for all its chats
		delete(body, "tool_choice")
		delete(body, "parallel_tool_calls")
	}
	m.habits.apply(body)
	return body
}

func (m *chatModel) messages(request room.Request) (messages []object) {
	system, developer := request.System, request.Developer
	if !m.DeveloperRole && developer != "" {
		system, developer = strings.TrimPrefix(system+"\n\n"+developer, "\n\n"), ""
	}
	for _, prompt := range []object{{"role": "system", "content": system}, {"role": "developer", "content": developer}} {
		if prompt["content"] != "" {
			messages = append(messages, prompt)
		}
	}
	ids := callIDs{}
	for _, message := range request.Messages {
		switch {
		case message.Role == room.RoleTool:
			messages = append(messages, object{"role": "tool", "content": message.Content, "tool_call_id": ids[message.ToolCallID]})
		case message.Role == room.RoleUser:
			messages = append(messages, object{"role": "user", "content": promptContent(message)})
		case strings.TrimSpace(message.Content) != "" || len(message.ToolCalls) > 0: // strict servers refuse an empty one
			messages = append(messages, m.replay(message, ids))
		}
	}
	return messages
}

func textPart(text string) object { return object{"type": "text", "text": text} }

func promptContent(message room.Message) any {
	if len(message.Images) == 0 {
		return message.Content
	}
	var parts []any
	if message.Content != "" {
		parts = append(parts, textPart(message.Content))
	}
	for _, image := range message.Images {
		parts = append(parts, object{"type": "image_url", "image_url": object{"url": "data:" + image.Type + ";base64," + base64.StdEncoding.EncodeToString(image.Data)}})
	}
	return parts
}

// replay is an answer as the server gave it. An echo's content is the thinking that came before the text.
func (m *chatModel) replay(message room.Message, ids callIDs) object {
	wire := m.habits.echoed(message.Echo)
	wire["role"] = "assistant"
	if parts, inParts := wire["content"].([]any); inParts && message.Content != "" {
		wire["content"] = append(parts, textPart(message.Content))
	} else if !inParts {
		text := textOf(wire["content"]) + message.Content
		if wire["content"] = text; strings.TrimSpace(text) == "" {
			wire["content"] = nil
		}
	}
	var calls []object
	for _, call := range message.ToolCalls {
		next, arguments := m.habits.echoed(call.Echo), call.Arguments
		if !json.Valid([]byte(arguments)) || !strings.HasPrefix(strings.TrimSpace(arguments), "{") {
			arguments = "{}" // local servers parse them again, and would refuse the chat from here on
		}
		next["id"], next["type"], next["function"] = ids.call(call.ID, next["id"] == call.ID), "function", object{"name": call.Name, "arguments": arguments}
		calls = append(calls, next)
	}
	if calls != nil {
		wire["tool_calls"] = calls
	}
	return wire
}

// callIDs is the ID on the wire of each call so far.
type callIDs map[string]string

// call keeps an ID that this model gave. Any other becomes nine letters and
// digits, which is all that Mistral takes, and which every service takes.
func (ids callIDs) call(id string, own bool) string {
	if ids[id] = id; !own || id == "" {
		sum := sha256.Sum256([]byte(id))
		ids[id] = hex.EncodeToString(sum[:])[:9]
	}
	return ids[id]
}
