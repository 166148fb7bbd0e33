package racing

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"

	"multichat/engine/fault"
	"multichat/engine/proc"
	"multichat/engine/session"
)

// PickCommand is the hidden command that must call RunPick.
const PickCommand = "race-picker"

// PickDetached leaves a pick to a process of its own, and returns once it is in the landing queue or refused.
func (s Steps) PickDetached(ctx context.Context, choice Choice) error {
	err := proc.Leave(ctx, proc.AgainFor(s.Home, os.Environ(), PickCommand), choice, nil)
	if errors.Is(err, proc.ErrNoReport) {
		err = fault.Failed("LAND_INTERRUPTED", "the pick's process ended before it had begun").Next("Pick again.")
	}
	return err
}

// RunPick is that process.
func (s Steps) RunPick(ctx context.Context, in io.Reader, out io.Writer) (err error) {
	var reported sync.Once
	defer func() { reported.Do(func() { proc.Report(out, nil, err) }) }()
	var choice Choice
	if err := proc.ReadOrder(in, &choice); err != nil {
		return err
	}
	return s.Pick(ctx, choice, func(session.Landing) { reported.Do(func() { proc.Report(out, nil, nil) }) })
}
