package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"multichat/engine/agent"
	"multichat/engine/check"
	"multichat/engine/host"
	"multichat/engine/plain"
	"multichat/engine/resource"
	"multichat/engine/room"
	"multichat/engine/session"
	"multichat/engine/shell"
	"multichat/engine/terminal"
)

// Start is what any kind of session is started with. Its Kind says what it runs.
type Start struct {
	session.Request
	// Device is a serial number, or "any", to hold for the whole session.
	Device string
	// Shell is the name of a session's shell. Without one it is the user's own.
	Shell string
	// Prompt is the first one for the agent of its Launch.
	Prompt string
	// Owner is the chat that a session of KindRoom is for, and Notice is what its model is told with its first command.
	Owner  room.Owner `json:",omitzero"`
	Notice string     `json:",omitempty"`
	// Continue runs what the resumed session last hosted, in place of a Launch.
	Continue bool
	Size     terminal.Size
	// AwaitViewer holds the program back for the caller, who attaches next.
	AwaitViewer bool
	// Together has a detached host wait, once the workspace is made, for its starter's word to go on.
	Together bool `json:",omitempty"`
	// ReportsProgress asks a detached host for that, which a starter of an earlier release would take for its report.
	ReportsProgress bool `json:",omitempty"`
}

// own makes this process a session's host, which the caller closes. If it fails, nothing is left behind.
// A session that is reached only through its socket does not start without one.
func (e *Engine) own(ctx context.Context, start Start, needsSocket bool) (*host.Host, error) {
	if start.Kind != session.KindExec {
		if err := e.readyToResume(ctx, start.Request); err != nil {
			return nil, err
		}
	}
	var serial string
	var device *resource.Hold
	if start.Protocol = host.Protocol; start.Device != "" {
		start.Admit = func(ctx context.Context, id session.ID) (err error) {
			serial, device, err = e.Broker.Device(ctx, id, start.Device)
			return err
		}
	}
	owner, err := e.Sessions.Start(ctx, start.Request)
	if err != nil {
		device.Release()
		return nil, err
	}
	if device != nil {
		owner.GiveDevice(serial)
		owner.AtEnd(device.Release)
	}
	e.runChoresFor(owner)
	h, err := host.New(owner, e.Broker)
	if err != nil && needsSocket {
		return nil, errors.Join(err, owner.Finish(session.Failed, 0))
	}
	h.Checks = check.Serve(h, e.Cleanup)
	return h, nil
}

// Converse runs a session's shell in this process, for the chat or person at streams, and returns its exit code.
func (e *Engine) Converse(ctx context.Context, start Start, streams host.Streams, paint func(session.Slot, string) string) (int, error) {
	sh, err := shell.Find(start.Shell)
	if err != nil {
		return 0, err
	}
	start.Kind, start.Program = session.KindShell, sh.Name
	var h *host.Host
	code, err := shell.Serve(ctx, shell.Options{
		Shell: sh, In: streams.In, Out: streams.Out, Settings: e.Settings.Current, Paint: paint,
		Start: func(ctx context.Context, placed func(session.Slot), progress func(string)) (_ *host.Host, err error) {
			start.Placed, start.Progress = placed, progress
			h, err = e.own(ctx, start, false)
			return h, err
		},
	})
	if h != nil {
		h.Close()
	}
	return code, err
}

// RunBetween runs a session's program in this process, between streams, until it ends.
func (e *Engine) RunBetween(ctx context.Context, start Start, streams host.Streams) (terminal.Outcome, error) {
	return e.runTerminal(ctx, start, &streams, func(h *host.Host) func() {
		for _, note := range h.Notes() {
			fmt.Fprintln(streams.Err, plain.Text(note))
		}
		return nil
	})
}

// runTerminal tells owned of the session, which returns what to call once its program has started.
func (e *Engine) runTerminal(ctx context.Context, start Start, streams *host.Streams, owned func(*host.Host) func()) (terminal.Outcome, error) {
	dir, launch := start.Workspace.Project, *cmp.Or(start.Launch, &agent.Launch{})
	if start.Resume != "" {
		record, _ := e.Sessions.Read(start.Resume) // resuming reports what is wrong with it
		if dir = record.Workspace.Dir(); start.Continue && record.Relaunch() != nil {
			launch = *record.Relaunch()
		}
	}
	program, err := e.terminalProgram(launch.Words(), start.Shell, dir)
	if err != nil {
		return terminal.Outcome{}, err
	}
	if launch.Piped = streams != nil; len(launch.Args) == 0 {
		launch.Args, launch.Shell = program.Args, true
	}
	start.Kind, start.Program, start.Launch = session.KindTerminal, program.String(), &launch
	h, err := e.own(ctx, start, true)
	if err != nil {
		return terminal.Outcome{}, err
	}
	defer h.Close()
	options := terminal.Options{
		Program: program, Launch: launch, Prompt: start.Prompt, Continues: start.Continue,
		Size: start.Size, AwaitViewer: start.AwaitViewer, Streams: streams, Started: owned(h),
	}
	if h.Project().Setup != "" {
		options.SetUp = func(ctx context.Context, out io.Writer) int { return shell.SetUp(ctx, h, out) }
	}
	return terminal.Run(h, options)
}

// readyToResume puts the worktree of the session to be resumed in place, if
// there is one, unless the request asks for what that session cannot give.
func (e *Engine) readyToResume(ctx context.Context, request session.Request) error {
	if request.Resume == "" {
		return nil
	}
	record, err := e.Cleanup.Follow(ctx, request.Resume, request.Workspace.Project)
	if err == nil {
		err = request.CheckResume(record)
	}
	if err == nil && e.Cleanup.InTrash(record.ID) {
		_, err = e.Cleanup.Restore(ctx, record.ID)
	}
	return err
}
