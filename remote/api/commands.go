package api

import (
	"context"
	"fmt"

	"multichat/engine"
	"multichat/engine/proc"
	"multichat/engine/session"
	"multichat/engine/shell"
	"multichat/engine/terminal"
	"multichat/engine/workspace"
)

type startSession struct {
	Project      string `json:"project,omitempty" jsonschema:"The project's folder (default: the one that the server runs in)."`
	Task         string `json:"task,omitempty" jsonschema:"A short title, which labels the session and names its branch."`
	Shell        string `json:"shell,omitempty" jsonschema:"bash, zsh, sh, pwsh, powershell or cmd (default: the user's own)."`
	NoWorktree   bool   `json:"noWorktree,omitempty" jsonschema:"Work in the project itself."`
	From         string `json:"from,omitempty" jsonschema:"The ref to start from (default: the project's HEAD)."`
	BaseRef      string `json:"baseRef,omitempty" jsonschema:"Start from this ref, only if it is at baseSha."`
	BaseSHA      string `json:"baseSha,omitempty"`
	CanonicalRef string `json:"canonicalRef,omitempty" jsonschema:"The ref that the work is meant for."`
	Device       string `json:"device,omitempty" jsonschema:"An Android serial to hold for the whole session, or any."`
	Resume       string `json:"resume,omitempty" jsonschema:"A finished session to continue in its own worktree."`
	patience
}

type started struct {
	terminal.Started
	Setup shell.Outcome `json:"setup" jsonschema:"The project's setup command. Unless its state is DONE, call wait_command."`
}

type runCommand struct {
	inSession
	Command string `json:"command" jsonschema:"A command line or a script of several lines, for the session's shell."`
	patience
}

type waitCommand struct {
	inSession
	patience
}

type closed struct {
	Session  session.ID         `json:"session"`
	Released bool               `json:"released" jsonschema:"False while a lease keeps its slot."`
	Lease    session.LeaseState `json:"lease"`
	Killed   proc.Killed        `json:"killed" jsonschema:"Programs that did not stop in time, and may not have saved."`
}

func commandOperations(e *engine.Engine) []operation {
	return []operation{
		define("start_session", "POST /api/sessions", executes,
			"Start a session with its own Git worktree, branch, port and persistent shell. It lasts until it is closed, even if this server stops.",
			func(ctx context.Context, in startSession) (started, error) { return in.run(ctx, e) }),
		define("run_command", "POST /api/sessions/{session}/run", executes,
			"Run a command in a session's shell, which keeps its folder and variables. It has no input, and first waits for any device or resource that it needs. "+
				"Unless the state is DONE on return, call wait_command or interrupt_command. Start a server with `:bg COMMAND`; `:jobs` and `:stop N` manage those.",
			func(ctx context.Context, in runCommand) (shell.Outcome, error) {
				return e.Order(ctx, in.Session, shell.Order{Command: &in.Command, Patience: in.duration()})
			}),
		define("wait_command", "POST /api/sessions/{session}/wait", adds, "Wait for a session's latest command, and take its new output.",
			func(ctx context.Context, in waitCommand) (shell.Outcome, error) {
				return e.Order(ctx, in.Session, shell.Order{Patience: in.duration()})
			}),
		define("interrupt_command", "POST /api/sessions/{session}/interrupt", destroys, "Abort a session's running command and all that it started. The session goes on.",
			func(ctx context.Context, in inSession) (shell.Outcome, error) {
				return e.Order(ctx, in.Session, shell.Order{Interrupt: true, Patience: usualWait})
			}),
		define("close_session", "DELETE /api/sessions/{session}", destroys, "End a live session and all that runs in it. Its work stays in its worktree and branch.",
			func(ctx context.Context, in inSession) (closed, error) {
				id, err := e.Sessions.Identify(in.Session)
				if err != nil {
					return closed{}, err
				}
				lease, err := e.Sessions.Close(ctx, id)
				return closed{id, lease == session.LeaseNone, lease, e.Sessions.Killed(id)}, err
			}),
	}
}

func (in startSession) run(ctx context.Context, e *engine.Engine) (result started, err error) {
	request := engine.DrivenRequest{Shell: in.Shell}
	o := &request.Options
	o.Task, o.Device = in.Task, in.Device
	o.Workspace = workspace.Request{Project: in.Project, InPlace: in.NoWorktree, From: in.From, BaseRef: in.BaseRef, BaseSHA: in.BaseSHA, CanonicalRef: in.CanonicalRef}
	if in.Resume != "" {
		if o.Resume, err = e.Sessions.Identify(in.Resume); err != nil {
			return result, err
		}
	}
	if result.Started, err = e.StartDriven(ctx, request); err != nil {
		return result, err
	}
	if result.Setup, err = e.Order(ctx, string(result.ID), shell.Order{Patience: in.duration()}); err != nil {
		return result, fmt.Errorf("after starting %s: %w", result.ID, err)
	}
	if record, err := e.Sessions.Find(string(result.ID)); err == nil { // the facts are from before the setup
		result.SetupExit = record.SetupExit
	}
	return result, nil
}
