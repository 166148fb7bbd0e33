package llm

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/room"
	"multichat/test/rig"
)

// complaints are as the services word them. Status 0 is a frame of a stream.
var complaints = []struct {
	status int
	body   string
	code   fault.Code
	cause  string
	passes bool
}{
	{400, `[{"error":{"code":400,"message":"Unknown name \"seed\"","status":"INVALID_ARGUMENT"}}]`, "BACKEND_FAILED", `: Unknown name "seed"`, false},
	{400, `{"error":{"message":"Provider returned error","code":400,"metadata":{"raw":"{\"error\":{\"message\":\"bad top_k\"}}"}}}`, "BACKEND_FAILED", ": bad top_k", false},
	{422, `{"message":{"detail":[{"type":"extra_forbidden","loc":["body","seed"],"msg":"Extra inputs are not permitted"}]}}`, "BACKEND_FAILED", ": seed: Extra inputs are not permitted", false},
	{400, `{"statusCode":400,"error":"Bad Request","message":"no such thing"}`, "BACKEND_FAILED", ": no such thing", false},
	{404, `{"detail":"Not Found"}`, "MODEL_NOT_FOUND", ": Not Found", false},
	{500, `out of memory`, "BACKEND_FAILED", ": out of memory", false},
	{400, `[{"error":{"code":400,"message":"API key not valid. Please pass a valid API key."}}]`, "KEY_REFUSED", "", false},

	{400, `[{"error":{"message":"The input token count (1196265) exceeds the maximum number of tokens allowed (1048575)."}}]`, "CONTEXT_FULL", "(1048575).", false},
	{400, `{"error":{"message":"Provider returned error","metadata":{"raw":"{\"error\":{\"message\":\"prompt is too long: 213462 tokens > 200000 maximum\"}}"}}}`, "CONTEXT_FULL", "200000 maximum", false},
	{400, `{"object":"error","message":"Prompt contains 40000 tokens, too large for model with 32768 maximum context length"}`, "CONTEXT_FULL", "", false},
	{400, `{"error":"This model's maximum prompt length is 131072 but the request contains 537812 tokens."}`, "CONTEXT_FULL", "", false},
	{400, `{"error":{"message":"Please reduce the length of the messages or completion."}}`, "CONTEXT_FULL", "", false},
	{0, `{"object":"error","message":"The prompt is longer than the maximum model length of 4096.","code":400}`, "CONTEXT_FULL", "", false},
	{502, `{"error":{"message":"Your input exceeds the context window of this model"}}`, "CONTEXT_FULL", "", false},

	{429, `{"error":{"message":"Rate limit reached. Add a payment method under billing.","code":"rate_limit_exceeded"}}`, "RATE_LIMITED", "", true},
	{429, `[{"error":{"message":"You exceeded your current quota","details":[{"violations":[{"quotaId":"RequestsPerMinute"}]},{"retryDelay":"23s"}]}}]`, "RATE_LIMITED", "", true},
	{429, `[{"error":{"message":"You exceeded your current quota","details":[{"violations":[{"quotaId":"RequestsPerDay"}]},{"retryDelay":"23s"}]}}]`, "RATE_LIMITED", "", false},
	{429, `{"error":{"message":"You exceeded your current quota","type":"insufficient_quota"}}`, "RATE_LIMITED", "", false},
	{402, `{"error":{"message":"Insufficient Balance"}}`, "BACKEND_FAILED", "Insufficient Balance", false},
	{529, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`, "BACKEND_FAILED", ": Overloaded", true},
	{503, `{"error":{"message":"Loading model"}}`, "BACKEND_LOADING", "", true},
	{502, `<html>`, "BACKEND_FAILED", ": Bad Gateway", true},
	{0, `{"error":{"type":"overloaded_error","message":"Overloaded"}}`, "BACKEND_FAILED", "", true},
	{0, `{"error":{"code":"429","message":"slow"},"choices":[{"finish_reason":"error"}]}`, "RATE_LIMITED", "slow", true},
	{0, `{"choices":[{"finish_reason":"error","error":{"code":502,"message":"gone"}}]}`, "BACKEND_FAILED", "gone", true},
	{0, `[{"error":{"status":"UNAVAILABLE","message":"later"}}]`, "BACKEND_LOADING", "later", true},

	{0, `{"choices":[{"delta":{"content":"half"},"finish_reason":"error"}]}`, "BACKEND_FAILED", "error", false},
	{0, `{"choices":[{"delta":{"content":"half"},"finish_reason":"insufficient_system_resource"}]}`, "BACKEND_FAILED", "insufficient_system_resource", false},
	{0, `{"choices":[{"finish_reason":"function_call_filter: MALFORMED_FUNCTION_CALL"}]}`, "BACKEND_FAILED", "", false},
	{400, `{"error":{"message":"The prompt was held back","code":"content_filter"}}`, "ANSWER_FILTERED", "held back", false},
	{403, `{"error":{"message":"This model requires moderation. Your input was flagged"}}`, "ANSWER_FILTERED", "flagged", false},
	{0, `{"choices":[{"delta":{"content":"half"},"finish_reason":"content_filter"}]}`, "ANSWER_FILTERED", "", false},
}

func TestEachServicesComplaintGivesItsCauseAndWhetherItMayPass(t *testing.T) {
	for _, c := range complaints {
		server := rig.NewModelServer(t, func(turn *rig.Turn) {
			if c.status == 0 {
				turn.Frame(c.body)
			} else {
				turn.Fail(c.status, c.body)
			}
		})
		_, _, err := ask(t, config.Backend{URL: server.URL}, room.Request{})
		_, passes := errors.AsType[room.Passing](err)
		if codeOf(err) != c.code || !strings.HasSuffix(err.Error(), c.cause) || passes != c.passes || len(server.Turns()) != 1 {
			t.Errorf("%s\ngives %s %q, passing: %t, in %d requests", c.body, codeOf(err), err, passes, len(server.Turns()))
		}
	}
}

func TestAWaitIsReadInEachSpelling(t *testing.T) {
	for want, header := range map[time.Duration]http.Header{
		7 * time.Second:        {"Retry-After": {"7"}},
		250 * time.Millisecond: {"Retry-After": {"1"}, "Retry-After-Ms": {"250"}},
		90 * time.Second:       {"Retry-After": {"Mon, 02 Jan 2006 15:05:30 GMT"}, "Date": {"Mon, 02 Jan 2006 15:04:00 GMT"}},
		365 * 24 * time.Hour:   {"Retry-After": {"1e300"}},
		0:                      {"Retry-After": {"NaN"}},
	} {
		passing, _ := errors.AsType[room.Passing](server{}.failure(http.StatusTooManyRequests, complaint{}, header))
		rig.Equal(t, "the wait", passing.After, want)
	}
}
