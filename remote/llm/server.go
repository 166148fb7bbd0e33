package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/room"
)

const (
	// askWait is for a question that needs no model to answer it.
	askWait = 15 * time.Second
	// maxBody bounds JSON that comes in one piece: a list of models, or an answer with its escapes.
	maxBody = 2 * room.MaxAnswer
)

// A server is a backend together with its key.
type server struct {
	config.Backend
	key string
}

// endpoint is the address of a path of the API, or of one beside it if it starts with a slash.
func (s server) endpoint(path string) string {
	address, _ := url.Parse(s.URL) // the settings have checked it
	if s.Kind.IsLibreChat() {
		address.Path, _, _ = strings.Cut(address.Path, "/api/agents")
		if !strings.HasPrefix(path, "/") {
			path = "api/agents/v1/" + strings.TrimSuffix("responses/"+path, "/")
		}
		return address.JoinPath(path).String()
	}
	address.Path = cmp.Or(strings.TrimSuffix(strings.TrimRight(address.Path, "/"), "/chat/completions"), "/v1")
	if strings.HasPrefix(path, "/") {
		address.Path = strings.TrimSuffix(address.Path, "/v1")
	}
	return address.JoinPath(path).String()
}

// withParams is a request's body with the backend's parameters and then the chat's.
// A field that the body has stays as it is.
func (s server) withParams(body any, chat config.Params) any {
	fields := chat.Over(s.Params.Over(nil))
	if len(fields) == 0 {
		return body
	}
	var own map[string]json.RawMessage
	data, _ := json.Marshal(body) // a struct of ours
	_ = json.Unmarshal(data, &own)
	for name, value := range own {
		fields[name] = value
	}
	return fields
}

// send returns only a response that is a success. A nil body makes it a GET.
func (s server) send(ctx context.Context, path string, body any) (*http.Response, error) {
	return s.sendTo(ctx, s.endpoint(path), s.signature(), body)
}

func (s server) sendTo(ctx context.Context, address string, signature http.Header, body any) (*http.Response, error) {
	method, payload := http.MethodGet, []byte(nil)
	if body != nil {
		var err error
		if payload, err = json.Marshal(body); err != nil {
			return nil, err
		}
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(payload))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if s.Kind == config.LibreChatNative {
		request.Header.Set(nativeHeader, "1")
	}
	maps.Copy(request.Header, signature)
	maps.Copy(request.Header, s.ownHeaders())
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	// A POST cannot be sent twice, so it must not meet a connection that the server has just closed.
	request.Close = true
	// A redirect would take the prompt to an address that the user never chose.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return nil, s.unreachable(ctx, err)
	}
	if response.StatusCode/100 != 2 {
		defer response.Body.Close()
		return nil, s.refusal(response)
	}
	return response, nil
}

// health is nil once the server is ready, and needs no key. llama-server lists
// its model while it loads, and Ollama has no /health, so both are asked.
func (s server) health(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, askWait, s.silent())
	defer cancel()
	path := "/health"
	if s.Kind.IsLibreChat() {
		path = "/readyz" // its /health is 200 while it still starts
	}
	response, err := s.send(ctx, path, nil)
	if err == nil {
		_ = response.Body.Close()
	} else if fault.Is(err, noAnswer) || fault.Is(err, notReady) {
		return err
	}
	if _, err = s.models(ctx); fault.Is(err, keyRefused) {
		return nil
	}
	return err
}

// checkKey costs no tokens. Some servers list their models to anyone, and are then knocked at.
func (s server) checkKey(ctx context.Context) error {
	if _, err := s.models(ctx); err != nil || s.Kind.IsLibreChat() {
		return err
	}
	if _, err := (server{Backend: s.Backend}).models(ctx); err != nil {
		return nil
	}
	if err := s.knock(ctx); fault.Is(err, keyRefused) {
		return err
	}
	return nil
}

// knock asks for a completion of nothing. It is nil if the server complains of just
// that, for then the path is there and the key has passed.
func (s server) knock(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, askWait, s.silent())
	defer cancel()
	response, err := s.send(ctx, "chat/completions", struct{}{})
	if err == nil {
		_ = response.Body.Close()
		return s.foreign()
	}
	if status := statusOf(err); (status == http.StatusBadRequest || status == http.StatusUnprocessableEntity) && !fault.Is(err, keyRefused) {
		return nil
	}
	return err
}
