package mock

import (
	"crypto/rand"
	"encoding/json"
)

// completions is OpenAI's Chat Completions API.
type completions struct {
	Model    string
	Stream   bool
	Tools    []struct{ Function struct{ Name string } }
	Messages []struct {
		Role    string
		Content parts
	}
}

func (d *completions) read(body []byte) (c conversation, err error) {
	err = json.Unmarshal(body, d)
	for _, tool := range d.Tools {
		c.tools = append(c.tools, tool.Function.Name)
	}
	for _, message := range d.Messages {
		switch message.Role {
		case "tool":
			c.results++
		case "user":
			for _, part := range message.Content {
				c.user(part.Text)
			}
		}
	}
	return c, err
}

func (d *completions) write(s stream, r Reply) {
	message, finish := object{"role": "assistant", "content": r.Text}, "stop"
	if r.Call != nil {
		function := object{"name": r.Call.Name, "arguments": encode(r.Call.Arguments)}
		message["tool_calls"], finish = []object{{"index": 0, "id": r.Call.ID, "type": "function", "function": function}}, "tool_calls"
	}
	reply := object{"id": "chatcmpl-" + rand.Text(), "created": 1, "model": d.Model}
	usage := object{"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
	if !d.Stream {
		reply["object"], reply["usage"] = "chat.completion", usage
		reply["choices"] = []object{{"index": 0, "message": message, "finish_reason": finish}}
		s.whole(reply)
		return
	}
	reply["object"], reply["choices"] = "chat.completion.chunk", []object{{"index": 0, "delta": message}}
	s.data(encode(reply))
	reply["usage"], reply["choices"] = usage, []object{{"index": 0, "delta": object{}, "finish_reason": finish}}
	s.data(encode(reply))
	s.data("[DONE]")
}
