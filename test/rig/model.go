package rig

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// ModelServer is a stand-in for an OpenAI-compatible server, for the behaviour
// that a real one cannot be made to show: tool calls, stalls and broken streams.
// It lists the models alpha and beta, and answers for any name.
type ModelServer struct {
	*httptest.Server
	dialect  Dialect
	mu       sync.Mutex
	turns    []*Turn
	refusals []string
	issued   map[string]string // the thinking behind each call's ID or signature
}

// Turn is one request for a completion, and the means to answer it. A script
// that returns without Say, Call, Finish or Fail leaves a broken stream.
type Turn struct {
	Model    string
	Messages []Said
	Tools    []struct{ Function struct{ Name string } }
	Body     []byte                     `json:"-"`
	Fields   map[string]json.RawMessage `json:"-"` // of the Body
	Request  *http.Request              `json:"-"`
	Writer   http.ResponseWriter        `json:"-"`

	server  *ModelServer
	thought string
}

// Said is one message of a request.
type Said struct {
	Role       string
	Content    string                     `json:"-"` // its text, also if that came in parts
	Images     []string                   `json:"-"` // their URLs
	Fields     map[string]json.RawMessage `json:"-"`
	ToolCallID string                     `json:"tool_call_id"`
	ToolCalls  []struct {
		ID       string
		Function struct{ Name, Arguments string }
		Extra    struct {
			Google struct {
				Signature string `json:"thought_signature"`
			}
		} `json:"extra_content"`
	} `json:"tool_calls"`
}

// UnmarshalJSON takes content as a text or as a list of parts.
func (s *Said) UnmarshalJSON(data []byte) error {
	type fields Said
	if err := errors.Join(json.Unmarshal(data, (*fields)(s)), json.Unmarshal(data, &s.Fields)); err != nil {
		return err
	}
	if s.Fields["content"] == nil || json.Unmarshal(s.Fields["content"], &s.Content) == nil {
		return nil
	}
	var parts []struct {
		Text  string
		Image struct{ URL string } `json:"image_url"`
	}
	err := json.Unmarshal(s.Fields["content"], &parts)
	for _, part := range parts {
		if s.Content += part.Text; part.Image.URL != "" {
			s.Images = append(s.Images, part.Image.URL)
		}
	}
	return err
}

// NewModelServer answers each turn with script, concurrently. It refuses nothing.
func NewModelServer(t testing.TB, script func(*Turn)) *ModelServer {
	return NewDialectServer(t, "", script)
}

// NewDialectServer is a ModelServer whose Think, Stream, Say and Call have one
// service's shapes. What that service refuses never reaches the script.
func NewDialectServer(t testing.TB, dialect Dialect, script func(*Turn)) *ModelServer {
	s := &ModelServer{dialect: dialect, issued: map[string]string{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"object":"list","data":[{"id":"alpha"},{"id":"beta"}]}`)
	})
	mux.HandleFunc("POST /v1/chat/completions", func(w http.ResponseWriter, r *http.Request) {
		turn := &Turn{Request: r, Writer: w, server: s}
		turn.Body, _ = io.ReadAll(r.Body)
		if json.Unmarshal(turn.Body, turn) != nil || json.Unmarshal(turn.Body, &turn.Fields) != nil || len(turn.Messages) == 0 {
			turn.Fail(http.StatusBadRequest, `{"error":{"message":"messages is required"}}`)
			return
		}
		if s.admit(turn) {
			w.Header().Set("Content-Type", "text/event-stream")
			script(turn)
		}
	})
	s.Server = httptest.NewServer(mux)
	t.Cleanup(func() {
		s.CloseClientConnections()
		s.Close()
	})
	return s
}

// Turns is every request that reached the script, in order of arrival.
func (s *ModelServer) Turns() []*Turn {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.turns)
}

// Last is the request's last message.
func (t *Turn) Last() Said { return t.Messages[len(t.Messages)-1] }
