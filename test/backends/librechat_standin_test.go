package backends

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

const agentKey = "sk-agents-0123456789"

type object = map[string]any

// A release is what one LibreChat can do. The zero one is a stock v0.8.7.
type release struct {
	handsBack    bool // v0.8.9: flat tools are handed back
	continues    bool // the development branch: a response's ID continues it, and all input is stored
	patched      bool
	earlierPatch bool // which cannot branch, and stores an image as text
}

// libreChat is a stand-in for the Remote Agents API. It refuses what that
// refuses, and quietly drops what that drops.
type libreChat struct {
	*httptest.Server
	release

	mu       sync.Mutex
	stored   map[string]storedResponse // by the ID of a response, or of a conversation for its latest
	requests []agentRequest
	refusals map[int]int // the status for a request, counted from 1
}

type storedResponse struct {
	conversation string
	history      []string
	waiting      bool // for the result of a call
}

func newLibreChat(t *testing.T, r release) *libreChat {
	l := &libreChat{release: r, stored: map[string]storedResponse{}, refusals: map[int]int{}}
	guarded := func(next http.HandlerFunc) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			switch r.Header.Get("Authorization") {
			case "Bearer " + agentKey:
				next(w, r)
			case "Bearer sk-no-permission":
				w.WriteHeader(http.StatusForbidden)
				fmt.Fprint(w, `{"message":"Forbidden"}`)
			default:
				refuse(w, http.StatusUnauthorized, "Invalid API key")
			}
		}
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/agents/v1/responses/models", guarded(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"object":"list","data":[{"id":"agent_1","name":"Researcher"},{"id":"agent_2","name":"Unstreamed"}]}`)
	}))
	mux.HandleFunc("POST /api/agents/v1/responses", guarded(l.respond))
	// As there, any other page is the web client, whatever the key.
	mux.HandleFunc("GET /", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!DOCTYPE html>") })
	l.Server = httptest.NewServer(mux)
	t.Cleanup(l.Close)
	return l
}

func refuse(w http.ResponseWriter, status int, message string) {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(object{"error": object{"message": message, "code": nil}})
}

func (l *libreChat) seen() []agentRequest {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.requests)
}

func (l *libreChat) forget() {
	l.mu.Lock()
	defer l.mu.Unlock()
	clear(l.stored)
}

// refuseIn makes the agent's model fail, from the nth request from now until a response has told of it.
func (l *libreChat) refuseIn(n, status int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.refusals[len(l.requests)+n] = status
}

func (l *libreChat) respond(w http.ResponseWriter, r *http.Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if r.ContentLength > 3<<20 {
		_, _ = io.Copy(io.Discard, r.Body)
		http.Error(w, "An unknown error occurred.", http.StatusInternalServerError)
		return
	}
	var request agentRequest
	if json.NewDecoder(r.Body).Decode(&request) != nil || request.Model == "" || request.Input == nil {
		refuse(w, http.StatusBadRequest, "a field is missing, or of the wrong type")
		return
	}
	l.requests = append(l.requests, request)
	native := l.patched && r.Header.Get("X-MultiChat-Native") != ""
	before, status, problem := l.admit(request, native)
	if status != 0 {
		refuse(w, status, problem)
		return
	}
	streams := request.Stream && request.Model != "agent_2"
	if status := l.refusals[len(l.requests)]; status != 0 && streams {
		l.refusals[len(l.requests)+1] = status
		send(w, []object{{"type": "response.created"}, {"type": "response.in_progress"}})
		return
	} else if status != 0 {
		refuse(w, status, "the agent's model said no")
		return
	}
	prompts, fresh := l.read(request.Input, native)
	history := slices.Concat(before.history, fresh)
	shown, echoed := l.tools(request, native)
	turn := act(slices.Concat(prompts, history), shown)
	id := fmt.Sprintf("resp_%d", len(l.requests))
	if request.Store {
		if turn.call == nil {
			history = append(history, "answer")
		}
		l.stored[id] = storedResponse{before.conversation, history, turn.call != nil}
		l.stored[before.conversation] = l.stored[id]
	}
	if native && request.Store {
		w.Header().Set("X-LibreChat-Conversation-Id", before.conversation)
	}
	if native && !l.earlierPatch {
		w.Header().Set("X-MultiChat-Keeps-Images", "1")
	}
	if streams && !l.handsBack {
		turn.call = nil // the patch hands calls back only in a whole response
	}
	response := object{"id": id, "status": "completed", "error": nil, "output": turn.output(l.handsBack), "tools": echoed,
		"store": l.continues && request.Store, "usage": object{"input_tokens": 5, "output_tokens": 3}}
	if !streams {
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
		_ = json.NewEncoder(w).Encode(response)
		return
	}
	send(w, turn.events(response))
}

func send(w http.ResponseWriter, events []object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		data, _ := json.Marshal(event)
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], data)
	}
	fmt.Fprint(w, "data: [DONE]\n\n")
}

// admit finds what a request goes on from, or refuses it.
func (l *libreChat) admit(request agentRequest, native bool) (before storedResponse, status int, problem string) {
	if request.Model != "agent_1" && request.Model != "agent_2" {
		return before, http.StatusNotFound, "Agent not found: " + request.Model
	}
	if problem := request.fault(); problem != "" && l.handsBack {
		return before, http.StatusBadRequest, problem
	}
	if request.Previous == nil {
		return storedResponse{conversation: fmt.Sprintf("conversation-%d", len(l.requests))}, 0, ""
	}
	before, found := l.stored[*request.Previous]
	switch {
	case !found && l.continues:
		return before, http.StatusNotFound, "Response not found."
	case !found || !l.continues && before.conversation != *request.Previous:
		return before, http.StatusNotFound, "Conversation not found"
	case l.continues && before.waiting && !slices.ContainsFunc(request.Input, func(item agentItem) bool { return item.CallID != "" }):
		return before, http.StatusBadRequest, "Provide one result for every pending client tool call"
	case native && !l.earlierPatch && request.Metadata.After != "":
		return l.stored[request.Metadata.After], 0, ""
	}
	return before, 0, ""
}
