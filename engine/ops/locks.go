package ops

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"multichat/engine"
	"multichat/engine/classify"
	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/resource"
	"multichat/engine/session"
	"multichat/engine/shell"
	"multichat/locks"
)

// ListLocks lists the resources that are held or wanted.
var ListLocks = Define(Spec{
	Name: "list_locks", Route: "GET /api/locks", List: "locks", Summary: "List who holds which resource, and who waits for it.",
}, func(ctx context.Context, e *engine.Engine, _ Nothing) ([]resource.Lock, error) {
	return e.Broker.List(ctx)
})

// ListDevices asks adb what is attached, which starts adb's server if need be.
var ListDevices = Define(Spec{}, func(ctx context.Context, e *engine.Engine, _ Nothing) ([]resource.Device, error) {
	return e.Broker.Devices(ctx)
})

// ExplainRequest is a command line, in one piece or in words.
type ExplainRequest struct {
	Line  []string `json:"commandLine" help:"a command line"`
	Shell string   `json:"shell,omitempty" help:"read the line as the shell <NAME> would: bash, zsh, sh, pwsh, powershell or cmd"`
}

// Explanation is what a session would show and lock for a command line.
type Explanation struct {
	Activity  classify.Activity `json:"activity"`
	Resources []locks.Resource  `json:"resources"`
}

func (x Explanation) String() string {
	return fmt.Sprintf("Activity: %s\nLocks: %s", x.Activity, cmp.Or(plain.Join(x.Resources), "nothing"))
}

// Explain reads the line with this process's variables.
var Explain = Define(Spec{
	Command: "explain [--shell NAME] COMMAND_LINE", Summary: "Show what a session would lock for a command line.",
}, func(ctx context.Context, e *engine.Engine, in ExplainRequest) (Explanation, error) {
	if in.Shell == "" {
		usual, err := shell.Find("")
		if in.Shell = usual.Name; err != nil {
			return Explanation{}, err
		}
	}
	syntax, err := shell.Syntax(in.Shell)
	if err != nil {
		return Explanation{}, err
	}
	result := classify.Line(syntax, strings.Join(in.Line, " "), resource.Surroundings(e.Settings.Current(), os.Environ()))
	resources, err := e.Broker.Needs(ctx, result)
	return Explanation{result.Activity, resources}, err
})

// LockRequest is resources, and how long to wait for them.
type LockRequest struct {
	Resources []string `json:"resources" flag:"-"`
	Wait      *Seconds `json:"wait,omitempty" help:"give up after <DURATION> and exit 3; 0 does not wait (default: no limit)"`
}

// request adds what a program needs to the resources that were named, so that all are taken at once.
func (in LockRequest) request(ctx context.Context, e *engine.Engine, program []string, notes io.Writer) (request resource.Request, err error) {
	request = resource.Request{Deadline: in.Wait.deadline(), Waiting: resource.Announce(notes)}
	if request.Resources, err = locks.ParseResources(in.Resources); err != nil {
		return request, fault.Invalid("RESOURCE_INVALID", "%w", err).Next("Use a short name, such as db or android:serial:emulator-5554.")
	}
	if len(program) > 0 {
		request.Resources, err = e.Broker.Including(ctx, request.Resources, program, os.Environ())
	}
	return request, err
}

func onStreams(program []string, streams Streams) *exec.Cmd {
	cmd := proc.Command(program[0], program[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = streams.In, streams.Out, streams.Err
	return cmd
}

// Lock runs a program while it holds the resources, as part of the session that
// this process runs in, and returns its exit code.
func (h *Home) Lock(ctx context.Context, in LockRequest, program []string, streams Streams) (int, error) {
	request, err := in.request(ctx, h.e, program, streams.Err)
	if err != nil {
		return 0, err
	}
	cmd := onStreams(program, streams)
	request.Session, cmd.Env = h.e.Broker.Caller(), session.ForProgram(cmd.Environ(), cmd.Path)
	return h.e.Broker.Run(ctx, request, cmd)
}

// Hold is Lock for work that is no program, such as a PowerShell script block: it
// prints a line once it has the resources, and keeps them until its input ends.
func (h *Home) Hold(ctx context.Context, of InSession, in LockRequest, streams Streams) error {
	request, err := in.request(ctx, h.e, nil, streams.Err)
	if err == nil {
		request.Session, err = h.e.Sessions.Identify(of.Session)
	}
	if err != nil {
		return err
	}
	request.Command, request.Program, request.Lasting = "Invoke-WithChatResource", "Invoke-WithChatResource", true
	ctx, done := context.WithCancel(ctx)
	defer done()
	go func() {
		_, _ = io.Copy(io.Discard, streams.In)
		done()
	}()
	hold, err := h.e.Broker.Acquire(ctx, request)
	if err != nil {
		return err
	}
	defer hold.Release()
	fmt.Fprintln(streams.Out, "held")
	<-ctx.Done()
	return nil
}
