package kit

import (
	"context"

	tea "charm.land/bubbletea/v2"
)

// A watch is a source of changes, shared by the feeds that follow it.
type watch struct {
	told          chan struct{} // closed when the source has ended
	stop          context.CancelFunc
	start         func() // nil once it has been called
	changes       int
	wanted, armed bool
	ended         bool
}

// Follow makes the feed gather afresh whenever source calls back. Call it at every poll:
// a source that no feed follows is stopped. It reports whether the source still tells.
func (f *Feed[T]) Follow(w *Window, key string, source func(ctx context.Context, changed func())) bool {
	s := w.watches[key]
	if s == nil {
		ctx, stop := context.WithCancel(w.Ctx)
		s = &watch{told: make(chan struct{}, 1), stop: stop}
		s.start = func() {
			defer close(s.told)
			source(ctx, func() {
				select {
				case s.told <- struct{}{}:
				default:
				}
			})
		}
		if w.watches == nil {
			w.watches = map[string]*watch{}
		}
		w.watches[key] = s
	}
	if s.wanted = true; f.changes != s.changes {
		f.changes, f.fresh = s.changes, false
	}
	return !s.ended
}

// Listen ends a round of polls: it waits for the sources that were followed, and stops the others.
func (w *Window) Listen() tea.Cmd {
	var cmds []tea.Cmd
	for key, s := range w.watches {
		if !s.wanted {
			s.stop()
			delete(w.watches, key)
		} else if start := s.start; !s.armed && !s.ended {
			s.armed, s.start = true, nil
			cmds = append(cmds, func() tea.Msg {
				if start != nil {
					go start()
				}
				_, open := <-s.told
				return Quiet(Just(func() { s.armed, s.ended, s.changes = false, !open, s.changes+1 }))
			})
		}
		s.wanted = false
	}
	return tea.Batch(cmds...)
}
