package llm

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"multichat/engine/fault"
	"multichat/engine/room"
)

const (
	notPatched      fault.Code = "LIBRECHAT_NOT_PATCHED"
	maxAgentRequest            = 3 << 20
)

// An agent is LibreChat's kind of model.
type agent struct {
	server
	id string
}

// agent takes an ID, or a name that only one agent has.
func (s server) agent(ctx context.Context, name string) (room.Model, error) {
	if strings.HasPrefix(name, "agent_") {
		return agent{s, name}, nil
	}
	agents, err := s.models(ctx)
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, listed := range agents {
		if _, id := listed.Name.Split(); id == name {
			return agent{s, id}, nil
		} else if strings.EqualFold(listed.Title, name) {
			ids = append(ids, id)
		}
	}
	if len(ids) != 1 {
		return nil, fault.Failed("MODEL_NOT_FOUND", "%s has %d agents called %q", s.Name, len(ids), name).
			Next("Use an ID that multichat backend models %s lists.", s.Name)
	}
	return agent{s, ids[0]}, nil
}

// Respond implements room.Model. What a server can do is read from its response, never from its version.
func (a agent) Respond(ctx context.Context, request room.Request, stream func(room.Delta)) (room.Reply, error) {
	var from thread
	if a.stores(request) {
		from = threadOf(request.Continuation)
	}
	body, sent := a.request(request, from)
	answer := answer{stream: stream}
	whole, err := a.exchange(ctx, &answer, a.withParams(body, request.Params), sent)
	if whole.untold && body.Stream {
		// A stream hides the model's error, even a rate limit. A whole response has it, and nothing has run yet.
		body.Stream = false
		whole, err = a.exchange(ctx, &answer, a.withParams(body, request.Params), sent)
	}
	patched := whole.conversation != ""
	reply := answer.reply()
	switch {
	case err != nil:
		return reply, err
	case body.Store && !patched && !whole.Store:
		return reply, fault.Failed(notPatched, "%s gave no way to continue the conversation, which librechat-native needs", a.Name).
			Next("Run multichat librechat patch on its folder and restart it, or make the backend's kind librechat-compat. If it needs no patch, see its log.")
	case patched || len(whole.Tools) > 0:
		reply.ToolCalls = whole.calls(request.Tools)
	default:
		err = a.withoutTools(request.Tools)
	}
	if len(reply.ToolCalls) > 0 && reply.Finish != room.FinishLength {
		reply.Finish = room.FinishToolCalls
	}
	if body.Store {
		next := thread{Conversation: whole.conversation, Response: whole.ID, Calls: reply.ToolCalls, StreamsTools: len(whole.Tools) > 0}
		if !patched {
			next.Prompts = promptsDigest(request)
		}
		reply.Continuation = next.String()
	}
	return reply, err
}

func (a agent) exchange(ctx context.Context, answer *answer, body any, sent []room.Message) (result, error) {
	response, err := a.send(ctx, "", body)
	if err != nil {
		return result{}, a.tooLarge(body, err)
	}
	defer response.Body.Close()
	conversation := response.Header.Get(conversationHeader)
	if conversation != "" && response.Header.Get(imagesHeader) == "" && slices.ContainsFunc(sent, func(m room.Message) bool { return len(m.Images) > 0 }) {
		return result{}, fault.Failed(notPatched, "%s has an earlier patch, which cannot keep an image in a conversation", a.Name).
			Next("Run multichat librechat patch on its folder again and restart it, then retry.")
	}
	whole, err := a.receive(ctx, answer, response)
	whole.conversation = conversation
	return whole, err
}

// tooLarge explains a refusal that LibreChat itself calls an unknown error.
func (a agent) tooLarge(body any, err error) error {
	if data, _ := json.Marshal(body); len(data) <= maxAgentRequest || !fault.Is(err, "BACKEND_FAILED") {
		return err
	}
	return fault.Failed(room.CodeContextFull, "%s refused a request of more than the %d MiB that LibreChat reads, images included", a.Name, maxAgentRequest>>20).
		Next("Send smaller images or files, lower the chat's history limit, or clear the chat.")
}

// withoutTools is for a server that ignored them. The cross-chat tools can reach it as an Action instead.
func (a agent) withoutTools(offered []room.Tool) error {
	for _, tool := range offered {
		if !hasTool(room.Tools(), tool.Name) {
			return fault.Failed("LIBRECHAT_NO_TOOLS", "%s did not show the %s tool to its agent", a.Name, tool.Name).
				Next("Update LibreChat to v0.8.9 or later, or patch it and make the backend's kind librechat-native; then retry.")
		}
	}
	return nil
}
