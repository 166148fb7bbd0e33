package engine

import (
	"context"

	"multichat/engine/check"
	"multichat/engine/fault"
	"multichat/engine/host"
	"multichat/engine/session"
)

// StartCheck has a session's host run a check, and returns its job. A finished session borrows a slot for that.
func (e *Engine) StartCheck(ctx context.Context, record session.Record, order check.Order) (job host.Job, err error) {
	err = e.whileLive(ctx, record.ID, "check", func() error {
		job, err = host.Ask[host.Job](ctx, e.Sessions, record.ID, host.Check, order, order.Limit)
		return err
	})
	if fault.Is(err, "NO_TERMINAL") { // as a host answers that knows no checks
		err = host.OtherVersion(record)
	}
	return job, err
}
