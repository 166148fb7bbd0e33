package rig

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
)

// Frame sends one event as it is.
func (t *Turn) Frame(data string) {
	fmt.Fprintf(t.Writer, "data: %s\n\n", data)
	_ = http.NewResponseController(t.Writer).Flush()
}

func (t *Turn) delta(format string, args ...any) {
	t.Frame(`{"choices":[{"delta":{` + fmt.Sprintf(format, args...) + `}}]}`)
}

// Stream sends a piece of the answer.
func (t *Turn) Stream(text string) { t.delta(`"content":%s`, asJSON(text)) }

// Think sends a piece of thinking, unless the service keeps that to itself.
func (t *Turn) Think(text string) {
	t.thought += text
	switch t.server.dialect {
	case OpenAI, Anthropic, Gemini:
	case Ollama:
		t.delta(`"role":"assistant","content":"","reasoning":%s`, asJSON(text))
	case OpenRouter:
		t.delta(`"content":"","reasoning":%s,"reasoning_details":[{"type":"reasoning.text","text":%[1]s,"format":"anthropic-claude-v1","index":0}]`, asJSON(text))
	case Mistral:
		t.delta(`"content":[{"type":"thinking","thinking":[{"type":"text","text":%s}]}]`, asJSON(text))
	default:
		t.delta(`"reasoning_content":%s`, asJSON(text))
	}
}

// Finish ends the answer, with a usage of 11 tokens in and 7 out. On OpenRouter that costs $0.00025.
func (t *Turn) Finish(reason string) {
	cost := ""
	if t.server.dialect == OpenRouter {
		cost = `,"cost":0.00025`
	}
	t.Frame(`{"choices":[{"delta":{},"finish_reason":` + asJSON(reason) + `}]}`)
	t.Frame(`{"choices":[],"usage":{"prompt_tokens":11,"completion_tokens":7` + cost + `}}`)
	t.Frame("[DONE]")
}

// Say is a whole answer.
func (t *Turn) Say(text string) {
	t.Stream(text)
	t.Finish("stop")
}

// Call is an answer that calls tools, given as name, arguments, name, arguments.
// A service that wants its thinking back thinks first, if the script has not.
func (t *Turn) Call(pairs ...string) {
	dialect, finish := t.server.dialect, "tool_calls"
	if t.thought == "" && (dialect == DeepSeek || dialect == OpenRouter || dialect == Mistral) {
		t.Think("I need ")
		t.Think(pairs[0] + ".")
	}
	if dialect == OpenRouter {
		t.delta(`"reasoning":null,"reasoning_details":[{"type":"reasoning.text","signature":%q,"format":"anthropic-claude-v1","index":0}]`, t.issue(rand.Text()))
	}
	for i := range len(pairs) / 2 {
		name, arguments := asJSON(pairs[2*i]), asJSON(pairs[2*i+1])
		whole := `"function":{"name":` + name + `,"arguments":` + arguments + `}`
		switch dialect {
		case Gemini:
			if finish = "stop"; i == 0 {
				whole += fmt.Sprintf(`,"extra_content":{"google":{"thought_signature":%q}}`, t.issue(rand.Text()))
			}
			t.delta(`"role":"assistant","tool_calls":[{"id":"","type":"function",%s}]`, whole)
		case Mistral:
			t.delta(`"content":"","tool_calls":[{"id":%q,%s,"index":%d}]`, rand.Text()[:9], whole, i)
		case Ollama:
			t.delta(`"tool_calls":[{"id":"call_%s","index":0,"type":"function",%s}]`, rand.Text()[:8], whole)
		default:
			id := fmt.Sprintf("call_%d_%d", len(t.Messages), i)
			if dialect != "" {
				id = t.issue("call_" + rand.Text())
			}
			t.delta(`"tool_calls":[{"index":%d,"id":%q,"function":{"name":%s}}]`, i, id, name)
			t.delta(`"tool_calls":[{"index":%d,"function":{"arguments":%s}}]`, i, arguments)
		}
	}
	t.Finish(finish)
}

// issue remembers the thinking that must come back with an ID or a signature.
func (t *Turn) issue(token string) string {
	t.server.mu.Lock()
	defer t.server.mu.Unlock()
	t.server.issued[token] = cmp.Or(t.thought, "unseen")
	return token
}

// Fail answers with an HTTP error.
func (t *Turn) Fail(status int, body string) {
	t.Writer.Header().Set("Content-Type", "application/json")
	t.Writer.WriteHeader(status)
	fmt.Fprint(t.Writer, body)
}

// Stall waits for release to be closed, and is false if the client went away first.
func (t *Turn) Stall(release <-chan struct{}) bool {
	_ = http.NewResponseController(t.Writer).Flush()
	select {
	case <-release:
		return true
	case <-t.Request.Context().Done():
		return false
	}
}

func asJSON(text string) string {
	data, _ := json.Marshal(text)
	return string(data)
}
