package llm

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"multichat/engine/config"
	"multichat/engine/room"
)

// LibreChat's Remote Agents API, which follows Open Responses.

const (
	// nativeHeader switches the host patch on for one request.
	nativeHeader       = "X-MultiChat-Native"
	conversationHeader = "X-LibreChat-Conversation-Id"
	imagesHeader       = "X-MultiChat-Keeps-Images"

	// A call's echo is its response's ID, after handedBack if the server can read the call
	// again with no patch. One that ignores tools would make system messages of the results.
	handedBack = "stock "
)

type agentRequest struct {
	Model    string      `json:"model"`
	Input    input       `json:"input"`
	Stream   bool        `json:"stream"`
	Store    bool        `json:"store"`
	Previous string      `json:"previous_response_id,omitempty"` // with the patch, a conversation
	Tools    []agentTool `json:"tools,omitempty"`
	Metadata struct {    // for the patch
		DeveloperRole string `json:"developer_role,omitempty"`
		After         string `json:"after,omitempty"`
	} `json:"metadata,omitzero"`
}

type toolFunction struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
}

// LibreChat reads a tool's own fields, and the patch reads its Function.
type agentTool struct {
	Type string `json:"type"`
	toolFunction
	Function toolFunction `json:"function,omitzero"`
}

// LibreChat drops an item that has no type, and says nothing.
type messageItem struct {
	Type    string `json:"type"`
	Role    string `json:"role"`
	Content any    `json:"content"` // text, or []inputPart
}

type inputPart struct {
	Type  string `json:"type"`
	Text  string `json:"text,omitempty"`
	Image string `json:"image_url,omitempty"`
}

type callItem struct {
	Type      string `json:"type"`
	CallID    string `json:"call_id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

type resultItem struct {
	Type   string `json:"type"`
	CallID string `json:"call_id"`
	Output string `json:"output"`
}

func (a agent) stores(request room.Request) bool {
	return a.Kind == config.LibreChatNative && !request.Once
}

// request also returns the messages that it holds.
func (a agent) request(request room.Request, from thread) (agentRequest, []room.Message) {
	native := a.Kind == config.LibreChatNative
	body := agentRequest{Model: a.id, Stream: true, Store: a.stores(request)}
	for _, tool := range request.Tools {
		offer := agentTool{Type: "function", toolFunction: toolFunction(tool)}
		if native {
			offer.Function, body.Stream = offer.toolFunction, from.StreamsTools
		}
		body.Tools = append(body.Tools, offer)
	}
	if native && a.DeveloperRole {
		body.Metadata.DeveloperRole = "true"
	}
	messages := readable(request.Messages)
	if body.Previous = cmp.Or(from.Conversation, from.Response); body.Previous != "" {
		messages = from.unsent(request.Messages)
	}
	if from.Conversation != "" {
		body.Metadata.After = from.Response
	}
	if from.Prompts != promptsDigest(request) {
		body.Input.say("system", request.System, nil)
		body.Input.say("developer", request.Developer, nil)
	}
	body.Input.add(messages)
	return body, messages
}

// readable leaves out the tool rounds of earlier turns that this server had no part in.
func readable(messages []room.Message) (kept []room.Message) {
	dropping := false
	for i, message := range messages {
		if message.Role != room.RoleTool {
			dropping = len(message.ToolCalls) > 0 && !strings.HasPrefix(string(message.ToolCalls[0].Echo), handedBack) && slices.ContainsFunc(messages[i:], isPrompt)
		}
		if dropping {
			message.ToolCalls = nil
		}
		if !dropping || message.Role != room.RoleTool {
			kept = append(kept, message)
		}
	}
	return kept
}

func isPrompt(message room.Message) bool { return message.Role == room.RoleUser }

type input []any

func (in *input) add(messages []room.Message) {
	// Some models number their calls afresh in each round, and LibreChat refuses an ID that comes twice.
	taken, sentAs := map[string]bool{}, map[string]string{}
	for _, message := range messages {
		if message.Role == room.RoleTool {
			*in = append(*in, resultItem{"function_call_output", sentAs[message.ToolCallID], message.Content})
			continue
		}
		in.say(string(message.Role), message.Content, message.Images)
		for _, call := range message.ToolCalls {
			id := call.ID
			if taken[id] {
				id = fmt.Sprintf("%s_%d", id, len(*in))
			}
			taken[id], sentAs[call.ID] = true, id
			*in = append(*in, callItem{"function_call", id, call.Name, call.Arguments})
		}
	}
}

func (in *input) say(role, text string, images []room.Image) {
	var parts []inputPart
	if text != "" {
		parts = append(parts, inputPart{Type: "input_text", Text: text})
	}
	for _, image := range images {
		parts = append(parts, inputPart{Type: "input_image", Image: "data:" + image.Type + ";base64," + base64.StdEncoding.EncodeToString(image.Data)})
	}
	if len(images) > 0 {
		*in = append(*in, messageItem{"message", role, parts})
	} else if text != "" {
		*in = append(*in, messageItem{"message", role, text})
	}
}
