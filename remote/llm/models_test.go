package llm

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/zalando/go-keyring"

	"multichat/engine/config"
	"multichat/test/rig"
)

func TestEachKindOfListTakesARightKeyAndRefusesAWrongOne(t *testing.T) {
	keyring.MockInit()
	bearer := func(r *http.Request) bool { return r.Header.Get("Authorization") == "Bearer right" }
	azure := func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method == http.MethodGet || r.URL.Query().Get("api-version") == "":
			http.Error(w, `{"error":{"code":"404","message":"Resource not found"}}`, http.StatusNotFound)
		case r.Header.Get("Api-Key") != "right":
			http.Error(w, `{"error":{"code":"401","message":"Access denied"}}`, http.StatusUnauthorized)
		default:
			http.Error(w, `{"error":{"message":"Missing required parameter: 'messages'."}}`, http.StatusBadRequest)
		}
	}
	for _, c := range []struct {
		name    string
		backend config.Backend
		want    string
		serve   http.HandlerFunc
	}{
		{"a bare array", config.Backend{}, "[b/x b/y]", func(w http.ResponseWriter, r *http.Request) {
			if !bearer(r) {
				w.WriteHeader(http.StatusUnauthorized)
			}
			fmt.Fprint(w, `[{"id":"x"},{"id":"y"}]`)
		}},
		{"pages for x-api-key", config.Backend{}, "[b/x b/y]", func(w http.ResponseWriter, r *http.Request) {
			switch {
			case bearer(r) || r.Header.Get("X-Api-Key") != "right" || r.Header.Get("Anthropic-Version") == "":
				http.Error(w, `{"type":"error","error":{"type":"authentication_error","message":"Invalid bearer token"}}`, http.StatusUnauthorized)
			case r.URL.Query().Get("after_id") == "x":
				fmt.Fprint(w, `{"data":[{"id":"y"}],"has_more":false}`)
			default:
				fmt.Fprint(w, `{"data":[{"id":"x"}],"has_more":true,"last_id":"x"}`)
			}
		}},
		{"an open list that always has more", config.Backend{}, "[b/x]", func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost && !bearer(r) {
				w.WriteHeader(http.StatusUnauthorized)
			}
			fmt.Fprint(w, `{"object":"list","data":[{"id":"x"}],"has_more":true}`)
		}},
		{"a deployment", config.Backend{URL: "/openai/deployments/mine/chat/completions?api-version=2024-10-21"}, "[b/mine]", azure},
		{"no list", config.Backend{URL: "/models?api-version=1"}, "[]", azure},
		{"the settings' list", config.Backend{URL: "/models?api-version=1", Models: []string{"z"}}, "[b/z]", azure},
	} {
		host := httptest.NewServer(c.serve)
		c.backend.Name, c.backend.URL = "b", host.URL+c.backend.URL
		backends := backendsWith(t, c.backend)
		_, err := backends.SaveKey(t.Context(), "b", "wrong")
		rig.Equal(t, c.name+", with a wrong key", codeOf(err), keyRefused)
		_, err = backends.SaveKey(t.Context(), "b", "right")
		rig.Must(t, err)
		status := backends.StatusOf(t.Context(), backends.List()[0])
		rig.Equal(t, c.name, fmt.Sprint(status.State, status.Models), "READY"+c.want)
		host.Close()
		rig.Equal(t, c.name+", once it is gone", backends.StatusOf(t.Context(), backends.List()[0]).State, Failed)
	}
}

func TestAWrongPathIsNotTakenForAServerWithNoList(t *testing.T) {
	backends := backendsWith(t, config.Backend{Name: "b", URL: rig.NewModelServer(t, nil).URL + "/v2", Models: []string{"x"}})
	rig.Equal(t, "the problem", backends.StatusOf(t.Context(), backends.List()[0]).Problem.Code, "MODEL_NOT_FOUND")
}

func TestAUsualNameGivesItsKeyOnlyToItsOwnAddress(t *testing.T) {
	for _, c := range []struct{ name, url, want string }{
		{"OpenAI", "", "https://api.openai.com/v1 OPENAI_API_KEY"},
		{"openai", "http://127.0.0.1:1", "http://127.0.0.1:1 "},
		{"ollama", "", "http://127.0.0.1:11434/v1 "},
		{"azure", "https://mine.openai.azure.com/", "https://mine.openai.azure.com/openai/v1 AZURE_OPENAI_API_KEY"},
		{"azure", "http://127.0.0.1:1", "http://127.0.0.1:1 "},
		{"azure", "", " USAGE"},
		{"mine", "", " USAGE"},
	} {
		backend, err := Complete(config.Backend{Name: c.name, URL: c.url})
		rig.Equal(t, c.name, backend.URL+" "+backend.KeyEnv+string(codeOf(err)), c.want)
	}
}
