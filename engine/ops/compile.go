package ops

import (
	"context"

	"multichat/engine"
	"multichat/engine/room"
)

// CompileRequest asks one model to combine a room's answers.
type CompileRequest struct {
	Room    string         `json:"room"`
	Model   room.ModelName `json:"model,omitempty" help:"use this <MODEL> (default the first active chat's)" jsonschema:"BACKEND/MODEL (default: the first active chat's)."`
	Prompts *int           `json:"prompts,omitempty" help:"take in your latest <N> prompts (default 1)" jsonschema:"How many of the user's latest prompts to take in (default 1)."`
	Timeout Seconds        `json:"timeoutSeconds,omitempty" flag:"-"`
}

// CompileRoom goes on after its timeout.
var CompileRoom = Define(Spec{
	Name: "compile_room", Route: "POST /api/rooms/{room}/compile", Effect: Prompts, Harmless: true,
	Summary: "Combine the active chats' answers to the latest prompt into one. Its notes say what was left out or cut. If the state is not yet SETTLED on return, read the result with get_compile.",
}, func(ctx context.Context, e *engine.Engine, in CompileRequest) (room.Compilation, error) {
	model, err := typedModelIn(ctx, e, in.Room, in.Model)
	if err != nil {
		return room.Compilation{}, err
	}
	return e.Rooms.Compile(ctx, in.Room, room.CompilePlan{Model: model, Prompts: in.Prompts}, in.Timeout.Duration())
})

var _ = Define(Spec{
	Name: "get_compile", Route: "GET /api/rooms/{room}/compile", Summary: "Read a room's latest compile, or as much of it as there is.",
}, func(ctx context.Context, e *engine.Engine, in InRoom) (room.Compilation, error) {
	return e.Rooms.Compiled(ctx, in.Room)
})
