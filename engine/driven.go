package engine

import (
	"context"
	"errors"
	"io"
	"os"

	"multichat/engine/fault"
	"multichat/engine/proc"
	"multichat/engine/session"
	"multichat/engine/shell"
	"multichat/engine/terminal"
)

// DrivenRequest is a session that programs drive, with Order.
type DrivenRequest struct {
	Options SessionOptions
	Shell   string
}

// StartDriven starts such a session in a process of its own, which outlives this
// one. It does not wait for the project's setup command.
func (e *Engine) StartDriven(ctx context.Context, request DrivenRequest) (terminal.Started, error) {
	host := proc.Again("obey")
	host.Env = append(os.Environ(), e.Home.Env()...)
	return terminal.Launch(ctx, host, request)
}

// Obey is that process.
func (e *Engine) Obey(ctx context.Context, in io.Reader, out io.Writer) error {
	var request DrivenRequest
	return terminal.Launched(ctx, in, out, &request, func(ctx context.Context, started func(*session.Owner)) error {
		sh, err := shell.Find(request.Shell)
		if err != nil {
			return err
		}
		request.Options.Kind, request.Options.Program = session.KindShell, sh.Name
		owner, err := e.StartSession(ctx, request.Options)
		if err != nil {
			return err
		}
		_ = os.Chdir(e.Home.State) // the caller's folder may be a worktree that is removed meanwhile
		listener, err := terminal.Listen(owner.Folder())
		if err != nil {
			return errors.Join(err, owner.Finish(session.Failed, 0))
		}
		started(owner)
		return shell.Obey(owner, shell.Options{
			Shell: sh, Settings: e.Settings.Current, Broker: e.Broker,
			Prepare: func(ctx context.Context, owner *session.Owner, out io.Writer) int {
				return e.Prepare(ctx, owner, request.Options, out)
			},
		}, listener)
	})
}

// Order gives an order to a session that StartDriven started, in any process.
func (e *Engine) Order(ctx context.Context, name string, order shell.Order) (shell.Outcome, error) {
	record, err := e.Sessions.Find(name)
	if err != nil {
		return shell.Outcome{}, err
	}
	if record.Phase == session.Finished || !record.Owner.Alive() {
		return shell.Outcome{}, fault.Invalid("SESSION_FINISHED", "%s has already finished", record.ID).Next("A new session can resume it.")
	}
	if record.Kind == session.KindShell {
		if conn, err := terminal.Dial(ctx, e.Sessions.Folder(record.ID)); err == nil {
			return shell.Ask(ctx, conn, order)
		}
	}
	return shell.Outcome{}, fault.Invalid("SESSION_NOT_DRIVEN", "%s belongs to a chat or a terminal, and takes no commands from tools", record.Slot).
		Next("Start a session of your own with start_session.")
}
