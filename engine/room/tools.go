package room

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"multichat/engine/fault"
)

// The names of the cross-chat tools.
const (
	ToolList    = "list_chats"
	ToolInspect = "inspect_chat"
	ToolSend    = "send_to_chat"
)

// Tools describes the cross-chat tools.
func Tools() []Tool {
	return []Tool{
		{ToolList, "List the chats of this room, with their IDs, names, models and states.", json.RawMessage(`{"type":"object","properties":{}}`)},
		{ToolInspect, "Read the latest messages of a chat in this room.", json.RawMessage(`{"type":"object","properties":{` +
			`"target":{"type":"string","description":"The chat's ID or exact name."},` +
			`"query":{"type":"string","description":"Return only messages that contain this text."},` +
			`"limit":{"type":"integer","minimum":1,"maximum":20,"description":"How many messages to return. The default is 8."}},"required":["target"]}`)},
		{ToolSend, "Queue a prompt for one or two other chats in this room. Their answers go into their own histories, and are not returned.",
			json.RawMessage(`{"type":"object","properties":{` +
				`"targets":{"type":"array","items":{"type":"string"},"minItems":1,"maxItems":2,"description":"The chats' IDs or exact names."},` +
				`"prompt":{"type":"string","description":"The text to send."}},"required":["targets","prompt"]}`)},
	}
}

const codeToolArguments fault.Code = "TOOL_ARGUMENTS_INVALID"

// Call runs one of Tools with its arguments as JSON. The result is for encoding as JSON.
func (c Caller) Call(ctx context.Context, tool, arguments string) (any, error) {
	var args struct {
		Target  string   `json:"target"`
		Query   string   `json:"query"`
		Limit   *int     `json:"limit"`
		Targets []string `json:"targets"`
		Prompt  string   `json:"prompt"`
	}
	if err := json.Unmarshal([]byte(cmp.Or(strings.TrimSpace(arguments), "{}")), &args); err != nil {
		return nil, fault.Invalid(codeToolArguments, "the arguments %s do not fit the tool: %w", clip(arguments, 200), err).
			Next("Pass a JSON object as the tool's schema describes it.")
	}
	switch tool {
	case ToolList:
		return c.ListChats(ctx)
	case ToolInspect:
		limit := defaultInspected
		assign(&limit, args.Limit)
		return c.InspectChat(ctx, args.Target, args.Query, limit)
	case ToolSend:
		return c.SendToChat(ctx, args.Targets, args.Prompt)
	}
	return nil, fault.Invalid("TOOL_UNKNOWN", "there is no tool %q", clip(tool, MaxName)).Next("The tools are %s, %s and %s.", ToolList, ToolInspect, ToolSend)
}

// use runs a tool for the turn's model, which is told of a failure and may mend it.
func (t *turn) use(ctx context.Context, call ToolCall) string {
	if !t.chat.Tools { // so it has only the shell
		return asText(failureOf(fault.Invalid("TOOL_UNKNOWN", "there is no tool %q", clip(call.Name, MaxName)).Next("The only tool is %s.", ToolShell)))
	}
	caller := Caller{store: t.store, room: t.room, chat: t.chat.ID, turn: t}
	result, err := caller.Call(ctx, call.Name, call.Arguments)
	if err != nil {
		result = failureOf(err)
	}
	return asText(result)
}

func asText(result any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(result)
	return strings.TrimSpace(text.String())
}
