package ops

import (
	"context"

	"multichat/engine"
	"multichat/engine/config"
	"multichat/engine/room"
)

// InRoom names a room.
type InRoom struct {
	Room string `json:"room"`
}

// A Shelf is a choice of rooms: current, all, archived, trash or asks.
type Shelf string

// ListRoomsRequest is which rooms to list.
type ListRoomsRequest struct {
	Shelf Shelf `json:"shelf,omitempty" flag:"-" jsonschema:"Which rooms: current (the default), all (with the archived ones and older asks), archived, trash or asks."`
}

// ListRooms restarts stalled queues too, as every look at the rooms does.
var ListRooms = Define(Spec{
	Name: "list_rooms", Route: "GET /api/rooms", List: "rooms",
	Summary: "List the rooms, newest first. A room is a group of model chats, each with its own history.",
}, func(ctx context.Context, e *engine.Engine, in ListRoomsRequest) ([]room.Summary, error) {
	defer e.Rooms.Revive()
	return e.Rooms.List(ctx, map[Shelf]room.Shelf{"all": room.WithArchived, "archived": room.Archived, "trash": room.Trashed, "asks": room.Asks}[in.Shelf])
})

// CreateRoomRequest is a room with its first chats.
type CreateRoomRequest struct {
	Name         string           `json:"name"`
	Models       []room.ModelName `json:"models,omitempty" flag:"model" help:"a chat's <MODEL>; repeat it, or use commas, for several" jsonschema:"A BACKEND/MODEL for each chat, from list_models. They repeat if there are more chats."`
	Chats        *int             `json:"chats,omitempty" help:"start with <N> chats, repeating the models (default one for each model, or 2)" jsonschema:"How many chats (default: one for each model, or two)."`
	System       string           `json:"system,omitempty" stdin:"" help:"the system prompt that all chats share, as <TEXT>" jsonschema:"The system prompt of every chat."`
	Tools        bool             `json:"tools,omitempty" jsonschema:"Let the chats read and send to each other."`
	Params       config.Params    `json:"params,omitempty" flag:"param" help:"send <KEY=VALUE> with each chat's requests, such as temperature=0.2" jsonschema:"Fields for each chat's requests, such as temperature."`
	Project      string           `json:"project,omitempty" help:"give each chat a session of its own in the project <DIR>, and a shell there" jsonschema:"A project's folder. Each chat gets a session of its own there, and a shell tool. It needs a server with --allow-commands."`
	From         string           `json:"from,omitempty" help:"start those sessions from <REF> (default: the project's HEAD)" jsonschema:"The ref that those sessions start from (default: the project's HEAD)."`
	CanonicalRef string           `json:"canonicalRef,omitempty" help:"the <REF> that their work is meant for (default: the branch they start from)" jsonschema:"The ref that their work is meant for."`
	ProjectChange
}

// CreateRoom makes one.
var CreateRoom = Define(Spec{
	Name: "create_room", Route: "POST /api/rooms", Effect: Adds, Harmless: true, Summary: "Create a room with its chats.",
}, func(ctx context.Context, e *engine.Engine, in CreateRoomRequest) (room.View, error) {
	models, err := e.Rooms.TypedModels(ctx, in.Models)
	if err != nil {
		return room.View{}, err
	}
	return e.Rooms.Create(ctx, room.Plan{
		Name: in.Name, System: in.System, Chats: in.Chats, Models: models, Tools: in.Tools, Params: in.Params,
		Base: room.Base{Project: in.Project, From: in.From, CanonicalRef: in.CanonicalRef}, Work: in.change(),
	})
})

// GetRoomRequest is a room, and how much of its histories.
type GetRoomRequest struct {
	Room string `json:"room"`
	Last *Count `json:"last,omitempty" help:"show each chat's last <N> messages (default 10; with --json, all)" jsonschema:"How many of each chat's latest messages to include (default 2)."`
}

// GetRoom shows one.
var GetRoom = Define(Spec{
	Name: "get_room", Route: "GET /api/rooms/{room}", Summary: "Get a room's settings and chats, with their latest messages and any answer in progress.",
}, func(ctx context.Context, e *engine.Engine, in GetRoomRequest) (room.View, error) {
	defer e.Rooms.Revive()
	return e.Rooms.Show(ctx, in.Room, in.Last.or(2))
})

// UpdateRoomRequest is an edit. A field that is left out stays as it is.
type UpdateRoomRequest struct {
	Room          string  `json:"room"`
	Name          *string `json:"name,omitempty" help:"the room's new <NAME>"`
	System        *string `json:"system,omitempty" stdin:"" help:"the system prompt that all chats share, as <TEXT>" jsonschema:"The system prompt of every chat."`
	CompilePrompt *string `json:"compilePrompt,omitempty" stdin:"" help:"what a compile asks for, as <TEXT> (empty for the default)" jsonschema:"What a compile asks for. Empty is the default."`
	CompileBudget *int    `json:"compileBudget,omitempty" help:"give a compile at most <N> characters of the answers" jsonschema:"How many characters of the answers a compile is given."`
	ProjectChange
}

// UpdateRoom saves it.
var UpdateRoom = Define(Spec{
	Name: "update_room", Route: "PATCH /api/rooms/{room}", Effect: Destroys, Harmless: true,
	Summary: "Change a room's settings, from each chat's next turn on. What is left out stays.",
}, func(ctx context.Context, e *engine.Engine, in UpdateRoomRequest) (room.View, error) {
	return e.Rooms.Edit(ctx, in.Room, room.Change{Name: in.Name, System: in.System, CompilePrompt: in.CompilePrompt, CompileBudget: in.CompileBudget, Work: in.change()})
})

// ArchiveRoom keeps all of it.
var ArchiveRoom = Define(Spec{
	Name: "archive_room", Route: "POST /api/rooms/{room}/archive", Effect: Adds, Harmless: true, Summary: "Hide a room, and keep it from running until it is restored.",
}, func(ctx context.Context, e *engine.Engine, in InRoom) (room.View, error) {
	return e.Rooms.Archive(ctx, in.Room)
})

// RestoreRoom undoes ArchiveRoom and DeleteRoom.
var RestoreRoom = Define(Spec{
	Name: "restore_room", Route: "POST /api/rooms/{room}/restore", Effect: Adds, Harmless: true, Summary: "Bring a room back from the archive or the trash.",
}, func(ctx context.Context, e *engine.Engine, in InRoom) (room.View, error) {
	return e.Rooms.Restore(ctx, in.Room)
})

// DeleteRoomRequest names a room twice.
type DeleteRoomRequest struct {
	Room    string `json:"room"`
	Confirm string `json:"confirm" help:"the room's exact <NAME>" jsonschema:"The room's exact name."`
}

// DeleteRoom can be undone unless trashDays is 0.
var DeleteRoom = Define(Spec{
	Name: "delete_room", Route: "DELETE /api/rooms/{room}", Effect: Destroys, Harmless: true, Summary: "Move a room to the trash, which keeps it for trashDays.",
}, func(ctx context.Context, e *engine.Engine, in DeleteRoomRequest) (room.Summary, error) {
	return e.Rooms.Delete(ctx, in.Room, in.Confirm)
})
