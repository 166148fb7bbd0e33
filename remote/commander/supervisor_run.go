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
	why := v.follow(ctx, reports, orders, changed)
	if ctx.Err() != nil {
		ending, _ := v.as.Sessions(lasting, v.record.Tree)
		v.update(func(r *record) {
			r.Stopping, r.State, r.Detail, r.SignIn, r.Ended = true, Connecting, "switching Off", nil, ending
		})
	}
	close(orders)
	// The guard gets its time to stop the tree in good order.
	for patience, waiting := time.After(stopGrace+5*time.Second+v.sessionsPatience()), true; waiting; {
		select {
		case _, waiting = <-reports:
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

// follow publishes what the guard reports, and passes changed settings on to it.
func (v *supervisor) follow(ctx context.Context, reports <-chan report, orders chan order, changed <-chan struct{}) error {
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
		case r, ok := <-reports:
			if !ok || r.Done {
				return cmp.Or(r.Problem.Err(), errors.New("the guard process was stopped"))
			}
			if err := v.hear(r); err != nil {
				return err
			}
		}
	}
}

func (v *supervisor) hear(r report) error {
	if r.Group != nil {
		v.update(func(record *record) { record.Tree.Group = *r.Group })
	}
	if r.Warning != nil {
		v.warn(aboutHardening, plain.Clip(*r.Warning, 400))
	}
	switch r.Event.Kind {
	case connecting:
		v.show(Connecting, "connecting to the server", nil)
	case needsLogin:
		if r.Event.SignIn.valid() {
			v.show(Connecting, "waiting for you to sign in", &r.Event.SignIn)
		}
	case online:
		v.show(Online, "", nil)
	case dropped:
		v.show(Connecting, "the connection is down; retrying", nil)
	case expired:
		return errors.New("the sign-in expired")
	case shutDown:
		v.cut(cutOff{ShutDown, "a chat called Desktop Commander's shutdown tool"})
	}
	return nil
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
