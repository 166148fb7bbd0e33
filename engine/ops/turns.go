package ops

import (
	"cmp"
	"context"

	"multichat/engine"
	"multichat/engine/fault"
	"multichat/engine/room"
)

// Posting is a prompt, and whether to wait for its answers.
type Posting struct {
	Text     string        `json:"text" stdin:""`
	Wait     bool          `json:"wait,omitempty" help:"print the answers, and exit 1 if a chat is blocked" jsonschema:"Wait for the answers, and return them."`
	Timeout  Seconds       `json:"timeoutSeconds,omitempty" flag:"-"`
	Progress room.Progress `json:"-"`
	Attaching
}

// Sent is a prompt that is queued.
type Sent struct {
	room.Receipt
	Answers  *room.View `json:"answers,omitempty" jsonschema:"After a wait: the chats that took part, with their new messages."`
	TimedOut bool       `json:"timedOut,omitempty" jsonschema:"The prompt is queued, but the wait ran out. Use wait_room, and do not send it again."`
}

// follow waits for the answers if that was asked for. A timeout is no error, since a caller that
// saw one would send the prompt again. A stop is one, and comes with the answers that there are.
func (p Posting) follow(ctx context.Context, e *engine.Engine, receipt room.Receipt, err error) (Sent, error) {
	if err != nil || !p.Wait {
		return Sent{Receipt: receipt}, err
	}
	view, err := e.Rooms.Answers(ctx, receipt, p.Timeout.Duration(), p.Progress)
	if err != nil {
		if fault.Is(err, room.CodeNotSettled) || ctx.Err() != nil {
			return Sent{Receipt: receipt, TimedOut: true}, nil
		}
		return Sent{Receipt: receipt}, err
	}
	for _, chat := range view.Chats {
		if n := len(chat.Messages); (n == 0 || chat.Messages[n-1].Finish == room.FinishStopped) && view.Blockage() == nil {
			err = cmp.Or[error](err, fault.Failed("STOPPED", "%q was stopped before it had answered", chat.Name).Next("Send the prompt again if you still want it."))
		}
	}
	return Sent{Receipt: receipt, Answers: &view}, err
}

// BroadcastRequest is a prompt for a room.
type BroadcastRequest struct {
	Room string `json:"room"`
	Posting
}

// Broadcast queues it.
var Broadcast = Define(Spec{
	Name: "broadcast", Route: "POST /api/rooms/{room}/broadcast", Effect: Prompts, Harmless: true, Summary: "Queue a prompt for every active chat of a room.",
}, func(ctx context.Context, e *engine.Engine, in BroadcastRequest) (Sent, error) {
	files, err := in.read(ctx, e)
	if err != nil {
		return Sent{}, err
	}
	receipt, err := e.Rooms.Broadcast(ctx, in.Room, in.Text, files...)
	return in.follow(ctx, e, receipt, err)
})

// SendRequest is a prompt for a chat.
type SendRequest struct {
	InChat
	Posting
}

// Send queues it.
var Send = Define(Spec{
	Name: "send_message", Route: "POST /api/rooms/{room}/chats/{chat}/messages", Effect: Prompts, Harmless: true, Summary: "Queue a prompt for one chat.",
}, func(ctx context.Context, e *engine.Engine, in SendRequest) (Sent, error) {
	files, err := in.read(ctx, e)
	if err != nil {
		return Sent{}, err
	}
	receipt, err := e.Rooms.Send(ctx, in.Room, in.Chat, in.Text, files...)
	return in.follow(ctx, e, receipt, err)
})

// RoomOrChat names a room, or one chat of it.
type RoomOrChat struct {
	Room string `json:"room"`
	Chat string `json:"chat,omitempty" jsonschema:"One chat's name, ID or position. Leave it out for the whole room."`
}

// StopRoom clears blocks too.
var StopRoom = Define(Spec{
	Name: "stop_room", Route: "POST /api/rooms/{room}/stop", Effect: Destroys, Harmless: true, List: "dropped",
	Summary: "Abort the requests of a room or of one chat, and drop their queues. Returns what was dropped.",
}, func(ctx context.Context, e *engine.Engine, in RoomOrChat) ([]room.Dropped, error) {
	return e.Rooms.Stop(ctx, in.Room, in.Chat)
})

// RetryRoom does not wait for the answers.
var RetryRoom = Define(Spec{
	Name: "retry_room", Route: "POST /api/rooms/{room}/retry", Effect: Prompts, Harmless: true, List: "chats",
	Summary: "Retry the failed prompt of every BLOCKED chat, or of one.",
}, func(ctx context.Context, e *engine.Engine, in RoomOrChat) ([]room.Recipient, error) {
	return e.Rooms.Retry(ctx, in.Room, in.Chat)
})

type roomStatus struct {
	ID      room.ID      `json:"id"`
	Name    string       `json:"name"`
	State   room.State   `json:"state" jsonschema:"RUNNING, PENDING, BLOCKED or SETTLED."`
	Chats   []chatStatus `json:"chats"`
	Compile room.State   `json:"compile,omitempty" jsonschema:"The state of the latest compile, if any."`
}

type chatStatus struct {
	ID    room.ChatID `json:"id"`
	Name  string      `json:"name"`
	State room.State  `json:"state"`
	room.Failure
	Queue        int  `json:"queue"`
	MessageCount int  `json:"messageCount"`
	NeedsUser    bool `json:"needsUser,omitempty" jsonschema:"A command waits for the user's approval."`
}

var _ = Define(Spec{
	Name: "get_room_status", Route: "GET /api/rooms/{room}/status", Summary: "Get the state, queue and error of each chat, without any text.",
}, func(ctx context.Context, e *engine.Engine, in InRoom) (roomStatus, error) {
	view, err := e.Rooms.Show(ctx, in.Room, 0)
	status := roomStatus{ID: view.ID, Name: view.Name, State: view.State, Chats: []chatStatus{}}
	for _, c := range view.Chats {
		status.Chats = append(status.Chats, chatStatus{c.ID, c.Name, c.State, c.Failure, c.Queue, c.MessageCount, c.Approval != nil})
	}
	if view.Compile != nil {
		status.Compile = view.Compile.State
	}
	return status, err
})

// WaitRoomRequest is a wait until no chat is at work.
type WaitRoomRequest struct {
	Room     string        `json:"room"`
	Timeout  Seconds       `json:"timeoutSeconds,omitempty" flag:"timeout" help:"exit 3 after this <DURATION>, such as 90s"`
	Progress room.Progress `json:"-"`
}

// WaitRoom gives a BLOCKED room as a result.
var WaitRoom = Define(Spec{
	Name: "wait_room", Route: "GET /api/rooms/{room}/wait",
	Summary: "Wait until each chat is SETTLED or BLOCKED, and return the latest answers. A timeout gives ROOM_NOT_SETTLED: call again.",
}, func(ctx context.Context, e *engine.Engine, in WaitRoomRequest) (room.View, error) {
	return e.Rooms.Wait(ctx, in.Room, in.Timeout.Duration(), in.Progress)
})
