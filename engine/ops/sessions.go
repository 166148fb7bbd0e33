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
	return onSuited(nil, run)
}

// onSuited is onSession for an operation that takes, of several sessions with one task, the one that suits it.
func onSuited[Request interface{ sessionName() string }, Result any](
	suits func(session.Record) bool, run func(context.Context, *engine.Engine, session.ID, Request) (Result, error),
) func(context.Context, *engine.Engine, Request) (Result, error) {
	return func(ctx context.Context, e *engine.Engine, in Request) (none Result, _ error) {
		id, err := e.Sessions.IdentifyAmong(in.sessionName(), suits)
		if err != nil {
			return none, err
		}
		return run(ctx, e, id, in)
	}
}

func isLive(record session.Record) bool    { return record.Phase != session.Finished }
func isRemoved(record session.Record) bool { return !record.Removed.IsZero() }

func (in InSession) sessionName() string { return in.Session }

// In names a session by its ID.
func In(id session.ID) InSession { return InSession{string(id)} }

// StatusRequest asks for the slot table.
type StatusRequest struct {
	Interrupted bool `json:"interrupted,omitempty" help:"with --json, list the interrupted sessions too" jsonschema:"List the interrupted sessions too."`
}

// Overview is the slot table, and if they were asked for, the sessions that were interrupted.
type Overview struct {
	Status
	Interrupted []Interrupted `json:"interrupted,omitzero"`
}

// GetStatus reads the slot index alone, and is cheap. For the interrupted sessions it may have to wait for Git.
var GetStatus = Define(Spec{
	Name: "get_status", Route: "GET /api/sessions",
	Summary: "List the live sessions: slot, project, task, activity, agent, workspace, branch, port and Git summary.",
}, func(ctx context.Context, e *engine.Engine, in StatusRequest) (overview Overview, err error) {
	if overview.Status, err = e.Status(ctx); in.Interrupted {
		overview.Interrupted, _ = e.Interrupted(ctx) // the live ones matter more, and ListInterrupted says what is wrong
	}
	return overview, cmp.Or(err, context.Cause(ctx))
})

// HistoryRequest asks for the latest finished sessions.
type HistoryRequest struct {
	Limit *Count `json:"limit,omitempty" flag:"-" jsonschema:"How many sessions (default: the historyLimit setting)."`
	All   bool   `json:"-" flag:"all" help:"go past historyLimit"`
}

// GetHistory lists them.
var GetHistory = Define(Spec{
	Name: "get_history", Route: "GET /api/history", List: "sessions", Summary: "List the finished sessions, newest first, and how each ended.",
}, func(ctx context.Context, e *engine.Engine, in HistoryRequest) ([]session.Entry, error) {
	limit := in.Limit.or(e.Settings.Current().HistoryLimit)
	if in.All {
		limit = -1
	}
	entries, err := e.History(ctx, limit)
	interrupted, _ := e.Interrupted(ctx) // ListInterrupted says what is wrong
	for i := range entries {
		entries[i].Interrupted = isAmong(interrupted, entries[i].ID)
	}
	return entries, err
})

// Found is a session as its record has it. With a damaged record it has only its ID.
type Found struct {
	session.Facts
	Finished bool `json:"finished"`
}

// Name begins with its slot, while it has one.
func (f Found) Name() string {
	if f.Slot == 0 || f.Finished {
		return f.Facts.Name()
	}
	return fmt.Sprintf("%s %s", f.Slot, f.Facts.Name())
}

// These are for a face that asks before it acts, and must then act on the same sessions. No name means the current one.
var (
	FindSessions  = finder(nil)
	FindToClose   = finder(isLive)
	FindToRestore = finder(isRemoved)
)

func finder(suits func(session.Record) bool) Op[SomeSessions, []Found] {
	return Define(Spec{}, func(_ context.Context, e *engine.Engine, in SomeSessions) (found []Found, _ error) {
		if len(in.Sessions) == 0 {
			in.Sessions = []string{""}
		}
		ids, err := in.identifyAmong(e, suits)
		for _, id := range ids {
			record, _ := e.Sessions.Find(string(id))
			record.ID = id
			found = append(found, Found{record.Facts(), record.Phase == session.Finished})
		}
		return found, err
	})
}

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
	Session   session.ID         `json:"session"`
	Released  bool               `json:"released" jsonschema:"False while a lease keeps its slot."`
	Lease     session.LeaseState `json:"lease"`
	Killed    proc.Killed        `json:"killed" jsonschema:"Programs that did not stop in time, and may not have saved."`
	Worktree  string             `json:"-"` // that is kept
	Dismissed bool               `json:"dismissed,omitempty" jsonschema:"It had been interrupted, and is no longer listed as such."`
}

// CloseSession waits for its processes.
var CloseSession = Define(Spec{
	Name: "close_session", Route: "DELETE /api/sessions/{session}", Effect: Destroys,
	Summary: "End a live session and all that runs in it. Its work stays in its worktree and branch. An interrupted session is dismissed.",
}, onSuited(isLive, func(ctx context.Context, e *engine.Engine, id session.ID, _ InSession) (Closed, error) {
	lease, err := e.Sessions.Close(ctx, id)
	closed := Closed{Session: id, Released: lease == session.LeaseNone, Lease: lease, Killed: e.Sessions.Killed(id)}
	record, _ := e.Sessions.Read(id)
	if record.HasWorktree() {
		closed.Worktree = record.Workspace.Path
	}
	if fault.Is(err, "SESSION_FINISHED") {
		if interrupted, _ := e.Interrupted(ctx); isAmong(interrupted, id) { // in doubt it has only finished
			closed.Dismissed, err = true, nil
		}
	}
	if err == nil && e.Sessions.IsCutOff(record) { // its owner may also have died unseen
		err = e.Sessions.Dismiss(id)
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
