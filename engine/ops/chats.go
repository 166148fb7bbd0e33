package ops

import (
	"context"

	"multichat/engine"
	"multichat/engine/config"
	"multichat/engine/room"
)

// InChat names a chat.
type InChat struct {
	Room string `json:"room"`
	Chat string `json:"chat"`
}

// ChatChange is room.ChatChange, with names for the faces.
type ChatChange struct {
	Name         *string         `json:"name,omitempty" help:"the chat's <NAME>"`
	Model        *room.ModelName `json:"model,omitempty" help:"its <MODEL>" jsonschema:"BACKEND/MODEL, from list_models."`
	Developer    *string         `json:"developer,omitempty" stdin:"" help:"its own prompt, after the room's, as <TEXT>" jsonschema:"The chat's own prompt, after the room's."`
	Tools        *bool           `json:"tools,omitempty" help:"let it read and send to other chats (--tools=false to stop that)" jsonschema:"Let it read and send to other chats."`
	Active       *bool           `json:"active,omitempty" help:"let it take prompts, as a new chat does (--active=false to rest it)" jsonschema:"Whether it takes prompts."`
	HistoryLimit *int            `json:"historyLimit,omitempty" help:"send its model at most <N> messages (120 in a new chat)" jsonschema:"How many messages its model is sent at most."`
	Params       config.Params   `json:"params,omitempty" flag:"param" help:"send <KEY=VALUE> with its requests, such as temperature=0.2" jsonschema:"Fields for its model's requests, such as temperature. They are added to those that it has."`
	UnsetParams  []string        `json:"unsetParams,omitempty" flag:"unset-param" help:"remove its parameter <KEY>" jsonschema:"The names of parameters to remove."`
}

func (c ChatChange) typed(ctx context.Context, e *engine.Engine, in string) (_ room.ChatChange, err error) {
	if c.Model != nil {
		c.Model = new(*c.Model)
		*c.Model, err = typedModelIn(ctx, e, in, *c.Model)
	}
	return room.ChatChange(c), err
}

// typedModelIn trusts the models that the room has already.
func typedModelIn(ctx context.Context, e *engine.Engine, in string, typed room.ModelName) (room.ModelName, error) {
	view, err := e.Rooms.Show(ctx, in, 0)
	if err != nil {
		return "", err
	}
	var used []room.ModelName
	for _, chat := range view.Chats {
		used = append(used, chat.Model)
	}
	return e.Rooms.TypedModel(ctx, typed, used...)
}

// AddChatRequest is a new chat.
type AddChatRequest struct {
	Room string `json:"room"`
	ChatChange
}

// AddChat adds one.
var AddChat = Define(Spec{
	Name: "add_chat", Route: "POST /api/rooms/{room}/chats", Effect: Adds, Harmless: true, Summary: "Add a chat with an empty history.",
}, func(ctx context.Context, e *engine.Engine, in AddChatRequest) (room.ChatView, error) {
	change, err := in.typed(ctx, e, in.Room)
	if err != nil {
		return room.ChatView{}, err
	}
	return e.Rooms.AddChat(ctx, in.Room, change)
})

// UpdateChatRequest is an edit of one.
type UpdateChatRequest struct {
	InChat
	ChatChange
}

// UpdateChat saves it.
var UpdateChat = Define(Spec{
	Name: "update_chat", Route: "PATCH /api/rooms/{room}/chats/{chat}", Effect: Destroys, Harmless: true,
	Summary: "Change a chat's settings, from its next turn on. What is left out stays.",
}, func(ctx context.Context, e *engine.Engine, in UpdateChatRequest) (room.ChatView, error) {
	change, err := in.typed(ctx, e, in.Room)
	if err != nil {
		return room.ChatView{}, err
	}
	return e.Rooms.EditChat(ctx, in.Room, in.Chat, change)
})

// DeleteChat removes one.
var DeleteChat = Define(Spec{
	Name: "delete_chat", Route: "DELETE /api/rooms/{room}/chats/{chat}", Effect: Destroys, Harmless: true, Summary: "Remove a chat, and move its history to the trash.",
}, func(ctx context.Context, e *engine.Engine, in InChat) (room.ChatView, error) {
	return e.Rooms.RemoveChat(ctx, in.Room, in.Chat)
})

// ClearChat starts one afresh.
var ClearChat = Define(Spec{
	Name: "clear_chat", Route: "POST /api/rooms/{room}/chats/{chat}/clear", Effect: Destroys, Harmless: true,
	Summary: "Move a chat's history to the trash. With a retry, this mends CONTEXT_FULL.",
}, func(ctx context.Context, e *engine.Engine, in InChat) (room.ChatView, error) {
	return e.Rooms.ClearChat(ctx, in.Room, in.Chat)
})

// MessagesRequest is a page of a chat's history.
type MessagesRequest struct {
	InChat
	Before string `json:"before,omitempty" jsonschema:"The cursor from the last page. Leave it out for the latest messages."`
	Limit  *Count `json:"limit,omitempty" jsonschema:"How many messages (default 20)."`
}

// ReadMessages reads it.
var ReadMessages = Define(Spec{
	Name: "read_messages", Route: "GET /api/rooms/{room}/chats/{chat}/messages",
	Summary: "Read a page of a chat's history, oldest message first. Pages go back in time, until the cursor is empty.",
}, func(ctx context.Context, e *engine.Engine, in MessagesRequest) (room.Page, error) {
	return e.Rooms.Messages(ctx, in.Room, in.Chat, in.Before, in.Limit.or(20))
})

// CredentialRequest asks for the secret with which a model's host speaks as one chat.
type CredentialRequest struct {
	InChat
	Renew bool `json:"renew,omitempty" help:"replace the secret, which shuts the old one out"`
}

// GetCredential makes the secret on first use.
var GetCredential = Define(Spec{}, func(ctx context.Context, e *engine.Engine, in CredentialRequest) (room.Credential, error) {
	return e.Rooms.Credential(ctx, in.Room, in.Chat, in.Renew)
})

// AsChat is the cross-chat tools of the chat whose secret is given.
func (h *Home) AsChat(credential room.Credential) (room.Caller, error) {
	return h.e.Rooms.Authorize(credential)
}

// ChatTools describes those tools.
func ChatTools() []room.Tool { return room.Tools() }
