package restricted

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"sync"
	"time"

	"multichat/engine/proc"
	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/locks"
)

// lenderGrace lets the guard stop its tree and purge the history by itself.
const lenderGrace = 4 * time.Second

// lender is the user's process that attends a running Desktop Commander. It
// answers at the socket, publishes the account's sessions, and ends all of the
// account when the supervisor dies. Unlike the guard, it is not the account's.
type lender struct {
	*Remote
	rec record

	asking  sync.Mutex
	watcher *call

	mu       sync.Mutex
	table    table
	starting map[session.ID]session.View // lent a slot, and in no snapshot yet
	lent     map[locks.Token]bool
	shown    table
	ports    map[guestPort]locks.Release // claimed against the user's other homes
	promised map[guestPort]bool          // lent, and in no snapshot yet
}

func (r *Remote) lenderLock() string { return r.path("host.lock") }

// startLender returns once the socket is open. gone is called when the lender ends.
func (r *Remote) startLender(gone func()) (dismiss func(), err error) {
	link, err := proc.Launch(context.Background(), proc.AgainFor(r.e.Home, os.Environ(), "restricted", "lend"), nil, nil)
	if err != nil {
		return nil, fmt.Errorf("opening the restricted lender's socket: %w", err)
	}
	go func() {
		_ = link.Next(nil) // there is no second report, so this is its end
		link.Close()
		gone()
	}()
	return func() { closeAll(link.Input) }, nil
}

func (r *Remote) stopLender(ctx context.Context) error {
	var running proc.Identity
	if lending, err := locks.Held(r.lenderLock()); !lending {
		return err
	}
	if state.Read(r.path("host.json"), &running) == nil {
		_ = running.AskToStop() // the wait tells
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	return locks.Await(ctx, r.lenderLock())
}

// Lend is the process that startLender starts. It says on out that it has begun,
// and lasts until starter closes.
func (r *Remote) Lend(ctx context.Context, starter io.Reader, out io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		_, _ = io.Copy(io.Discard, starter)
		cancel()
	}()
	rec, err := r.usable()
	var release locks.Release
	if err == nil {
		_ = state.Remove(r.path(tableFile)) // an earlier lender's rows must not show again
		release, err = r.take(ctx, "host")
	}
	if err != nil {
		proc.Report(out, nil, err)
		return nil
	}
	defer release()
	l := &lender{
		Remote: r, rec: rec, starting: map[session.ID]session.View{}, lent: map[locks.Token]bool{},
		ports: map[guestPort]locks.Release{}, promised: map[guestPort]bool{},
	}
	socket, err := l.listen()
	if err == nil {
		defer socket.Close()
		err = errors.Join(state.Publish(r.path("host.json"), proc.Self()), l.look(ctx))
	}
	if proc.Report(out, nil, err); err != nil {
		cancel()
	}
	// Loans end only after the sweep, when nothing can still use them.
	lending, endLoans := context.WithCancel(context.WithoutCancel(ctx))
	var answering sync.WaitGroup
	if err == nil {
		answering.Go(func() { l.accept(ctx, lending, socket, &answering) })
	}
	for ctx.Err() == nil {
		select {
		case <-time.After(r.e.Settings.Current().Refresh.Duration()):
			_ = l.look(ctx) // the last rows stay, and the next look starts another watcher
		case <-ctx.Done():
		}
	}
	l.asking.Lock() // no look gets past this, now that ctx has ended
	if l.watcher != nil {
		l.watcher.close()
	}
	l.asking.Unlock()
	err = r.sweep(lending, rec, lenderGrace)
	endLoans()
	answering.Wait()
	return err
}

// look asks the account how things stand now, and publishes that.
func (l *lender) look(ctx context.Context) (err error) {
	l.asking.Lock()
	defer l.asking.Unlock()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if l.watcher == nil {
		if l.watcher, err = l.rec.start("", order{Job: jobWatch}); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	defer context.AfterFunc(ctx, l.watcher.close)()
	_ = send(l.watcher.in, order{Settings: l.sharedSettings()}) // its death shows in the answer
	var now snapshot
	if err := errors.Join(l.watcher.receive(ctx, l.rec.site, &now), now.Problem.Err()); err != nil {
		l.watcher.close()
		l.watcher = nil
		return err
	}
	return l.change(func() { l.table = now.check(l.rec.Account, l.e.Sessions.Knows) })
}

// change publishes the table if edit has changed it.
func (l *lender) change(edit func()) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	edit()
	next := table{Views: slices.Clone(l.table.Views), Standing: l.table.Standing, Emptied: l.shown.Emptied}
	for id, v := range l.starting {
		if !next.has(id) {
			next.Views = append(next.Views, v)
		}
	}
	if len(next.Views) == 0 && len(l.shown.Views) > 0 {
		next.Emptied = time.Now()
	}
	if reflect.DeepEqual(next, l.shown) {
		return l.claimPorts()
	}
	if err := state.Publish(l.path(tableFile), next); err != nil {
		return err
	}
	l.shown = next
	return l.claimPorts()
}

// sharedSettings are those that shape a session. The rest may name the user's
// folders, commands and servers.
func (r *Remote) sharedSettings() map[string]json.RawMessage {
	settings, shared := r.e.Settings.Current(), map[string]json.RawMessage{}
	for _, name := range []string{
		"idleAfterMinutes", "autoExpireIdleSessions", "cleanExpireMinutes", "dirtyExpireMinutes", "replyAfterSeconds", "stopGraceSeconds",
		"defaultLeaseTtlMinutes", "resourceRules", "cleanupScanSeconds", "autoCleanSafeWorktrees", "trashDays",
	} {
		value, _ := settings.Get(name)
		shared[name], _ = json.Marshal(value)
	}
	return shared
}
