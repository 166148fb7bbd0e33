package ops

import (
	"context"
	"fmt"

	"multichat/engine"
	"multichat/engine/agent"
	"multichat/engine/fault"
	"multichat/engine/host"
	"multichat/engine/session"
	"multichat/engine/shell"
	"multichat/engine/terminal"
	"multichat/engine/workspace"
)

// StartRequest is a session that a user or a tool asks for.
type StartRequest struct {
	Project      string   `json:"project,omitempty" help:"the project's <DIR> (default: the current folder)" jsonschema:"The project's folder (default: the one that the server runs in)."`
	Task         string   `json:"task,omitempty" help:"<TEXT> that labels the session and names its branch" jsonschema:"A short title, which labels the session and names its branch."`
	NoWorktree   bool     `json:"noWorktree,omitempty" jsonschema:"Work in the project itself."`
	Shell        string   `json:"shell,omitempty" help:"<NAME>: bash, zsh, sh, pwsh, powershell or cmd (default: your own)" jsonschema:"bash, zsh, sh, pwsh, powershell or cmd (default: the user's own)."`
	Agent        string   `json:"agent,omitempty" help:"run the agent <NAME>, from the agents setting or the PATH" jsonschema:"An agent's name. It runs on a terminal of its own, in place of the shell."`
	Prompt       string   `json:"prompt,omitempty" stdin:"" help:"the agent's first prompt, as <TEXT> or - for standard input" jsonschema:"The agent's first prompt. Without a task, its first words are the task."`
	Program      []string `json:"program,omitempty" jsonschema:"A program and its arguments, to run like an agent."`
	From         string   `json:"from,omitempty" help:"start from <REF> (default: the project's HEAD)" jsonschema:"The ref to start from (default: the project's HEAD)."`
	BaseRef      string   `json:"baseRef,omitempty" help:"start from <REF>, only if it is at --base-sha" jsonschema:"Start from this ref, only if it is at baseSha."`
	BaseSHA      string   `json:"baseSha,omitempty" help:"the full <SHA> that --base-ref must name"`
	CanonicalRef string   `json:"canonicalRef,omitempty" help:"the <REF> that the work is meant for (default: the branch it starts from)" jsonschema:"The ref that the work is meant for."`
	Device       string   `json:"device,omitempty" help:"hold the Android device <SERIAL>, or any free one with \"any\"" jsonschema:"An Android serial to hold for the whole session, or any."`
	Resume       string   `json:"resume,omitempty" help:"continue the finished <SESSION> in its worktree" jsonschema:"A finished session to continue in its own worktree."`
	Timeout      Seconds  `json:"timeoutSeconds,omitempty" flag:"-"`

	// Terminal puts the shell on a terminal too, for a person and not for tools.
	Terminal bool `json:"-"`
	Size     Size `json:"-"`
	// Continue, with Resume, runs what that session last hosted, and an agent with its conversation.
	Continue bool `json:"-"`
	// AwaitViewer holds a terminal's program back for the caller, who attaches next.
	AwaitViewer bool `json:"-"`
	// Progress, if set, is told how far a slow step of the start has come, and then "" as that ends.
	Progress func(step string) `json:"-"`
}

// Size is a terminal's, in cells.
type Size = terminal.Size

// Streams are the caller's own.
type Streams = host.Streams

// OnTerminal reports whether the session runs a program on a terminal of its own.
func (in StartRequest) OnTerminal() bool {
	return in.Terminal || in.Continue || in.Agent != "" || len(in.Program) > 0
}

func (in StartRequest) start(e *engine.Engine) (start engine.Start, err error) {
	start = engine.Start{Device: in.Device, Shell: in.Shell, Continue: in.Continue, Size: in.Size, AwaitViewer: in.AwaitViewer}
	start.Task, start.Kind, start.Progress = in.Task, session.KindShell, in.Progress
	start.Workspace = workspace.Request{Project: in.Project, InPlace: in.NoWorktree, From: in.From, BaseRef: in.BaseRef, BaseSHA: in.BaseSHA, CanonicalRef: in.CanonicalRef}
	if in.OnTerminal() {
		start.Kind = session.KindTerminal
	}
	launch, err := in.launch(e)
	if start.Launch = launch; in.Prompt != "" && err == nil {
		start.Prompt, err = agent.Prompt(in.Prompt)
	}
	if in.Task == "" && in.Resume == "" {
		start.Task = agent.Task(start.Prompt)
	}
	if in.Resume != "" && err == nil {
		start.Resume, err = e.Sessions.Identify(in.Resume)
	}
	return start, err
}

// launch is nil for a session with no terminal.
func (in StartRequest) launch(e *engine.Engine) (_ *agent.Launch, err error) {
	launch := agent.Hosted(in.Program)
	switch {
	case in.Agent != "" && len(in.Program) > 0:
		err = fault.Invalid("USAGE", "both an agent and a program were given").Next("Leave one of them out.")
	case in.Agent != "":
		launch, err = namedAgent(e.Settings.Current(), in.Agent)
	}
	if err == nil && in.Prompt != "" && launch.Name == "" {
		err = fault.Invalid("NO_AGENT", "a prompt needs an agent, and this session would run none").
			Next("Name one with --agent. The agents setting makes one of any program.")
	}
	if err != nil || !in.OnTerminal() {
		return nil, err
	}
	return &launch, nil
}

// Started is a session that has been left to run.
type Started struct {
	engine.Started
	Setup *shell.Outcome `json:"setup,omitempty" jsonschema:"For a shell: the project's setup command. Unless its state is DONE, call wait_command."`
}

// StartSession starts one in a process of its own.
var StartSession = Define(Spec{
	Name: "start_session", Route: "POST /api/sessions", Effect: Executes,
	Summary: "Start a session with its own Git worktree, branch, port and persistent shell. It lasts until it is closed, even if this server stops. " +
		"With an agent and a prompt, that agent begins on it: follow with wait_agents and send_prompt.",
}, startSession)

func startSession(ctx context.Context, e *engine.Engine, in StartRequest) (result Started, _ error) {
	start, err := in.start(e)
	if err == nil {
		result.Started, err = e.StartDetached(ctx, start)
	}
	if err != nil || in.OnTerminal() {
		return result, err
	}
	setup, err := askShell(ctx, e, result.ID, shell.ToolRequest{Patience: in.Timeout.orForever()})
	if result.Setup = &setup; err != nil {
		return result, fmt.Errorf("after starting %s: %w", result.ID, err)
	}
	if record, err := e.Sessions.Find(string(result.ID)); err == nil { // the facts are from before the setup
		result.SetupExit = record.SetupExit
	}
	return result, nil
}

// ResumeRequest is a StartRequest for a finished session.
type ResumeRequest struct {
	InSession
	Task    string   `json:"task,omitempty" jsonschema:"A new title."`
	Shell   string   `json:"shell,omitempty" jsonschema:"As for start_session."`
	Agent   string   `json:"agent,omitempty" jsonschema:"As for start_session."`
	Program []string `json:"program,omitempty" jsonschema:"As for start_session."`
	Timeout Seconds  `json:"timeoutSeconds,omitempty"`
}

var _ = Define(Spec{
	Name: "resume_session", Route: "POST /api/sessions/{session}/resume", Effect: Executes,
	Summary: "Continue a finished session in its own worktree, which is brought back from the trash if need be. It answers as start_session does. " +
		"It runs a new shell or agent: to bring an agent back with its conversation, call resume_sessions.",
}, func(ctx context.Context, e *engine.Engine, in ResumeRequest) (Started, error) {
	return startSession(ctx, e, StartRequest{Resume: in.Session, Task: in.Task, Shell: in.Shell, Agent: in.Agent, Program: in.Program, Timeout: in.Timeout})
})

// Converse runs a session's shell in this process, for the chat or person at streams,
// and returns its exit code. paint colours the slot's name on a terminal.
func (h *Home) Converse(ctx context.Context, in StartRequest, streams Streams, paint func(session.Slot, string) string) (int, error) {
	start, err := in.start(h.e)
	if err != nil {
		return 0, err
	}
	return h.e.Converse(ctx, start, streams, paint)
}

// RunBetween runs a session's program in this process, between pipes or files, until it ends.
func (h *Home) RunBetween(ctx context.Context, in StartRequest, streams Streams) (terminal.Outcome, error) {
	start, err := in.start(h.e)
	if err != nil {
		return terminal.Outcome{}, err
	}
	return h.e.RunBetween(ctx, start, streams)
}

// Shells lists the shells that a session can drive.
func Shells() []string { return shell.Names() }
