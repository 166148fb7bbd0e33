package mock

import (
	"crypto/rand"
	"encoding/json"
)

// responses is OpenAI's Responses API.
type responses struct {
	namespaces map[string]string // of the tools that are in one
}

func (d *responses) read(body []byte) (c conversation, err error) {
	var request struct {
		Tools []struct {
			Name  string
			Tools []struct{ Name string }
		}
		Input []struct {
			Type, Role string
			Content    parts
		}
	}
	err = json.Unmarshal(body, &request)
	d.namespaces = map[string]string{}
	for _, tool := range request.Tools {
		c.tools = append(c.tools, tool.Name)
		for _, inner := range tool.Tools {
			c.tools, d.namespaces[inner.Name] = append(c.tools, inner.Name), tool.Name
		}
	}
	for _, item := range request.Input {
		if item.Type == "function_call_output" {
			c.results++
		} else if item.Role == "user" {
			for _, part := range item.Content {
				c.user(part.Text)
			}
		}
	}
	return c, err
}

func (d *responses) write(s stream, r Reply) {
	item := object{"type": "message", "role": "assistant", "id": "msg_" + rand.Text(), "content": []object{{"type": "output_text", "text": r.Text}}}
	if r.Call != nil {
		item = object{"type": "function_call", "call_id": r.Call.ID, "name": r.Call.Name, "arguments": encode(r.Call.Arguments)}
		if namespace := d.namespaces[r.Call.Name]; namespace != "" {
			item["namespace"] = namespace
		}
	}
	id := "resp_" + rand.Text()
	s.event("response.created", object{"response": object{"id": id}})
	s.event("response.output_item.done", object{"output_index": 0, "item": item})
	s.event("response.completed", object{"response": object{"id": id, "usage": object{"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}}})
}
