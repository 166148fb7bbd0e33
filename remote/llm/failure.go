package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/room"
)

const (
	keyRefused fault.Code = "KEY_REFUSED"
	noAnswer   fault.Code = "BACKEND_UNREACHABLE"
	notReady   fault.Code = "BACKEND_LOADING"
)

// refused is a failure with the server's own words.
type refused struct {
	error
	status int
	said   string // fit to be shown
	words  string // all of them, in lower case
}

func (r refused) Unwrap() error { return r.error }

// isOfForm reports whether the request's form may be at fault. llama-server
// answers 500 for what a template refuses, and OpenRouter 404 for what no provider takes.
func (r refused) isOfForm() bool {
	return slices.Contains([]int{http.StatusBadRequest, http.StatusNotFound, http.StatusUnprocessableEntity, http.StatusInternalServerError}, r.status) &&
		!fault.Is(r, keyRefused) && !fault.Is(r, room.CodeContextFull)
}

// statusOf is 0 unless a server has refused.
func statusOf(err error) int {
	r, _ := errors.AsType[refused](err)
	return r.status
}

func (s server) refusal(response *http.Response) error {
	body, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10))
	var c complaint
	if json.Unmarshal(body, &c) != nil && !strings.HasPrefix(strings.TrimSpace(string(body)), "<") {
		c.Message = string(body)
	}
	c.Message = cmp.Or(c.Message, http.StatusText(response.StatusCode))
	return s.failure(response.StatusCode, c, response.Header)
}

// failure words a complaint. Its status is 0 for one inside a stream.
func (s server) failure(status int, c complaint, header http.Header) error {
	status = cmp.Or(status, c.status())
	after := cmp.Or(retryAfter(header), c.after)
	var err error = refused{s.fault(status, c, header), status, s.quote(c.Message), c.words()}
	if !fault.Is(err, room.CodeContextFull) && c.mayPass(status, after) {
		return room.Passing{Err: err, After: after}
	}
	return err
}

// fault is stored, so it must not repeat a secret.
func (s server) fault(status int, c complaint, header http.Header) error {
	said := s.quote(cmp.Or(c.Message, "it gave no reason"))
	switch {
	case status == http.StatusUnauthorized || status == http.StatusBadRequest && c.mentions("api key not valid", "valid api key", "incorrect api key", "api key expired", "missing authorization"):
		return s.badKey(status) // its words often show part of the key
	case status == http.StatusForbidden && s.Kind.IsLibreChat():
		return fault.Failed(keyRefused, "%s does not allow this with that key (403): %s", s.Name, said).
			Next("The key's user needs the Remote Agents permission, and remote access to the agent. Grant that in LibreChat, then retry.")
	case status == http.StatusNotFound && s.Kind == config.LibreChatNative && c.mentions("conversation not found", "response not found"):
		return fault.Failed("CONVERSATION_LOST", "%s no longer has this chat's conversation", s.Name).
			Next("It was deleted there, or belongs to another key's user. Clear the chat to begin a new one, then retry.")
	case status == http.StatusForbidden && c.mentions("was flagged") || status == http.StatusBadRequest && c.mentions("content_filter", "content management policy"):
		return fault.Failed("ANSWER_FILTERED", "the filter of %s refused the prompt: %s", s.Name, said).Next("Stop the chat and reword the prompt, or retry with another model.")
	case status == http.StatusForbidden:
		return fault.Failed(keyRefused, "%s does not allow this with that key (403): %s", s.Name, said).Next("If that is about the key, check its permissions. Then retry.")
	case status == http.StatusTooManyRequests:
		limited, after := fault.Failed("RATE_LIMITED", "%s has hit a rate limit or quota (429): %s", s.Name, said), cmp.Or(retryAfter(header), c.after)
		when := "a while"
		if after > 0 {
			when = plain.Count(int(math.Ceil(after.Seconds())), "second")
		}
		if !c.mayPass(status, after) {
			return limited.Next("A short wait will not mend this: see the account's credit and limits, then retry.")
		}
		return limited.Next("Wait %s and retry, or lower the backend's parallel setting.", when)
	case status == http.StatusPaymentRequired:
		return fault.Failed("BACKEND_FAILED", "%s wants payment (402): %s", s.Name, said).Next("Add credit to the account, then retry.")
	case c.isContextFull() || status == http.StatusRequestEntityTooLarge:
		return fault.Failed(room.CodeContextFull, "the conversation does not fit in the model's context: %s", said).
			Next("Lower the chat's history limit, clear the chat, or give the server a larger context; then retry.")
	case status == http.StatusServiceUnavailable:
		return fault.Failed(notReady, "%s is not ready (503): %s", s.Name, said).Next("It may be busy, or still loading: wait, then retry.")
	case status == statusOverloaded:
		return fault.Failed("BACKEND_FAILED", "%s is overloaded (529): %s", s.Name, said).Next("Wait a while, then retry.")
	case status/100 == 3:
		return fault.Failed("BACKEND_MOVED", "%s redirects to %s", s.Name, s.quote(header.Get("Location"))).Next("If you trust that address, make it the backend's url.")
	case status == http.StatusNotFound:
		return fault.Failed("MODEL_NOT_FOUND", "%s has no such model or path (404): %s", s.Name, said).
			Next("Check the backend's url, and the names that multichat backend models lists.")
	case status == http.StatusBadRequest || status == http.StatusUnprocessableEntity:
		return fault.Failed("BACKEND_FAILED", "%s answered %d: %s", s.Name, status, said).
			Next("If that names a parameter, change it for the chat, or with multichat backend edit %s --param KEY=VALUE. Otherwise see the server's log. Then retry.", s.Name)
	case status == 0:
		return fault.Failed("BACKEND_FAILED", "%s failed while it answered: %s", s.Name, said).Next("See the server's log, then retry.")
	}
	return fault.Failed("BACKEND_FAILED", "%s answered %d: %s", s.Name, status, said).Next("See the server's log, then retry.")
}

func (s server) badKey(status int) error {
	switch {
	case s.key == "" && len(s.Headers) > 0:
		return fault.Failed(keyRefused, "%s wants a key, and takes none of its headers for one (%d)", s.Name, status).
			Next("Mend the header with multichat backend edit %s, or save a key with multichat backend key %[1]s; then retry.", s.Name)
	case s.key == "":
		return fault.Failed(keyRefused, "%s wants a key (%d)", s.Name, status).Next("Save one with multichat backend key %s, then retry.", s.Name)
	case s.key == variableKey(s.Backend): // saving another would change nothing
		return fault.Failed(keyRefused, "%s refused the key in %s (%d)", s.Name, s.KeyEnv, status).Next("Put a valid one in that variable, then retry.")
	}
	return fault.Failed(keyRefused, "%s refused the key (%d)", s.Name, status).Next("Save a valid one with multichat backend key %s, then retry.", s.Name)
}

func (s server) quote(text string) string {
	text = blank(text, s.secrets())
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
