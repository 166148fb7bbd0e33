package llm

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"multichat/engine/room"
)

// A thread is where a chat stands in a conversation that LibreChat keeps. It is
// the chat's continuation.
type thread struct {
	// Conversation comes from the patch. A server that needs none goes on from the Response alone.
	Conversation string          `json:"conversation,omitempty"`
	Response     string          `json:"response,omitempty"`
	Calls        []room.ToolCall `json:"calls,omitempty"`   // which the Response handed back
	Prompts      string          `json:"prompts,omitempty"` // a digest, where the server stores them too
	// StreamsTools is known once a server has handed tools back by itself. The patch does it only in one piece.
	StreamsTools bool `json:"streamsTools,omitempty"`
}

func threadOf(continuation string) (t thread) {
	if json.Unmarshal([]byte(continuation), &t) != nil {
		return thread{Conversation: continuation} // as earlier releases stored it
	}
	return t
}

func (t thread) String() string {
	text, _ := json.Marshal(t)
	return string(text)
}

func promptsDigest(request room.Request) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(request.System+"\x00"+request.Developer)))
}

// unsent is the messages that come after the thread's response. That is more than
// one round when a turn is taken up again from the thread that it began with.
func (t thread) unsent(messages []room.Message) []room.Message {
	prompt := 0
	for i, message := range slices.Backward(messages) {
		if len(t.Calls) > 0 && len(message.ToolCalls) > 0 && message.ToolCalls[0].Echo == t.Calls[0].Echo {
			// Its text is stored, and its calls must come back as they were, even with broken arguments.
			return append([]room.Message{{Role: room.RoleAssistant, ToolCalls: t.Calls}}, messages[i+1:]...)
		}
		if isPrompt(message) {
			prompt = max(prompt, i)
		}
	}
	if t.Conversation != "" || len(t.Calls) == 0 {
		return messages[prompt:]
	}
	// The last turn was ended before its calls were run, and a stock server waits for their results.
	closed := []room.Message{{Role: room.RoleAssistant, ToolCalls: t.Calls}}
	for _, call := range t.Calls {
		closed = append(closed, room.Message{Role: room.RoleTool, ToolCallID: call.ID, Content: "Not run."})
	}
	return append(closed, messages[prompt:]...)
}
