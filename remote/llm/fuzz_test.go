package llm

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/openai/openai-go/v3/packages/ssestream"

	"multichat/engine/fault"
	"multichat/engine/room"
)

// Any stream gives a fault with a code, or a reply that is what was streamed.
func FuzzChatStream(f *testing.F) {
	f.Add(`{"choices":[{"delta":{"content":"a","reasoning":"b"}}]}` + "\n" + `{"choices":[{"finish_reason":"stop"}],"usage":{"prompt_tokens":1}}` + "\n[DONE]")
	f.Add(`{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"x","function":{"name":"f","arguments":"{"}},{"index":0,"function":{"arguments":"}"}}]},"finish_reason":"length"}]}`)
	f.Add(`{"error":{"message":"context size exceeded","code":400}}` + "\n" + `{"error":"busy"}`)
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
		if a.finish == room.FinishLength && reply.Finish != a.finish {
			t.Fatalf("it was cut short, and finishes with %q", reply.Finish)
		}
	})
}
