package llm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// statusOverloaded is Anthropic's, which others pass on.
const statusOverloaded = 529

// A complaint is a server's own account of a failure.
type complaint struct {
	Message string
	labels  []string      // its types and codes, outermost first
	after   time.Duration // the wait that it asks for
}

// UnmarshalJSON takes any shape, since no two services agree on one.
func (c *complaint) UnmarshalJSON(data []byte) error {
	var value any
	err := json.Unmarshal(data, &value)
	c.Message = c.read(value, 0)
	return err
}

// read finds the cause, which may be in a list, under one of several names, or in a
// string that holds another server's JSON.
func (c *complaint) read(value any, depth int) string {
	const deepest = 12
	if depth > deepest {
		return ""
	}
	switch value := value.(type) {
	case string:
		var inner any
		if text := strings.TrimSpace(value); strings.IndexAny(text, "{[") == 0 && json.Unmarshal([]byte(text), &inner) == nil {
			return cmp.Or(c.read(inner, depth+1), value)
		}
		return value
	case []any:
		var causes []string
		for _, entry := range value {
			if cause := c.read(entry, depth+1); cause != "" {
				causes = append(causes, cause)
			}
		}
		return strings.Join(causes, "; ")
	case map[string]any:
		return c.readObject(value, depth+1)
	}
	return ""
}

func (c *complaint) readObject(object map[string]any, depth int) (cause string) {
	for _, name := range []string{"code", "type", "status", "quotaId"} {
		if object[name] != nil {
			c.labels = append(c.labels, strings.ToLower(fmt.Sprint(object[name])))
		}
	}
	if delay, ok := object["retryDelay"].(string); ok { // Gemini's, among its details
		c.after, _ = time.ParseDuration(delay)
		c.after = max(c.after, 0)
	}
	c.read([]any{object["details"], object["violations"]}, depth)
	metadata, _ := object["metadata"].(map[string]any)
	own := []any{object["error"], object["message"], object["detail"], object["msg"], object["errors"]}
	if _, isWord := own[0].(string); isWord { // as in {"error": "Bad Request", "message": "the cause"}
		own[0], own[1] = own[1], own[0]
	}
	for _, value := range append([]any{metadata["raw"]}, own...) {
		cause = cmp.Or(cause, c.read(value, depth))
	}
	if place, ok := object["loc"].([]any); ok { // of a field that failed validation
		steps := make([]string, len(place))
		for i, step := range place {
			steps[i] = fmt.Sprint(step)
		}
		return strings.TrimPrefix(strings.Join(steps, "."), "body.") + ": " + cause
	}
	return cause
}

func (c complaint) words() string {
	return strings.ToLower(c.Message) + " " + strings.Join(c.labels, " ")
}

func (c complaint) mentions(signs ...string) bool { return mentions(c.words(), signs...) }

func mentions(words string, signs ...string) bool {
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(words, sign) })
}

// status is the HTTP status that a complaint inside a stream stands for, or 0.
func (c complaint) status() int {
	for _, label := range c.labels {
		if number, _ := strconv.Atoi(label); number >= 400 && number < 600 {
			return number
		}
	}
	switch labels := strings.Join(c.labels, " "); {
	case mentions(labels, "rate_limit", "too_many_requests", "resource_exhausted", "insufficient_quota"):
		return http.StatusTooManyRequests
	case c.mentions("overloaded"):
		return statusOverloaded
	case mentions(labels, "unavailable"):
		return http.StatusServiceUnavailable
	}
	return 0
}

func (c complaint) isContextFull() bool {
	return c.mentions(
		"exceed_context_size", "context_length_exceeded", "context length", "context size", "context window", "context limit",
		"prompt is too long", "input is too long", "input token count", "maximum prompt length", "maximum model length",
		"reduce the length of the messages", "too large for model", "model token limit",
	)
}

// mayPass is false of a quota or a credit that has run out, and of a request that is over the limit all by itself.
func (c complaint) mayPass(status int, after time.Duration) bool {
	switch status {
	case http.StatusBadGateway, http.StatusServiceUnavailable, statusOverloaded:
		return true
	case http.StatusPaymentRequired: // OpenRouter's, while other requests hold the credit
		return after > 0
	case http.StatusTooManyRequests:
		// Gemini words a minute's limit as OpenAI words an empty account, but names a wait.
		return !c.mentions("insufficient_quota", "insufficient balance", "perday", "per-day", "request too large") &&
			(after > 0 || !c.mentions("exceeded your current quota", "credit", "spending limit"))
	}
	return false
}

// retryAfter is 0 where the server asks for no wait.
func retryAfter(header http.Header) time.Duration {
	const longest = 365 * 24 * time.Hour
	for _, spelled := range []struct {
		name string
		unit time.Duration
	}{{"Retry-After-Ms", time.Millisecond}, {"Retry-After", time.Second}} {
		if number, err := strconv.ParseFloat(header.Get(spelled.name), 64); err == nil && number > 0 {
			return time.Duration(min(number*float64(spelled.unit), float64(longest)))
		}
	}
	when, err := http.ParseTime(header.Get("Retry-After"))
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(header.Get("Date")) // its clock may differ from ours
	if err != nil {
		now = time.Now()
	}
	return min(max(when.Sub(now), 0), longest)
}
