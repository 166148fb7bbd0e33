package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/plain"
)

const (
	keyRefused fault.Code = "KEY_REFUSED"
	noAnswer   fault.Code = "BACKEND_UNREACHABLE"
	notReady   fault.Code = "BACKEND_LOADING"
)

// A complaint is a server's own account of a failure.
type complaint struct {
	Message string
	Type    string
	Code    any // a word or an HTTP status, by server
}

// UnmarshalJSON also takes the bare string that Ollama and LM Studio send.
func (c *complaint) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &c.Message) == nil {
		return nil
	}
	type fields complaint
	return json.Unmarshal(data, (*fields)(c))
}

func (s server) refusal(response *http.Response) error {
	body, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10))
	var wrapped struct {
		Error   complaint
		Message string
	}
	if json.Unmarshal(body, &wrapped) != nil && !strings.HasPrefix(strings.TrimSpace(string(body)), "<") {
		wrapped.Message = string(body)
	}
	wrapped.Error.Message = cmp.Or(wrapped.Error.Message, wrapped.Message, http.StatusText(response.StatusCode))
	return s.failure(response.StatusCode, wrapped.Error, response.Header)
}

// failure words a complaint. It is stored, so it must not repeat the key.
func (s server) failure(status int, c complaint, header http.Header) error {
	if number, ok := c.Code.(float64); ok && status == 0 {
		status = int(number)
	}
	code, _ := c.Code.(string)
	said := s.quote(c.Message)
	switch {
	case status == http.StatusUnauthorized && s.key == "":
		return fault.Failed(keyRefused, "%s wants a key (401)", s.Name).Next("Save one with multichat backend key %s, then retry.", s.Name)
	case status == http.StatusUnauthorized && s.key == variableKey(s.Backend): // saving another would change nothing
		return fault.Failed(keyRefused, "%s refused the key in %s (401)", s.Name, s.KeyEnv).Next("Put a valid one in that variable, then retry.")
	case status == http.StatusUnauthorized: // its words often show part of the key
		return fault.Failed(keyRefused, "%s refused the key (401)", s.Name).Next("Save a valid one with multichat backend key %s, then retry.", s.Name)
	case status == http.StatusForbidden && s.Kind.IsLibreChat():
		return fault.Failed(keyRefused, "%s does not allow this with that key (403): %s", s.Name, said).
			Next("The key's user needs the Remote Agents permission, and remote access to the agent. Grant that in LibreChat, then retry.")
	case status == http.StatusNotFound && s.Kind == config.LibreChatNative && strings.HasPrefix(c.Message, "Conversation not found"):
		return fault.Failed("CONVERSATION_LOST", "%s no longer has this chat's conversation", s.Name).
			Next("It was deleted there, or belongs to another key's user. Clear the chat to begin a new one, then retry.")
	case status == http.StatusForbidden:
		return fault.Failed(keyRefused, "%s does not allow this with that key (403): %s", s.Name, said).Next("Check the key's permissions, then retry.")
	case status == http.StatusTooManyRequests:
		when := "a while"
		if seconds, err := strconv.Atoi(header.Get("Retry-After")); err == nil {
			when = plain.Count(seconds, "second")
		}
		return fault.Failed("RATE_LIMITED", "%s has hit a rate limit or quota (429): %s", s.Name, said).
			Next("Wait %s and retry, or lower the backend's parallel setting.", when)
	case isContextFull(c.Type + " " + code + " " + c.Message):
		return fault.Failed("CONTEXT_FULL", "the conversation does not fit in the model's context: %s", said).
			Next("Lower the chat's history limit, clear the chat, or give the server a larger context; then retry.")
	case status == http.StatusServiceUnavailable:
		return fault.Failed(notReady, "%s is not ready (503): %s", s.Name, said).Next("It may still be loading: wait, then retry.")
	case status/100 == 3:
		return fault.Failed("BACKEND_MOVED", "%s redirects to %s", s.Name, s.quote(header.Get("Location"))).Next("If you trust that address, make it the backend's url.")
	case status == http.StatusNotFound:
		return fault.Failed("MODEL_NOT_FOUND", "%s has no such model or path (404): %s", s.Name, said).
			Next("Check the backend's url, and the names that multichat backend models lists.")
	case status == 0:
		return fault.Failed("BACKEND_FAILED", "%s failed while it answered: %s", s.Name, said).Next("See the server's log, then retry.")
	}
	return fault.Failed("BACKEND_FAILED", "%s answered %d: %s", s.Name, status, said).Next("See the server's log, then retry.")
}

// Servers agree on no code for this.
func isContextFull(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc([]string{"exceed_context_size", "context_length_exceeded", "context length", "context size", "context window", "prompt is too long"},
		func(sign string) bool { return strings.Contains(text, sign) })
}

func (s server) quote(text string) string {
	if s.key != "" {
		text = strings.ReplaceAll(text, s.key, "[key]")
	}
	if address, err := url.Parse(s.URL); err == nil && address.RawQuery != "" {
		text = strings.ReplaceAll(text, "?"+address.RawQuery, plain.Mask("?"+address.RawQuery))
	}
	return plain.Clip(strings.TrimSpace(text), 400)
}

func (s server) unreachable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	failure := fault.Failed(noAnswer, "cannot reach %s at %s: %s", s.Name, plain.Mask(s.URL), s.quote(err.Error()))
	if s.Managed() {
		return failure.Next("Start it: multichat backend start %s", s.Name)
	}
	return failure.Next("Start the server, or check the backend's url; then retry.")
}

func (s server) silent() error {
	return fault.Failed(noAnswer, "%s at %s did not answer within %s", s.Name, plain.Mask(s.URL), plain.Duration(askWait)).
		Next("Check that the server is running, then try again.")
}

func (s server) foreign() error {
	return fault.Failed("BACKEND_UNRECOGNISED", "what %s answers at %s is not the %s API", s.Name, plain.Mask(s.URL), s.Kind).Next("Check the backend's url and kind.")
}

func (s server) broken(ctx context.Context, why string) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return fault.Failed("STREAM_BROKEN", "the answer from %s broke off: %s", s.Name, s.quote(why)).Next("Check that the server is still running, then retry.")
}
