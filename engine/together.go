package engine

import (
	"context"
	"sync"

	"multichat/engine/session"
)

// CheckProgram refuses a start whose program cannot be found. It changes nothing.
func (e *Engine) CheckProgram(start Start) error {
	_, err := e.terminalProgram(start.Launch.Words(), start.Shell, start.Workspace.Project)
	return err
}

// StartTogether makes sessions of one repository side by side, with slots in their order. Nothing runs in any until all have a worktree and made has agreed,
// and until then a failure, or this process's end, takes all of them back. After that, the caller does.
func (e *Engine) StartTogether(ctx context.Context, repository string, starts []Start, made func([]session.ID) error) ([]Started, error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	all, ids := make([]Started, len(starts)), make([]session.ID, len(starts))
	arrived, agreed := make(chan struct{}, len(starts)), make(chan struct{})
	copies, done := e.Spares().Copies(ctx, repository, len(starts)-1) // the last takes the spare itself
	defer done()
	slots := e.Sessions.Vacancies(len(starts))
	var starting sync.WaitGroup
	for i, start := range starts {
		if start.Slot = slots[i]; i < len(copies) {
			start.Spare = &copies[i]
		}
		start.Made = func(ctx context.Context, id session.ID) error {
			ids[i] = id
			arrived <- struct{}{}
			select {
			case <-agreed:
			case <-ctx.Done():
			}
			return ctx.Err()
		}
		starting.Go(func() {
			var err error
			if all[i], err = e.StartDetached(ctx, start); err != nil {
				fail(err)
			}
		})
	}
	for range starts {
		select {
		case <-arrived:
		case <-ctx.Done():
		}
	}
	if ctx.Err() == nil {
		if err := made(ids); err != nil {
			fail(err)
		}
	}
	close(agreed)
	starting.Wait()
	return all, context.Cause(ctx)
}
