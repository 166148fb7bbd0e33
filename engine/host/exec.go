package host

import (
	"context"
	"os"
	"os/exec"

	"multichat/engine/environ"
	"multichat/engine/fault"
	"multichat/engine/proc"
	"multichat/engine/resource"
	"multichat/engine/session"
)

// The client of an Exec runs the program itself, so that it has the caller's own
// terminal or pipes. The host says where and with what, and records its processes:
// they are the session's, and end with it.

// A placement is the host's first answer.
type placement struct {
	Path, Dir string
	Env       []string
}

// command finds a program as the session would. Its processes carry the session's mark too.
func (h *Host) command(program Program) (cmd *exec.Cmd, err error) {
	if len(program.Args) == 0 {
		return nil, fault.Invalid("USAGE", "no program was given").Next("Give a program and its arguments.")
	}
	if program.Path == "" && !IsName(program.Args[0]) {
		if program, err = Find(program.Args, h.Dir()); err != nil {
			return nil, err
		}
	}
	cmd = program.Command(h.Owner, h.Env())
	cmd.Env = append(cmd.Env, h.NewGroup().Mark)
	return cmd, cmd.Err
}

// exec answers each group that the client names. An empty one says that the
// program has ended, and is answered with whether the session ends with it.
func (h *Host) exec(c *Conn, program Program) {
	e := &Entry{table: h.Jobs, job: Job{Command: program.String()}}
	cmd, err := h.command(program)
	if err == nil {
		_, err = e.Begin()
	}
	if err != nil {
		_ = c.Send(nil, err)
		return
	}
	_ = c.Send(placement{cmd.Path, cmd.Dir, cmd.Env}, nil)
	var tracked proc.Group
	for {
		var group proc.Group
		if err = c.Receive(&group); err != nil || group.Mark == "" {
			break
		}
		tracked = group
		_ = c.Send(nil, h.Track(group))
	}
	if err != nil && tracked.Mark != "" { // the client was killed, and nobody attends its program
		h.Stop(tracked.Members, nil)
	}
	h.ForgetIfEmpty(tracked)
	h.Relay.Sweep()
	e.End(0, false, nil, func(Job) {})
	_ = c.Send(h.Jobs.checkIdle(), nil)
}

// ForgetIfEmpty is for a group whose leader has ended.
func (h *Host) ForgetIfEmpty(group proc.Group) {
	if group.Mark != "" && (group.Leader.PID == 0 || !group.Outlived()) {
		h.Forget(group)
	}
}

// callerVariables describe where the caller sits. They replace those of whoever started the session.
var callerVariables = []string{
	"TERM", "COLORTERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "NO_COLOR", "COLUMNS", "LINES", "WT_PROFILE_ID",
	"SSH_CONNECTION", "SSH_AUTH_SOCK", "DISPLAY", "WAYLAND_DISPLAY", resource.TokenVariable,
}

// Streams are the caller's own.
type Streams struct{ In, Out, Err *os.File }

// An Execution is a program that a session has made room for.
type Execution struct {
	conn *Conn
	id   session.ID
	cmd  *exec.Cmd
}

// Place asks a live session for room. Run must follow.
func Place(ctx context.Context, store *session.Store, id session.ID, program Program) (*Execution, error) {
	c, err := Dial(ctx, store, id, Exec, program)
	if err != nil {
		return nil, err
	}
	var at placement
	if err := c.exchange(ctx, nil, &at); err != nil {
		_ = c.Close()
		if MayHaveRun(err) { // it has not, since that is this side's part
			err = session.HasFinished(id)
		}
		return nil, err
	}
	cmd := proc.Command(at.Path, program.Args[1:]...)
	cmd.Args[0], cmd.Dir, cmd.Env = program.Args[0], at.Dir, environ.WithOwn(environ.OnOwnTerminal(at.Env), callerVariables...)
	return &Execution{c, id, cmd}, nil
}

// exchange sends a value, unless that is nil, and takes its answer.
func (c *Conn) exchange(ctx context.Context, value, answer any) error {
	ctx, cancel := patiently(ctx, 0)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = c.Close() })()
	if value != nil {
		_ = c.Send(value, nil) // the answer will not come either
	}
	return unanswered(ctx, c.Receive(answer))
}

// Run runs the program under the locks that it needs, and returns its exit code.
// last says that a borrowed slot is now being given back.
func (x *Execution) Run(ctx context.Context, broker *resource.Broker, streams Streams) (code int, last bool, err error) {
	defer x.conn.Close()
	x.cmd.Stdin, x.cmd.Stdout, x.cmd.Stderr = streams.In, streams.Out, streams.Err
	request := resource.Request{Session: x.id, Waiting: resource.Announce(streams.Err), Track: func(group proc.Group) error { return x.conn.exchange(ctx, group, nil) }}
	if request.Resources, err = broker.Including(ctx, nil, x.cmd.Args, x.cmd.Env); err == nil {
		code, err = broker.Run(ctx, request, x.cmd)
	}
	_ = x.conn.exchange(context.WithoutCancel(ctx), proc.Group{}, &last) // the session may have ended meanwhile
	return code, last, err
}

// ServeBorrowed is the life of a finished session that was given a slot for programs to
// run in. It ends with the last of them, or with its starter if that brought none.
func (h *Host) ServeBorrowed(starterGone <-chan struct{}) error {
	ctx, end := context.WithCancel(h.Context())
	defer end()
	h.Jobs.onIdle = end
	h.Serve(nil)
	select {
	case <-starterGone:
		h.Jobs.checkIdle()
	case <-ctx.Done():
	}
	<-ctx.Done()
	return h.Finish(session.Exited, 0)
}
