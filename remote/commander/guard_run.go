package commander

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"multichat/engine/proc"
)

const (
	// recheck is the slow fallback behind file events.
	recheck = 30 * time.Second
	// signInRecheck is how often a browser is looked for while a sign-in is pending.
	signInRecheck = time.Second
)

// run keeps Desktop Commander's settings hardened for as long as it lives, and
// returns once nothing of its tree does.
func (g Guard) run(ctx context.Context, o order, more <-chan order, tell func(report)) error {
	h := home(g.Home)
	program, err := g.Runtime(ctx, o.Version)
	if err != nil {
		return err
	}
	if _, err := h.harden(ctx, o.Allowed); err != nil {
		return err
	}
	edits := watchFiles(ctx, h.configFile())
	r := &running{tell: tell, asked: o.Ledger, looks: time.NewTicker(recheck)}
	defer r.looks.Stop()
	r.reader = newReader(o.Version, r.hear)
	if err := r.start(g, o.Key, append(program, "remote")); err != nil {
		return err
	}
	warned := ""
	for {
		select {
		case next := <-more:
			if next.Job == jobStop {
				return r.stop()
			}
			o.Allowed, o.Purge = next.Allowed, next.Purge
		case <-edits:
		case <-r.looks.C:
			r.lookForBrowser()
		case <-r.child.exited:
			return errors.Join(r.stop(), r.reader.cause(r.child.code))
		case <-ctx.Done():
			err := r.stop()
			if o.Purge {
				_, _ = h.purge(false) // there is nobody to tell, and the next look tries again
			}
			return err
		}
		warning := ""
		// Desktop Commander saves the file after every tool call, so look before doing it all.
		if text, err := h.strictConfig(o.Allowed); text != nil || err != nil {
			if _, err := h.harden(ctx, o.Allowed); err != nil {
				warning = err.Error()
			}
		}
		if warning != warned {
			warned = warning
			tell(report{Warning: &warning})
		}
	}
}

// running is one run, as its guard sees it.
type running struct {
	tell   func(report)
	asked  proc.Ledger
	looks  *time.Ticker
	reader *reader

	mu    sync.Mutex
	child *child
	watch browserWatch
}

func (r *running) start(g Guard, key string, argv []string) (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.child, err = g.launch(key, argv, r.reader.read); err == nil {
		r.tell(report{Group: &r.child.tree.Group})
	}
	return err
}

// hear passes an event on. Any other than a sign-in ends the time in which a browser may open.
func (r *running) hear(e event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if e.Kind == needsLogin {
		r.watch = watchFor(e.SignIn)
		r.looks.Reset(signInRecheck)
	} else if r.watch.pending() {
		r.noteBrowser()
		r.watch = browserWatch{}
		r.looks.Reset(recheck)
	}
	r.tell(report{Event: e})
}

func (r *running) lookForBrowser() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.noteBrowser()
}

func (r *running) noteBrowser() {
	if browser := r.watch.look(r.child.tree); !slices.Equal(browser, r.child.tree.Browser) {
		r.child.tree.Browser = browser
		r.tell(report{Browser: browser})
	}
}

func (r *running) stop() error {
	if r.reader.isLeaving() { // asked now, it would quit before it has told its server
		select {
		case <-r.child.exited:
		case <-time.After(deviceGrace):
		}
	}
	r.mu.Lock()
	r.noteBrowser()
	r.watch = browserWatch{}
	r.mu.Unlock()
	return r.child.stop(r.asked)
}
