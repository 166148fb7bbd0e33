package ops

import (
	"context"

	"multichat/engine"
	"multichat/engine/room"
)

// Replacing is whether to wait for the answers that take the place of others.
type Replacing struct {
	Wait     bool          `json:"wait,omitempty" help:"print the answers, and exit 1 if a chat is blocked" jsonschema:"Wait for the answers, and return them."`
	Timeout  Seconds       `json:"timeoutSeconds,omitempty" flag:"-"`
	Progress room.Progress `json:"-"`
}

func (r Replacing) follow(ctx context.Context, e *engine.Engine, receipt room.Receipt, err error) (Sent, error) {
	return Posting{Wait: r.Wait, Timeout: r.Timeout, Progress: r.Progress}.follow(ctx, e, receipt, err)
}

// RegenerateRequest names the chats whose last prompt is to be asked again.
type RegenerateRequest struct {
	RoomOrChat
	Replacing
}

// Regenerate loses nothing.
var Regenerate = Define(Spec{
	Name: "regenerate", Route: "POST /api/rooms/{room}/regenerate", Effect: Prompts, Harmless: true,
	Summary: "Ask the last prompt again, in one chat or in all that had it last. The new answer replaces the old, which stays readable.",
}, func(ctx context.Context, e *engine.Engine, in RegenerateRequest) (Sent, error) {
	receipt, err := e.Rooms.Regenerate(ctx, in.Room, in.Chat)
	return in.follow(ctx, e, receipt, err)
})

// EditPromptRequest is new words for the last prompt.
type EditPromptRequest struct {
	Room     string        `json:"room"`
	Text     string        `json:"text" stdin:""`
	Chat     string        `json:"chat,omitempty" help:"only in this <CHAT>" jsonschema:"One chat's name, ID or position. Leave it out for the whole room."`
	PromptID room.PromptID `json:"promptId,omitempty" flag:"-" jsonschema:"The promptId of the prompt that is meant. If another has come since, nothing is replaced."`
	Replacing
	Attaching
}

// EditPrompt keeps the prompt's sender, and its attachments unless it is given others.
var EditPrompt = Define(Spec{
	Name: "edit_prompt", Route: "POST /api/rooms/{room}/edit-prompt", Effect: Prompts, Harmless: true,
	Summary: "Replace the last prompt's text and ask again, in one chat or in all that had it last. The old turn stays readable. Attachments take the place of the old ones.",
}, func(ctx context.Context, e *engine.Engine, in EditPromptRequest) (Sent, error) {
	files, err := in.read(ctx, e)
	if err != nil {
		return Sent{}, err
	}
	receipt, err := e.Rooms.EditPrompt(ctx, in.Room, in.Chat, in.Text, in.PromptID, files...)
	return in.follow(ctx, e, receipt, err)
})

// LastPrompt is what an edit would replace.
var LastPrompt = Define(Spec{}, func(ctx context.Context, e *engine.Engine, in RoomOrChat) (room.Latest, error) {
	return e.Rooms.LastPrompt(ctx, in.Room, in.Chat)
})
