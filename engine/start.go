package engine

import (
	"context"
	"io"

	"multichat/engine/resource"
	"multichat/engine/session"
	"multichat/engine/shell"
)

// SessionOptions are what any kind of session is started with.
type SessionOptions struct {
	session.Request
	// Device is a serial number, or "any", to hold for the whole session.
	Device string
}

// StartSession makes this process a session's owner. If it fails, nothing is left behind.
func (e *Engine) StartSession(ctx context.Context, options SessionOptions) (*session.Owner, error) {
	if err := e.readyToResume(ctx, options.Request); err != nil {
		return nil, err
	}
	var serial string
	var device *resource.Hold
	if options.Device != "" {
		options.Admit = func(ctx context.Context, id session.ID) (err error) {
			serial, device, err = e.Broker.Device(ctx, id, options.Device)
			return err
		}
	}
	owner, err := e.Sessions.Start(ctx, options.Request)
	if err != nil {
		device.Release()
		return nil, err
	}
	if device != nil {
		owner.GiveDevice(serial)
		owner.AtEnd(device.Release)
	}
	e.keepHouseFor(owner)
	return owner, nil
}

// Prepare runs the project's setup command. Its failure is written to out, and kept in the record.
func (e *Engine) Prepare(ctx context.Context, owner *session.Owner, options SessionOptions, out io.Writer) (exitCode int) {
	return shell.SetUp(ctx, owner, e.Sessions.Project(owner.Record()), options.Resume != "", out)
}

func (e *Engine) tearDown(ctx context.Context, record session.Record) {
	shell.TearDown(ctx, e.Sessions, record)
}
