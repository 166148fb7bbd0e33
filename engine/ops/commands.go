package ops

import (
	"context"
	"time"

	"multichat/engine"
	"multichat/engine/host"
	"multichat/engine/session"
	"multichat/engine/shell"
)

// The commands of a session that start_session made.

func askShell(ctx context.Context, e *engine.Engine, id session.ID, request shell.ToolRequest) (shell.Outcome, error) {
	return host.Ask[shell.Outcome](ctx, e.Sessions, id, host.Run, request, request.Patience)
}

type waitRequest struct {
	InSession
	Timeout Seconds `json:"timeoutSeconds,omitempty"`
}

type runRequest struct {
	InSession
	Command string  `json:"command" jsonschema:"A command line or a script of several lines, for the session's shell."`
	Timeout Seconds `json:"timeoutSeconds,omitempty"`
}

var _ = Define(Spec{
	Name: "run_command", Route: "POST /api/sessions/{session}/run", Effect: Executes,
	Summary: "Run a command in a session's shell, which keeps its folder and variables. It has no input, and first waits for any device or resource that it needs. " +
		"Unless the state is DONE on return, call wait_command or interrupt_command. Start a server with `:bg COMMAND`; `:jobs` and `:stop N` manage those.",
}, onSession(func(ctx context.Context, e *engine.Engine, id session.ID, in runRequest) (shell.Outcome, error) {
	return askShell(ctx, e, id, shell.ToolRequest{Command: &in.Command, Patience: in.Timeout.orForever()})
}))

var _ = Define(Spec{
	Name: "wait_command", Route: "POST /api/sessions/{session}/wait", Effect: Adds, Summary: "Wait for a session's latest command, and take its new output.",
}, onSession(func(ctx context.Context, e *engine.Engine, id session.ID, in waitRequest) (shell.Outcome, error) {
	return askShell(ctx, e, id, shell.ToolRequest{Patience: in.Timeout.orForever()})
}))

var _ = Define(Spec{
	Name: "interrupt_command", Route: "POST /api/sessions/{session}/interrupt", Effect: Destroys,
	Summary: "Abort a session's running command and all that it started. The session goes on.",
}, onSession(func(ctx context.Context, e *engine.Engine, id session.ID, _ InSession) (shell.Outcome, error) {
	return askShell(ctx, e, id, shell.ToolRequest{Interrupt: true, Patience: UsualWait})
}))

// UsualWait stays under the minute after which most MCP clients give up.
const UsualWait = 45 * time.Second
