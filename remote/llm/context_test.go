package llm

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"multichat/engine/config"
	"multichat/engine/room"
	"multichat/test/rig"
)

func TestAnAnswerIsMarkedAsCutOnlyWhereTheCountShowsIt(t *testing.T) {
	prose := strings.Repeat("Some words, ", 17_000)
	for _, c := range []struct {
		name, history, text, usage string
		cut                        bool
	}{
		{"prose", "", prose, `"prompt_tokens":4096`, true},
		{"one long word", "", strings.Repeat("x", 200_000), `"prompt_tokens":4096`, true},
		{"an odd size", "", prose, `"prompt_tokens":6000`, true},
		{"a long history", prose, "and?", `"prompt_tokens":8191`, true},
		{"all read", "", prose, `"prompt_tokens":51000`, false},
		{"counted by words", "", prose, `"prompt_tokens":34000`, false},
		{"made up", "", prose, `"prompt_tokens":11`, false},
		{"not counted", "", prose, ``, false},
		{"cached", "", prose, `"prompt_tokens":2048,"cache_read_input_tokens":49000`, false},
		{"cached, and not said", prose, strings.Repeat("word ", 1500), `"prompt_tokens":1510`, false},
		{"Chinese", "", strings.Repeat("我们今天讨论这个问题", 1000), `"prompt_tokens":4096`, false},
		{"blanks and rules", "", strings.Repeat(strings.Repeat(" ", 100)+strings.Repeat("-", 80)+"\n", 1000), `"prompt_tokens":2048`, false},
	} {
		server := rig.NewModelServer(t, func(turn *rig.Turn) {
			turn.Frame(`{"choices":[{"delta":{"content":"sure"},"finish_reason":"stop"}],"usage":{` + c.usage + `}}`)
		})
		reply, _, err := ask(t, config.Backend{URL: server.URL}, room.Request{Messages: []room.Message{prompt(c.history), prompt(c.text)}})
		rig.Must(t, err)
		rig.Equal(t, c.name, reply.Cut != "", c.cut)
	}
}

func TestWhatOllamaWouldDropIsRefusedBeforehand(t *testing.T) {
	var loaded atomic.Bool
	var parameters atomic.Value
	models := rig.NewModelServer(t, func(turn *rig.Turn) { turn.Say("sure") })
	ollama := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/api/ps" && loaded.Load():
			fmt.Fprint(w, `{"models":[{"name":"other:latest","context_length":99999},{"name":"tiny:latest","context_length":4096}]}`)
		case r.URL.Path == "/api/ps":
			fmt.Fprint(w, `{"models":[]}`)
		case r.URL.Path == "/api/show":
			fmt.Fprintf(w, `{"parameters":%q,"capabilities":["completion"]}`, parameters.Load())
		case r.URL.Path == "/api/generate":
			loaded.Store(true)
			fmt.Fprint(w, `{"done_reason":"load"}`)
		default:
			models.Config.Handler.ServeHTTP(w, r)
		}
	}))
	defer ollama.Close()
	long := room.Request{Messages: []room.Message{prompt(strings.Repeat("word ", 6000))}}
	parameters.Store("")
	_, _, err := ask(t, config.Backend{URL: ollama.URL}, long)
	rig.Equal(t, "the refusal", err.Error(), "the conversation has at least 5400 tokens, and b/tiny reads only 4096")
	_, _, err = ask(t, config.Backend{URL: models.URL, ContextTokens: 5000}, long)
	rig.Equal(t, "by the setting", codeOf(err), room.CodeContextFull)
	_, _, err = ask(t, config.Backend{URL: ollama.URL}, room.Request{Messages: []room.Message{{Role: room.RoleUser, Images: []room.Image{{}}}}})
	rig.Equal(t, "an image", codeOf(err), "IMAGES_REFUSED")
	rig.Equal(t, "requests", len(models.Turns()), 0)

	parameters.Store("top_k 20\nnum_ctx 8192")
	reply, _, err := ask(t, config.Backend{URL: ollama.URL}, long)
	rig.Must(t, err)
	rig.Contains(t, reply.Cut, "read only 11 tokens", "OLLAMA_CONTEXT_LENGTH")
	reply, _, err = ask(t, config.Backend{URL: models.URL, ContextTokens: 8192}, long)
	rig.Must(t, err)
	rig.Equal(t, "another server's small count", reply.Cut, "")
}
