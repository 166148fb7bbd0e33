package ops

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"multichat/engine"
	"multichat/engine/fault"
	"multichat/engine/proc"
	"multichat/engine/session"
)

// Status is the slot table.
type Status = engine.Status

// InSession names a session. On the command line, no name means the one that the command runs in.
type InSession struct {
	Session string `json:"session"`
}

// onSession gives an implementation the ID of the session that its request names.
func onSession[Request interface{ sessionName() string }, Result any](
	run func(context.Context, *engine.Engine, session.ID, Request) (Result, error),
) func(context.Context, *engine.Engine, Request) (Result, error) {
	return func(ctx context.Context, e *engine.Engine, in Request) (none Result, _ error) {
		id, err := e.Sessions.Identify(in.sessionName())
		if err != nil {
			return none, err
		}
		return run(ctx, e, id, in)
	}
}

func (in InSession) sessionName() string { return in.Session }

// In names a session by its ID.
func In(id session.ID) InSession { return InSession{string(id)} }

// GetStatus reads the slot index, and is cheap.
var GetStatus = Define(Spec{
	Name: "get_status", Route: "GET /api/sessions",
	Summary: "List the live sessions: slot, project, task, activity, workspace, branch, port and Git summary.",
}, func(ctx context.Context, e *engine.Engine, _ Nothing) (Status, error) { return e.Status(ctx) })

// HistoryRequest asks for the latest finished sessions.
type HistoryRequest struct {
	Limit *Count `json:"limit,omitempty" flag:"-" jsonschema:"How many sessions (default: the historyLimit setting)."`
	All   bool   `json:"-" flag:"all" help:"go past historyLimit"`
}

// GetHistory lists them.
var GetHistory = Define(Spec{
	Name: "get_history", Route: "GET /api/history", List: "sessions", Summary: "List the finished sessions, newest first, and how each ended.",
}, func(ctx context.Context, e *engine.Engine, in HistoryRequest) ([]session.Entry, error) {
	if in.All {
		return e.History(ctx, -1)
	}
	return e.History(ctx, in.Limit.or(e.Settings.Current().HistoryLimit))
})

// Found is a session as its record has it. With a damaged record it has only its ID.
type Found struct {
	session.Facts
	Finished bool `json:"finished"`
}

// Name is its slot, where that is known, and its ID.
func (f Found) Name() string {
	if f.Slot == 0 {
		return string(f.ID)
	}
	return fmt.Sprintf("%s (%s)", f.Slot, f.ID)
}

// FindSession is for a face that asks before it acts, and must then act on the same session.
var FindSession = Define(Spec{}, onSession(func(_ context.Context, e *engine.Engine, id session.ID, _ InSession) (Found, error) {
	record, _ := e.Sessions.Find(string(id))
	record.ID = id
	return Found{record.Facts(), record.Phase == session.Finished}, nil
}))

// Path is a folder or a file.
type Path struct {
	Path string `json:"path"`
}

// GetWorkspace is where a session's files are.
var GetWorkspace = Define(Spec{}, getWorkspace)

func getWorkspace(_ context.Context, e *engine.Engine, in InSession) (Path, error) {
	record, err := e.Sessions.Find(in.Session)
	if _, missing := os.Stat(record.Workspace.Path); err == nil && missing != nil {
		err = fault.Failed("WORKSPACE_MISSING", "the workspace of %s is gone", record.ID).
			Next("If cleanup took it, multichat restore %s brings it back.", record.ID)
	}
	return Path{record.Workspace.Path}, err
}

// Closed is a session that has been ended.
type Closed struct {
	Session  session.ID         `json:"session"`
	Released bool               `json:"released" jsonschema:"False while a lease keeps its slot."`
	Lease    session.LeaseState `json:"lease"`
	Killed   proc.Killed        `json:"killed" jsonschema:"Programs that did not stop in time, and may not have saved."`
	Worktree string             `json:"-"` // that is kept
}

// CloseSession waits for its processes.
var CloseSession = Define(Spec{
	Name: "close_session", Route: "DELETE /api/sessions/{session}", Effect: Destroys,
	Summary: "End a live session and all that runs in it. Its work stays in its worktree and branch.",
}, onSession(func(ctx context.Context, e *engine.Engine, id session.ID, _ InSession) (Closed, error) {
	lease, err := e.Sessions.Close(ctx, id)
	closed := Closed{Session: id, Released: lease == session.LeaseNone, Lease: lease, Killed: e.Sessions.Killed(id)}
	if record, _ := e.Sessions.Read(id); record.HasWorktree() {
		closed.Worktree = record.Workspace.Path
	}
	return closed, err
}))

// PromptRequest asks for the instruction to paste into a chat.
type PromptRequest struct {
	Project string `json:"project,omitempty" help:"the <DIR> that the chat will work on (default: the current folder)"`
	Task    string `json:"task,omitempty" help:"the <TEXT> that labels its session (default: the chat chooses)"`
	Piped   bool   `json:"-"` // its reader may decode it by any Windows code page
}

// Prompt is that instruction.
type Prompt struct {
	Prompt string `json:"prompt"`
}

// GetPrompt spells out every path.
var GetPrompt = Define(Spec{}, func(_ context.Context, e *engine.Engine, in PromptRequest) (Prompt, error) {
	write := e.Sessions.Prompt
	if in.Piped {
		write = e.Sessions.PipedPrompt
	}
	text, err := write(cmp.Or(in.Project, "."), in.Task)
	return Prompt{text}, err
})
