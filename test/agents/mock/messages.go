package mock

import (
	"crypto/rand"
	"encoding/json"
)

// messages is Anthropic's Messages API.
type messages struct {
	Model    string
	Stream   bool
	Tools    []struct{ Name string }
	Messages []struct {
		Role    string
		Content parts
	}
}

func (m *messages) read(body []byte) (c conversation, err error) {
	err = json.Unmarshal(body, m)
	for _, tool := range m.Tools {
		c.tools = append(c.tools, tool.Name)
	}
	for _, message := range m.Messages {
		for _, part := range message.Content {
			if part.Type == "tool_result" {
				c.results++
			} else if message.Role == "user" {
				c.user(part.Text)
			}
		}
	}
	return c, err
}

func (m *messages) write(s stream, r Reply) {
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": r.Text}, "end_turn"
	if r.Call != nil {
		block = object{"type": "tool_use", "id": r.Call.ID, "name": r.Call.Name, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": encode(r.Call.Arguments)}, "tool_use"
	}
	usage := object{"input_tokens": 10, "output_tokens": 5}
	message := object{"id": "msg_" + rand.Text(), "type": "message", "role": "assistant", "model": m.Model, "content": []object{}, "usage": usage}
	if !m.Stream {
		message["content"], message["stop_reason"] = []object{{"type": "text", "text": r.Text}}, "end_turn"
		s.whole(message)
		return
	}
	s.event("message_start", object{"message": message})
	s.event("content_block_start", object{"index": 0, "content_block": block})
	s.event("content_block_delta", object{"index": 0, "delta": delta})
	s.event("content_block_stop", object{"index": 0})
	s.event("message_delta", object{"delta": object{"stop_reason": stop}, "usage": usage})
	s.event("message_stop", object{})
}
