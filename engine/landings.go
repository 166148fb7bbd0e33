package engine

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"

	"multichat/engine/fault"
	"multichat/engine/landing"
	"multichat/engine/proc"
	"multichat/engine/session"
)

// LandCommand is the hidden command that must call RunLanding.
const LandCommand = "lander"

// LandDetached leaves a landing to a process of its own, and returns once its sessions are queued or refused.
func (e *Engine) LandDetached(ctx context.Context, request landing.Request) (landings []session.Landing, _ error) {
	err := proc.Leave(ctx, proc.AgainFor(e.Home, os.Environ(), LandCommand), request, &landings)
	if errors.Is(err, proc.ErrNoReport) {
		err = fault.Failed("LAND_INTERRUPTED", "the landing's process ended before it had begun").Next("Land again.")
	}
	return landings, err
}

// RunLanding is that process.
func (e *Engine) RunLanding(ctx context.Context, in io.Reader, out io.Writer) error {
	var request landing.Request
	if err := proc.ReadOrder(in, &request); err != nil {
		proc.Report(out, nil, err)
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var settled sync.Once // by the report, or by the starter's going
	go func() {
		_, _ = io.Copy(io.Discard, in)
		settled.Do(cancel)
	}()
	defer e.StartChores()
	e.Landings.Land(ctx, request, func(queued []session.Landing) { settled.Do(func() { proc.Report(out, queued, nil) }) })
	return nil
}
