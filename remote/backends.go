package remote

import (
	"context"

	"multichat/engine"
	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/ops"
	"multichat/engine/room"
	"multichat/remote/llm"
)

// InBackend names a backend. No name means all of them.
type InBackend struct {
	Backend string `json:"backend,omitempty" jsonschema:"One backend's name. Leave it out for all."`
}

func (in InBackend) choose(backends *llm.Backends) ([]config.Backend, error) {
	if in.Backend == "" {
		return backends.List(), nil
	}
	backend, err := backends.Find(in.Backend)
	return []config.Backend{backend}, err
}

// Models is what the backends offer.
type Models struct {
	Models  []room.ModelName `json:"models"`
	Problem *llm.Problem     `json:"problem,omitempty" jsonschema:"Why some backends are missing from the list."`

	Listed  []llm.Listed `json:"-"`
	Failure error        `json:"-"` // the Problem
}

// ListModels fails only if no backend has answered with a model.
var ListModels = ops.Define(ops.Spec{
	Name: "list_models", Route: "GET /api/models", Summary: "List the models that chats can use, as BACKEND/MODEL.",
}, func(ctx context.Context, e *engine.Engine, in InBackend) (result Models, _ error) {
	backends := llm.New(e.Settings)
	chosen, err := in.choose(backends)
	if err != nil {
		return result, err
	}
	result.Listed, result.Failure = backends.Catalogue(ctx, chosen...)
	if result.Models = llm.Names(result.Listed); result.Failure == nil || len(result.Models) == 0 {
		return result, result.Failure
	}
	f := fault.From(result.Failure)
	result.Problem = &llm.Problem{Code: f.Code, Message: f.Error(), Hint: f.Hint}
	return result, nil
})

// GetBackendStatus asks each server, and starts none.
var GetBackendStatus = ops.Define(ops.Spec{
	Name: "get_backend_status", Route: "GET /api/backends", List: "backends", Summary: "Check the model servers: their health, keys and models.",
}, func(ctx context.Context, e *engine.Engine, in InBackend) ([]llm.Status, error) {
	backends := llm.New(e.Settings)
	chosen, err := in.choose(backends)
	if err != nil {
		return nil, err
	}
	return backends.Statuses(ctx, chosen), nil
})
