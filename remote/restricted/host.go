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

// hostGrace lets the guard stop its tree and purge the history by itself.
const hostGrace = 4 * time.Second

// host is the user's process that attends a running Desktop Commander. It
// answers at the desk, publishes the account's sessions, and ends all of the
// account when the supervisor dies. Unlike the guard, it is not the account's.
type host struct {
	*Remote
	rec record

	asking  sync.Mutex
	watcher *call

	mu       sync.Mutex
	table    table
	starting map[session.ID]session.View // lent a slot, and in no snapshot yet
	lent     map[locks.Token]bool
	shown    table
	ports    map[session.ID]locks.Release // claimed against the user's other homes
}

func (r *Remote) hostLock() string { return r.path("host.lock") }

// startHost returns once the desk is open. gone is called when the host ends.
func (r *Remote) startHost(gone func()) (dismiss func(), err error) {
	link, err := proc.Launch(context.Background(), proc.AgainFor(r.e.Home, os.Environ(), "restricted", "host"), nil, nil)
	if err != nil {
		return nil, fmt.Errorf("opening the restricted account's desk: %w", err)
	}
	go func() {
		_ = link.Next(nil) // there is no second report, so this is its end
		link.Close()
		gone()
	}()
	return func() { closeAll(link.Input) }, nil
}

func (r *Remote) stopHost(ctx context.Context) error {
	var running proc.Identity
	if hosted, err := locks.Held(r.hostLock()); !hosted {
		return err
	}
	if state.Read(r.path("host.json"), &running) == nil {
		_ = running.AskToStop() // the wait tells
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	return locks.Await(ctx, r.hostLock())
}

// Host is the process that startHost starts. It says on out that it has begun,
// and lasts until tether closes.
func (r *Remote) Host(ctx context.Context, tether io.Reader, out io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		_, _ = io.Copy(io.Discard, tether)
		cancel()
	}()
	rec, err := r.usable()
	var release locks.Release
	if err == nil {
		_ = state.Remove(r.path(tableFile)) // an earlier host's rows must not show again
		release, err = r.take(ctx, "host")
	}
	if err != nil {
		proc.Report(out, nil, err)
		return nil
	}
	defer release()
	h := &host{Remote: r, rec: rec, starting: map[session.ID]session.View{}, lent: map[locks.Token]bool{}, ports: map[session.ID]locks.Release{}}
	desk, err := h.openDesk()
	if err == nil {
		defer desk.Close()
		err = errors.Join(state.Publish(r.path("host.json"), proc.Self()), h.look(ctx))
	}
	if proc.Report(out, nil, err); err != nil {
		cancel()
	}
	// Loans end only after the sweep, when nothing can still use them.
	lending, endLoans := context.WithCancel(context.WithoutCancel(ctx))
	var visits sync.WaitGroup
	if err == nil {
		visits.Go(func() { h.attend(ctx, lending, desk, &visits) })
	}
	for ctx.Err() == nil {
		select {
		case <-time.After(r.e.Settings.Current().Refresh.Duration()):
			_ = h.look(ctx) // the last rows stay, and the next look starts another watcher
		case <-ctx.Done():
		}
	}
	h.asking.Lock() // no look gets past this, now that ctx has ended
	if h.watcher != nil {
		h.watcher.close()
	}
	h.asking.Unlock()
	err = r.sweep(lending, rec, hostGrace)
	endLoans()
	visits.Wait()
	return err
}

// look asks the account how things stand now, and publishes that.
func (h *host) look(ctx context.Context) (err error) {
	h.asking.Lock()
	defer h.asking.Unlock()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if h.watcher == nil {
		if h.watcher, err = h.rec.start("", order{Job: jobWatch}); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	defer context.AfterFunc(ctx, h.watcher.close)()
	_ = send(h.watcher.in, order{Settings: h.sharedSettings()}) // its death shows in the answer
	var now snapshot
	if err := errors.Join(h.watcher.receive(ctx, h.rec.site, &now), now.Problem.Err()); err != nil {
		h.watcher.close()
		h.watcher = nil
		return err
	}
	return h.change(func() { h.table = now.check(h.rec.Account, h.e.Sessions.Knows) })
}

// change publishes the table if edit has changed it.
func (h *host) change(edit func()) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	edit()
	next := table{Views: slices.Clone(h.table.Views), Standing: h.table.Standing, Emptied: h.shown.Emptied}
	for id, v := range h.starting {
		if !next.has(id) {
			next.Views = append(next.Views, v)
		}
	}
	if len(next.Views) == 0 && len(h.shown.Views) > 0 {
		next.Emptied = time.Now()
	}
	if reflect.DeepEqual(next, h.shown) {
		return nil
	}
	if err := state.Publish(h.path(tableFile), next); err != nil {
		return err
	}
	h.shown = next
	return h.claimPorts()
}

// claimPorts holds a claim for the port of each session that is shown.
func (h *host) claimPorts() error {
	for id, release := range h.ports {
		if !h.shown.has(id) {
			release()
			delete(h.ports, id)
		}
	}
	for _, v := range h.shown.Views {
		if h.ports[v.ID] == nil {
			release, err := h.e.Sessions.ClaimGuestPort(context.Background(), v.Facts)
			if err != nil {
				return err
			}
			h.ports[v.ID] = release
		}
	}
	return nil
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
