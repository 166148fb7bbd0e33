package llm

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/openai/openai-go/v3/packages/ssestream"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/room"
)

// Any stream gives a fault with a code, or a reply that is what was streamed.
func FuzzChatStream(f *testing.F) {
	f.Add(`{"choices":[{"delta":{"content":"a","reasoning":"b"}}]}` + "\n" + `{"choices":[{"finish_reason":"stop"}],"usage":{"prompt_tokens":1}}` + "\n[DONE]")
	f.Add(`{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"x","function":{"name":"f","arguments":"{"}},{"index":0,"function":{"arguments":"}"}}]},"finish_reason":"length"}]}`)
	f.Add(`{"error":{"message":"context size exceeded","code":400}}` + "\n" + `{"error":"busy"}`)
	f.Add(`{"choices":[{"delta":{"content":[{"type":"thinking","thinking":[{"type":"text","text":"a"}]},{"text":"<think>b"}]}}],"usage":{"cost":1e999}}`)
	f.Add(`{"choices":[{"delta":{"reasoning_details":[{"index":0,"text":"a"},{"index":0,"signature":"s"},[1]],"x":{"y":"z"}}}]}` + "\n" + `{"choices":[{"delta":{"x":[null]}}]}`)
	f.Fuzz(func(t *testing.T, frames string) {
		var content, thinking strings.Builder
		a := answer{stream: func(d room.Delta) { content.WriteString(d.Content); thinking.WriteString(d.Thinking) }}
		body := "data: " + strings.ReplaceAll(frames, "\n", "\n\ndata: ") + "\n\n"
		err := new(chatModel).read(t.Context(), &a, ssestream.NewDecoder(&http.Response{Body: io.NopCloser(strings.NewReader(body))}))
		if err != nil && (fault.From(err).Code == "FAILED" || fault.From(err).Hint == "") {
			t.Fatalf("%v has no code or no hint", err)
		}
		reply := a.reply()
		if reply.Content != content.String() || reply.Thinking != thinking.String() {
			t.Fatalf("it streamed %q and %q, and gives %+v", &content, &thinking, reply)
		}
		if _, err := json.Marshal(new(chatModel).request(room.Request{Messages: replayed(t, reply, 0)})); err != nil {
			t.Fatalf("it cannot be sent back: %v", err)
		}
		if a.finish == room.FinishLength && reply.Finish != a.finish {
			t.Fatalf("it was cut short, and finishes with %q", reply.Finish)
		}
	})
}

// Any refusal gives a fault with a code and a hint, and none of the secrets.
func FuzzComplaint(f *testing.F) {
	for _, c := range complaints {
		f.Add(c.status, c.body)
	}
	f.Add(400, `{"error":{"metadata":{"raw":"{\"message\":\"sk-\\u0073ecret and team-token\"}"}}}`)
	f.Fuzz(func(t *testing.T, status int, body string) {
		s := server{config.Backend{Headers: config.Headers{"X-Team": "Bearer team-token"}}, "sk-secret"}
		err := s.refusal(&http.Response{StatusCode: status, Body: io.NopCloser(strings.NewReader(body))})
		if fault.From(err).Code == "FAILED" || fault.From(err).Hint == "" || mentions(err.Error(), "sk-secret", "team-token") {
			t.Fatalf("it gives %+v", fault.From(err))
		}
	})
}

// However an answer is split, its thinking and its text are the same.
func FuzzThinkingTags(f *testing.F) {
	f.Add(" <think>\na</thi</think>\n\nb", uint8(3))
	f.Add("<thought><</thought>", uint8(0))
	f.Fuzz(func(t *testing.T, text string, step uint8) {
		whole, split := answer{stream: func(room.Delta) {}}, answer{stream: func(room.Delta) {}}
		whole.add(piece{Content: text})
		for fragment := range slices.Chunk([]byte(text), int(step)+1) {
			split.add(piece{Content: string(fragment)})
		}
		if a, b := whole.reply(), split.reply(); a.Content != b.Content || a.Thinking != b.Thinking || !strings.HasSuffix(text, a.Content) {
			t.Fatalf("whole it gives %+v, and split %+v", a, b)
		}
	})
}
