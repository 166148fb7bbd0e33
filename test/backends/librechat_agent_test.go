package backends

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// How the stand-in for LibreChat reads a request, and what its agent does.

type agentRequest struct {
	Model       string
	Input       []agentItem
	Stream      bool
	Store       bool
	Previous    *string `json:"previous_response_id"`
	Temperature float64
	Metadata    struct{ After string }
	Tools       []struct {
		Name     string
		Function struct{ Name string }
	}
}

type agentItem struct {
	Type, Role, Output string
	Content            json.RawMessage
	CallID             string `json:"call_id"`
}

func (i agentItem) text() (text string) {
	var parts []struct {
		Type, Text string
		Image      string `json:"image_url"`
	}
	if json.Unmarshal(i.Content, &parts) != nil {
		_ = json.Unmarshal(i.Content, &text)
	}
	for _, part := range parts {
		if kind, _, isData := strings.Cut(part.Image, ";base64,"); part.Type == "input_image" && isData {
			text += "<" + kind + ">"
		} else if part.Type == "input_text" {
			text += strings.Fields(part.Text)[0]
		}
	}
	return text
}

// fault is why a release that hands tools back would refuse the request.
func (r agentRequest) fault() string {
	for _, tool := range r.Tools {
		if tool.Name == "" {
			return "each function tool requires a name"
		}
	}
	calls, outputs := map[string]int{}, map[string]int{}
	for _, item := range r.Input {
		switch item.Type {
		case "function_call":
			calls[item.CallID]++
		case "function_call_output":
			outputs[item.CallID]++
		}
	}
	for _, item := range r.Input {
		if item.CallID != "" && (calls[item.CallID] != 1 || outputs[item.CallID] != 1) {
			return "duplicate or unpaired call_id: " + item.CallID
		}
	}
	return ""
}

// read splits the input into what is used once, and what joins the history.
func (r release) read(input []agentItem, native bool) (prompts, history []string) {
	for _, item := range input {
		if item.Role == "developer" && !native {
			item.Role = "system"
		}
		switch {
		case item.Type == "function_call_output" && (native || r.handsBack):
			history = append(history, "result")
		case item.Type == "function_call_output":
			history = append(history, "system:"+item.Output)
		case item.Type != "message":
		case item.Role == "assistant":
			history = append(history, "answer")
		case item.Role == "user" || r.continues:
			history = append(history, item.Role+":"+item.text())
		default:
			prompts = append(prompts, item.Role+":"+item.text())
		}
	}
	return prompts, history
}

func (r release) tools(request agentRequest, native bool) (shown []string, echoed []object) {
	for _, tool := range request.Tools {
		if r.handsBack {
			shown, echoed = append(shown, tool.Name), append(echoed, object{"type": "function", "name": tool.Name})
		} else if native {
			shown = append(shown, tool.Function.Name)
		}
	}
	return shown, echoed
}

type agentTurn struct {
	prompt, text string
	call         object
}

// act calls a tool N times for the prompt "lookN", always under one ID. Then it
// answers with all that it was shown, so a test can read what a model is told.
func act(shown, tools []string) (turn agentTurn) {
	results := 0
	for _, entry := range shown {
		if prompt, isPrompt := strings.CutPrefix(entry, "user:"); isPrompt {
			turn.prompt, results = prompt, 0
		} else if entry == "result" {
			results++
		}
	}
	wanted, _ := strconv.Atoi(strings.TrimPrefix(turn.prompt, "look"))
	switch {
	case results < wanted && slices.Contains(tools, "shell"):
		turn.call = object{"name": "shell", "arguments": `{"command":"git tag round` + strconv.Itoa(results) + `"}`}
	case results < wanted && slices.Contains(tools, "list_chats"):
		turn.call = object{"name": "list_chats", "arguments": "{}"}
	default:
		turn.text = strings.Join(shown, " ")
	}
	return turn
}

func (t agentTurn) output(handsBack bool) []object {
	output := []object{{"type": "function_call", "call_id": "own", "name": "web_search", "arguments": "{}"}}
	if t.call == nil {
		return append(output, object{"type": "message", "content": []object{{"type": "output_text", "text": t.text}}})
	}
	call := func(id string) object {
		return object{"type": "function_call", "call_id": id, "name": t.call["name"], "arguments": t.call["arguments"]}
	}
	if handsBack { // the first try came together with the agent's own tool
		output = append(output, call("mixed"), object{"type": "function_call_output", "call_id": "mixed", "output": "Call it again."})
	}
	return append(output, call("lent"))
}

func (t agentTurn) events(response object) []object {
	delta := object{"type": "response.output_text.delta", "delta": t.text}
	switch t.prompt {
	case "break": // a model's error in mid-stream shows only as an early end
		return []object{delta}
	case "error":
		return []object{delta, {"type": "error", "error": object{"type": "server_error", "message": "Response execution is unavailable."}}}
	case "failed", "incomplete": // the protocol has these, though no release sends them yet
		return []object{delta, {"type": "response." + t.prompt, "response": response}}
	}
	return []object{delta, {"type": "response.completed", "response": response}}
}
