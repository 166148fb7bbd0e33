package commander

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"multichat/engine/plain"
)

// runOnce runs Desktop Commander until it ends or has to, and says why. Nothing
// of its tree is left afterwards.
func (v *supervisor) runOnce(ctx context.Context, changed <-chan struct{}) error {
	lasting := context.WithoutCancel(ctx)
	if err := v.sweep(lasting); err != nil {
		return err // never two at once
	}
	o, err := orderFor(jobRun, v.as, v.e.Settings.Current())
	if err != nil {
		return err
	}
	o.Key = newKey()
	if v.as.Name() == "" { // another account cannot write there
		o.Ledger = v.e.Sessions.Stopper().Ledger
	}
	v.update(func(r *record) {
		r.Tree, r.Version, r.Detail, v.warnings[aboutHardening] = Tree{Key: o.Key}, o.Version, startingDetail, ""
	})
	link, err := v.as.Start(lasting, o.Key)
	if err != nil {
		return fmt.Errorf("starting the guard process: %w", err)
	}
	if link.Attend != nil {
		if err := link.Attend(); err != nil {
			link.Close()
			return err
		}
	}
	reports, orders := link.open(o)
	run := &followed{supervisor: v, release: func() {}}
	defer func() { run.release() }()
	why := run.follow(ctx, reports, orders, changed)
	if ctx.Err() != nil {
		ending, _ := v.as.Sessions(lasting, v.record.Tree)
		if cut, ok := errors.AsType[cutOff](context.Cause(ctx)); ok && cut.reason != DashboardClosed { // as it also is by a shutdown
			v.dismiss(ending)
		}
		v.update(func(r *record) {
			r.Stopping, r.State, r.Detail, r.SignIn, r.Ended = true, Connecting, "switching Off", nil, ending
		})
	}
	close(orders)
	// The guard gets its time to stop the tree in good order.
	for patience, waiting := time.After(2*deviceGrace+stopGrace+5*time.Second+v.sessionsPatience()), true; waiting; {
		select {
		case r, ok := <-reports:
			waiting = ok
			run.noteTree(r)
		case <-patience:
			waiting = false
			go func() {
				for range reports {
				}
			}()
		}
	}
	link.Close()
	_ = v.sweep(lasting) // tried again, and reported, by whatever comes next
	return why
}

// open talks to a guard through channels, so that one that is stuck cannot hold
// the supervisor up. Closing orders tells it to stop.
func (l Link) open(first order) (<-chan report, chan order) {
	reports, orders := make(chan report), make(chan order, 1)
	go func() {
		l.send(first)
		for o := range orders {
			l.send(o)
		}
		l.send(order{Job: jobStop})
	}()
	go func() {
		defer close(reports)
		for r := range l.reports() {
			if reports <- r; r.Done {
				return
			}
		}
	}()
	return reports, orders
}

// followed is one run, as its supervisor sees it.
type followed struct {
	*supervisor
	light   light
	turns   <-chan time.Time
	watch   browserWatch
	release func() // of the hold on its tree
}

// follow publishes what the guard reports, and passes changed settings on to it.
func (v *followed) follow(ctx context.Context, reports <-chan report, orders chan order, changed <-chan struct{}) error {
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-changed:
			if o, err := orderFor(jobRun, v.as, v.e.Settings.Current()); err == nil {
				select {
				case <-orders: // not sent yet, and out of date
				default:
				}
				orders <- o
			}
		case <-v.turns:
			v.turn(event{Kind: online})
		case r, ok := <-reports:
			if !ok && v.as.Name() == "" { // the guard was killed, and may not have seen the browser yet
				v.noteTree(report{Browser: v.watch.look(v.record.Tree)})
			}
			if !ok || r.Done {
				return cmp.Or(r.Problem.Err(), errors.New("the guard process was stopped"))
			}
			if err := v.hear(r); err != nil {
				return err
			}
		}
	}
}

func (v *followed) noteTree(r report) {
	if r.Group != nil {
		v.release()
		v.release = v.record.Tree.hold()
		v.update(func(record *record) { record.Tree.Group = *r.Group })
	}
	if r.Browser != nil {
		v.update(func(record *record) { record.Tree.Browser = r.Browser })
	}
}

func (v *followed) hear(r report) error {
	v.noteTree(r)
	if r.Warning != nil {
		v.warn(aboutHardening, plain.Clip(*r.Warning, 400))
	}
	switch r.Event.Kind {
	case needsLogin:
		if r.Event.SignIn.valid() {
			v.turn(r.Event)
		}
	case connecting, announced, refused, online, dropped:
		v.turn(r.Event)
	case expired:
		return errors.New("the sign-in expired")
	case shutDown:
		v.cut(cutOff{ShutDown, "a chat called Desktop Commander's shutdown tool"})
	}
	return nil
}

func (v *followed) turn(e event) {
	v.light, v.turns, v.watch = v.light.after(e.Kind), nil, browserWatch{}
	if v.light.turns > 0 {
		v.turns = time.After(v.light.turns)
	}
	var signIn *SignIn
	if e.Kind == needsLogin {
		signIn, v.watch = &e.SignIn, watchFor(e.SignIn)
	}
	v.show(v.light.state, v.light.detail, signIn)
}

func (v *supervisor) sweep(ctx context.Context) error {
	if v.record.Tree.Key == "" {
		return nil
	}
	if err := v.as.Sweep(ctx, v.record.Tree, stopGrace); err != nil {
		return err
	}
	v.update(func(r *record) { r.Tree = Tree{} })
	return nil
}
