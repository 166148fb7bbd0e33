package engine

import (
	"context"
	"time"

	"multichat/engine/proc"
	"multichat/engine/workspace"
)

// Spares have a process and a lock of their own, since one may take minutes.
const sparesLock = "spares"

// Spares is the checkouts that are kept ready for new sessions.
func (e *Engine) Spares() workspace.Spares {
	return workspace.Spares{Home: e.Home, Mode: e.Settings.Current().Spares}
}

// TendSpares makes and expires spares, at the lowest priority.
func (e *Engine) TendSpares(ctx context.Context) error {
	if _, err := e.Settings.Load(); err != nil {
		return err
	}
	release, err := e.Home.Lock(ctx, sparesLock)
	if err != nil {
		return err
	}
	defer release()
	proc.Yield()
	select {
	case <-time.After(time.Second / 2): // the session that asked is still starting
	case <-ctx.Done():
		return nil
	}
	return e.Spares().Tend(ctx)
}
