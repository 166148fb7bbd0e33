package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/openai/openai-go/v3/packages/ssestream"

	"multichat/engine/fault"
	"multichat/engine/room"
)

// mostMends bounds how often one request is reworded.
const mostMends = 4

// chatModel is one model of an OpenAI-compatible server, for one turn.
type chatModel struct {
	server
	model  string
	habits habits
	facts  *facts // nil until a request has needed them
}

// A chunk is one frame of a stream, or a whole answer.
type chunk struct {
	Object  string
	Choices []struct {
		Index          int
		Delta, Message object
		Finish         string `json:"finish_reason"`
		Error          *complaint
	}
	Usage *struct {
		Input     int `json:"prompt_tokens"`
		Output    int `json:"completion_tokens"`
		Cost      any // in dollars, or an object of some server's own
		CacheRead int `json:"cache_read_input_tokens"`
		Details   struct {
			Cached int `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
	}
	Error *complaint
}

// Respond implements room.Model. A request that is refused for its form is sent
// again, if the refusal shows how the server wants it.
func (m *chatModel) Respond(ctx context.Context, request room.Request, stream func(room.Delta)) (room.Reply, error) {
	size := measure(request)
	if err := m.admit(ctx, size); err != nil {
		return room.Reply{}, err
	}
	for body, mends := m.request(request), 0; ; mends++ {
		answer := answer{stream: stream}
		err := m.exchange(ctx, &answer, body)
		reply := answer.reply()
		if err == nil {
			reply.Cut = m.cut(size, answer.usage.Input, answer.cached)
			return partAtClosingTag(reply, request), nil
		}
		refusal, _ := errors.AsType[refused](err)
		if answer.size > 0 || !refusal.isOfForm() {
			return reply, err
		}
		m.habits.learn(refusal.words, request.Messages)
		if mended := m.request(request); mends < mostMends && !reflect.DeepEqual(mended, body) {
			body = mended
			continue
		}
		signs := slices.DeleteFunc([]string{"image", "vision", "multimodal", "multi-modal", "content must be a string"},
			func(sign string) bool { return mentions(strings.ToLower(m.model), sign) }) // the refusal may only name the model
		if size.images > 0 && mentions(refusal.words, signs...) {
			return reply, m.blind(refusal.said)
		}
		return reply, err
	}
}

func (m *chatModel) blind(why string) error {
	return fault.Failed("IMAGES_REFUSED", "%s/%s does not take this conversation's images: %s", m.Name, m.model, why).
		Next("Give the chat a model that reads images, and retry; or go on without them, after you stop and clear the chat.")
}

func (m *chatModel) exchange(ctx context.Context, answer *answer, body object) error {
	response, err := m.send(ctx, "chat/completions", body)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if strings.HasPrefix(response.Header.Get("Content-Type"), "application/json") { // a proxy that does not stream
		var whole []byte
		if whole, err = io.ReadAll(io.LimitReader(response.Body, maxBody)); err != nil {
			return m.broken(ctx, err.Error())
		}
		err = m.take(ctx, answer, bytes.TrimSpace(whole))
	} else {
		err = m.read(ctx, answer, ssestream.NewDecoder(response))
	}
	if err == nil && answer.finish == "" {
		return m.broken(ctx, "the stream ended with no finish reason")
	}
	return err
}

func (m *chatModel) read(ctx context.Context, answer *answer, events ssestream.Decoder) error {
	for events.Next() {
		data := bytes.TrimSpace(events.Event().Data)
		switch {
		case string(data) == "[DONE]":
			return nil
		case events.Event().Type == "error":
			return m.complain(data)
		case len(data) > 0:
			if err := m.take(ctx, answer, data); err != nil {
				return err
			}
		}
	}
	if err := events.Err(); err != nil && answer.finish == "" {
		return m.broken(ctx, err.Error())
	}
	return nil
}

// complain is for a frame that is an error as a whole.
func (m *chatModel) complain(data []byte) error {
	c := complaint{Message: string(data)}
	_ = json.Unmarshal(data, &c)
	return m.failure(0, c, nil)
}

func decode(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(into)
}

func (m *chatModel) take(ctx context.Context, answer *answer, data []byte) error {
	var frame chunk
	err := decode(data, &frame)
	switch {
	case frame.Object == "error" || err != nil && json.Valid(data) && data[0] == '[':
		return m.complain(data)
	case err != nil:
		return m.broken(ctx, "it sent a frame that cannot be read: "+err.Error())
	case frame.Error != nil:
		return m.failure(0, *frame.Error, nil)
	}
	if usage := frame.Usage; usage != nil {
		number, _ := usage.Cost.(json.Number)
		cost, err := number.Float64()
		if err != nil || cost < 0 || cost > 1e9 { // a sum of these must still be JSON
			cost = 0
		}
		answer.usage, answer.cached = room.Usage{Input: usage.Input, Output: usage.Output, Cost: cost}, max(usage.CacheRead, usage.Details.Cached)
	}
	for _, choice := range frame.Choices {
		if choice.Error != nil {
			return m.failure(0, *choice.Error, nil)
		}
		if choice.Index > 0 { // the parameter n asks for several answers, and a chat has one
			continue
		}
		if len(choice.Delta) > 0 || answer.size > 0 { // some repeat the whole message beside the stream
			answer.addDelta(choice.Delta)
		} else {
			answer.addDelta(choice.Message)
		}
		finish, err := m.finish(choice.Finish)
		if answer.finish = cmp.Or(finish, answer.finish); err != nil {
			return err
		}
	}
	// An echo holds the thinking again, and OpenRouter's holds it twice.
	return m.checkSize(max(answer.size, answer.echo.size/2))
}

// finish puts a server's reason in OpenAI's words, and fails if the model was broken off.
func (m *chatModel) finish(reason string) (room.Finish, error) {
	switch word := strings.ToLower(reason); {
	case word == "":
		return "", nil
	case slices.Contains([]string{"length", "model_length", "max_tokens", "model_context_window_exceeded"}, word):
		return room.FinishLength, nil
	case mentions(word, "error", "insufficient", "abort", "malformed", "timeout", "cancel", "fail"):
		return "", fault.Failed("BACKEND_FAILED", "%s broke off its answer, with the reason %s", m.Name, m.quote(reason)).Next("Retry. If it happens again, see the server's log or status page.")
	case mentions(word, "filter", "safety", "sensitive", "recitation", "prohibited"):
		return "", fault.Failed("ANSWER_FILTERED", "the filter of %s stopped the answer, with the reason %s", m.Name, m.quote(reason)).Next("Stop the chat and reword the prompt, or retry with another model.")
	}
	return room.FinishStop, nil // reply knows whether there are calls
}
