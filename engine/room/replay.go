package room

import (
	"encoding/json"
	"slices"
	"strings"
)

// replay is a history as the model is sent it. A turn that was stopped or had no
// answer is left out, unless what its tools did must not be forgotten.
func (t *turn) replay(history []Message) (kept []Message) {
	for len(history) > 0 {
		end := 1 + slices.IndexFunc(history[1:], func(m Message) bool { return m.Role == RoleUser })
		if end == 0 {
			end = len(history)
		}
		turn := t.sendable(history[:end])
		history = history[end:]
		last := &turn[len(turn)-1]
		switch stopped, acted := last.Finish == FinishStopped, len(turn) > 2; {
		case !stopped && strings.TrimSpace(last.Content) != "":
		case !acted || stopped && t.project == nil:
			continue
		case stopped: // strict servers want an answer between a tool's result and a prompt
			*last = Message{Role: RoleAssistant, Content: "(The user stopped this turn.)"}
		default:
			*last = Message{Role: RoleAssistant, Content: "(This turn ended without an answer.)"}
		}
		kept = append(kept, turn...)
	}
	return kept
}

// sendable copies messages, without what a server would refuse: broken JSON, and another model's echoes.
func (t *turn) sendable(messages []Message) []Message {
	messages = slices.Clone(messages)
	for i := range messages {
		m := &messages[i]
		if m.Notice != "" {
			m.Content = asNotice(m.Notice) + "\n\n" + m.Content
		}
		own := m.Model == t.chat.Model
		if m.ToolCalls = slices.Clone(m.ToolCalls); !own {
			m.Echo = ""
		}
		for j := range m.ToolCalls {
			call := &m.ToolCalls[j]
			if !json.Valid([]byte(call.Arguments)) {
				call.Arguments = "{}"
			}
			if !own {
				call.Echo = ""
			}
		}
	}
	return messages
}
