// Package mock is a model that real terminal agents can talk to with no account.
// It speaks Anthropic's Messages, OpenAI's Responses and Chat Completions, and the
// Gemini API. Words in the latest prompt say what it does:
//
//	slow:N     stay silent for N seconds before each reply of the turn
//	hold:WORD  stay silent until [Model.Release] is given that word
//	run:WORD   call the agent's shell tool with "touch WORD"
//	twice:A,B  two such calls, one after the other
//	sub:N      start a subagent whose own answer takes N seconds
//	fail:400   reply with that HTTP error
//
// For a prompt whose words are not the test's, [Model.Teach] gives a command.
// Every turn that does not fail ends with [Answer].
package mock

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// Model is the server. Its zero value is ready to serve.
type Model struct {
	// Log, if set, is told of each request as it arrives.
	Log func(path string, body []byte, e Exchange)

	mu        sync.Mutex
	exchanges []Exchange
	gates     map[string]chan struct{}
	lesson    lesson
}

// Exchange is one request of an agent's conversation, and what became of it.
type Exchange struct {
	Prompts []string  // what the user has said so far, oldest first
	Key     string    // what the agent signed in with
	Reply   Reply     // decided on arrival
	Began   time.Time // when the request arrived
	Ended   time.Time // when the reply was sent; zero until then, and if the agent hung up
}

// Prompt is the latest prompt.
func (e Exchange) Prompt() string {
	if len(e.Prompts) == 0 {
		return ""
	}
	return e.Prompts[len(e.Prompts)-1]
}

// Exchanges lists the requests so far, without those for titles, routing and the like.
func (m *Model) Exchanges() []Exchange {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.exchanges)
}

// A lesson is the shell command for a prompt that has the words.
type lesson struct{ words, command string }

// Teach makes it run the command for each prompt that has the words, until it is taught another.
func (m *Model) Teach(words, command string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.lesson = lesson{words, command}
}

// Release lets the replies go that wait for word, now and later.
func (m *Model) Release(word string) { close(m.gate(word)) }

func (m *Model) gate(word string) chan struct{} {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.gates == nil {
		m.gates = map[string]chan struct{}{"": make(chan struct{})}
		close(m.gates[""])
	}
	if m.gates[word] == nil {
		m.gates[word] = make(chan struct{})
	}
	return m.gates[word]
}

// A dialect is one vendor's way to put a request and a reply.
type dialect interface {
	read(body []byte) (conversation, error)
	write(s stream, r Reply)
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "/count_tokens"), strings.HasSuffix(path, ":countTokens"):
		stream{w}.whole(object{"input_tokens": 10, "totalTokens": 10})
	case strings.HasSuffix(path, "/messages"):
		m.answer(w, r, &messages{})
	case strings.HasSuffix(path, "/responses"):
		m.answer(w, r, &responses{})
	case strings.HasSuffix(path, "/chat/completions"):
		m.answer(w, r, &completions{})
	case strings.HasSuffix(path, ":streamGenerateContent"), strings.HasSuffix(path, ":generateContent"):
		m.answer(w, r, &gemini{streamed: strings.Contains(path, ":stream")})
	default:
		http.NotFound(w, r)
	}
}

func (m *Model) answer(w http.ResponseWriter, r *http.Request, d dialect) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	c, err := d.read(body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	m.mu.Lock()
	c.lesson = m.lesson
	m.mu.Unlock()
	e := Exchange{Prompts: c.prompts, Key: key(r.Header), Reply: c.reply(), Began: time.Now()}
	ended := func() {}
	if !e.Reply.Aside {
		ended = m.record(e)
	}
	if m.Log != nil {
		m.Log(r.URL.Path, body, e)
	}
	select {
	case <-m.gate(e.Reply.Hold):
	case <-r.Context().Done():
		return
	}
	select {
	case <-time.After(e.Reply.Delay):
	case <-r.Context().Done():
		return
	}
	ended()
	if status := e.Reply.Status; status != 0 {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		stream{w}.whole(object{"type": "error", "error": object{"type": "invalid_request_error", "code": status, "message": Refusal}})
		return
	}
	d.write(stream{w}, e.Reply)
}

func (m *Model) record(e Exchange) (ended func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	i := len(m.exchanges)
	m.exchanges = append(m.exchanges, e)
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.exchanges[i].Ended = time.Now()
	}
}

func key(h http.Header) string {
	if bearer, ok := strings.CutPrefix(h.Get("Authorization"), "Bearer "); ok {
		return bearer
	}
	return h.Get("X-Api-Key") + h.Get("X-Goog-Api-Key")
}

type object = map[string]any

func encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

// A stream writes a reply, as one JSON value or as server-sent events.
type stream struct{ w http.ResponseWriter }

func (s stream) whole(value object) {
	s.w.Header().Set("Content-Type", "application/json")
	fmt.Fprint(s.w, encode(value))
}

func (s stream) data(text string) {
	s.w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(s.w, "data: %s\n\n", text)
}

func (s stream) event(name string, value object) {
	s.w.Header().Set("Content-Type", "text/event-stream")
	value["type"] = name
	fmt.Fprintf(s.w, "event: %s\ndata: %s\n\n", name, encode(value))
}

// parts is a message's content, which may be given as one string.
type parts []struct{ Type, Text string }

func (p *parts) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*p = parts{{Type: "text", Text: text}}
		return nil
	}
	return json.Unmarshal(data, (*[]struct{ Type, Text string })(p))
}
