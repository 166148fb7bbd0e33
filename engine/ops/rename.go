package ops

import (
	"context"
	"fmt"

	"multichat/engine"
	"multichat/engine/fault"
	"multichat/engine/host"
	"multichat/engine/plain"
	"multichat/engine/session"
)

// RenameRequest is a new task for a session.
type RenameRequest struct {
	InSession
	Task string `json:"task" jsonschema:"The new title."`
}

// Renamed is a session with its new task.
type Renamed struct {
	session.Facts
	Was string `json:"previousTask"`
}

func (r Renamed) String() string {
	before := r.Facts
	before.Task = r.Was
	return fmt.Sprintf("Renamed %s to \"%s\".", before.Name(), plain.Clip(r.Task, 200))
}

// Rename changes only the label.
var Rename = Define(Spec{
	Name: "rename_session", Route: "POST /api/sessions/{session}/rename", Command: "rename SESSION TASK", Effect: Adds,
	Summary: "Give a live or finished session a new task. Its branch and its worktree keep their names.",
}, onSession(func(ctx context.Context, e *engine.Engine, id session.ID, in RenameRequest) (Renamed, error) {
	task, err := session.NewTask(in.Task)
	if err != nil {
		return Renamed{}, err
	}
	record, _ := e.Sessions.Find(string(id)) // renaming reports what is wrong with it
	renamed := Renamed{record.Facts(), record.Task}
	renamed.Task = task
	for {
		if owned, err := e.Sessions.Rename(ctx, id, task); !owned {
			return renamed, err
		}
		switch _, err := host.Ask[Nothing](ctx, e.Sessions, id, host.Rename, task, 0); {
		case fault.Is(err, "NO_TERMINAL"): // an earlier release's answer to any request that it does not know
			return renamed, host.OtherVersion(record)
		case !fault.Is(err, "SESSION_FINISHED"):
			return renamed, err
		}
		if err := e.Sessions.Await(ctx, id); err != nil {
			return renamed, err
		}
	}
}))
