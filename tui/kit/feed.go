package kit

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"
)

// A Result is the message that background work returns: Update runs it.
type Result func() tea.Cmd

// A Quiet result changes nothing on the screen, which is then not drawn again.
type Quiet Result

// A Feed is a value that is gathered in the background, again and again, for as
// long as it is polled. The pause starts when a gathering ends, so two never overlap.
type Feed[T any] struct {
	Value  T     // the last that was gathered without an error
	Err    error // of the last gathering
	Loaded bool
	// Changed, if set, sees each new value.
	Changed func(before, now T) tea.Cmd
	// Same, if set, tells when a new value would look like the last.
	Same func(before, now T) bool
	// Lasts, if set, is the pause after a value, where that is the shorter.
	Lasts func(T) time.Duration
	// Still is for one that the window's refreshes leave alone.
	Still bool

	busy, fresh           bool
	epoch, round, changes int
}

// UntilExpired is the pause of a feed that only events renew.
const UntilExpired time.Duration = -1

// Expire makes the next poll gather.
func (f *Feed[T]) Expire() { f.fresh = false }

func (f *Feed[T]) Poll(w *Window, pause time.Duration, gather func(context.Context) (T, error)) tea.Cmd {
	if f.busy || f.fresh && (f.Still || f.epoch == w.Epoch) {
		return nil
	}
	f.busy, f.fresh, f.epoch = true, true, w.Epoch
	f.round++
	round, before, same, lasts, settled := f.round, f.Value, f.Same, f.Lasts, f.Loaded && f.Err == nil
	ring := Quiet(Just(func() { f.fresh = f.fresh && f.round != round }))
	return func() tea.Msg {
		value, err := gather(w.Ctx)
		if lasts != nil {
			pause = min(pause, lasts(value))
		}
		accept := func() tea.Cmd {
			if pause == UntilExpired {
				return f.accept(value, err)
			}
			return tea.Batch(f.accept(value, err), after(pause, ring))
		}
		if settled && err == nil && same != nil && same(before, value) {
			return Quiet(accept)
		}
		return Result(accept)
	}
}

func (f *Feed[T]) accept(value T, err error) tea.Cmd {
	before := f.Value
	f.busy, f.Loaded, f.Err = false, true, err
	if err != nil {
		return nil
	}
	if f.Value = value; f.Changed == nil {
		return nil
	}
	return f.Changed(before, value)
}

// Instead is what a pane shows while it has no rows: why not.
func (f *Feed[T]) Instead(width, height int, title string, hints ...string) []Line {
	switch {
	case f.Err != nil:
		return Centre(width, height, WrapAll(min(width-4, 72), explain(f.Err)))
	case !f.Loaded:
		return Centre(width, height, []Line{Muted.Of("Looking…")})
	}
	lines := []Line{Strong.Of(title), nil}
	for _, hint := range hints {
		lines = append(lines, Muted.Of(hint))
	}
	return Centre(width, height, WrapAll(min(width-4, 72), lines))
}

// Trouble says so if the rows are from before an error.
func (f *Feed[T]) Trouble(width int) []Line {
	if f.Err == nil {
		return nil
	}
	return Indent(1, Bad.Of("! Not up to date: "+f.Err.Error()).Wrap(width-2))
}

// Current reports whether it has a value that nobody has asked to have again.
func (f *Feed[T]) Current(w *Window) bool { return f.Loaded && f.epoch == w.Epoch }
