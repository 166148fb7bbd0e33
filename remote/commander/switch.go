// Package commander owns the access that Desktop Commander's remote mode gives:
// the switch, the hardening of its settings, and the emergency stop.
//
// On is a lock held by a detached supervisor. The supervisor starts a guard as
// the Account, and the guard starts Desktop Commander. Each of the two stops
// the tree when the other dies.
package commander

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"multichat/engine"
	"multichat/engine/fault"
	"multichat/engine/proc"
	"multichat/locks"
)

// Switch is the remote access of one home.
type Switch struct {
	e        *engine.Engine
	accounts func() ([]Account, error)
}

// New makes the switch. accounts lists every account that Desktop Commander may
// run as, the one in use first. An error means that one may be missing: the
// switch then refuses to go On, and does its best to go Off.
func New(e *engine.Engine, accounts func() ([]Account, error)) *Switch { return &Switch{e, accounts} }

func (s *Switch) active() (Account, error) {
	accounts, err := s.accounts()
	if err != nil {
		return nil, err
	}
	return accounts[0], accounts[0].Refusal()
}

func (s *Switch) account(name string) (Account, error) {
	accounts, err := s.accounts()
	if i := slices.IndexFunc(accounts, func(a Account) bool { return a.Name() == name }); i >= 0 {
		return accounts[i], nil
	} else if err != nil {
		return nil, err
	}
	return nil, errors.New("the account " + name + " that it ran as is gone")
}

// Hold keeps remote access On for only as long as its holder lives.
type Hold struct {
	of   *Switch
	link *proc.Link
	// PID is the supervisor's, which tells this On from a later one.
	PID int
}

// Release leaves remote access On for good. A nil hold holds nothing.
func (t *Hold) Release() {
	if t != nil {
		_, _ = t.link.Input.Write([]byte{'\n'}) // a supervisor that has gone needs no word
		t.link.Close()
	}
}

// Cut turns it Off as the holder's death would, and gives it the time to stop.
func (t *Hold) Cut(ctx context.Context) {
	t.link.Close()
	_ = t.of.awaitOff(ctx, offPatience) // it goes Off all the same
}

// On hardens Desktop Commander and starts it. The hold is nil if it was On already.
func (s *Switch) On(ctx context.Context) (*Hold, error) {
	if err := s.refuseInSession(ctx); err != nil {
		return nil, err
	}
	if r, err := s.look(); err != nil || r.On && !r.Stopping {
		return nil, err
	} else if r.On {
		_ = s.awaitOff(ctx, offPatience) // if it is stuck, the status says so
	}
	if others := s.elsewhere(); len(others) > 0 {
		return nil, fault.Busy("REMOTE_ALREADY_ON", "%s", others[0].onThere()).Next("Use it there, or run multichat remote off first.")
	}
	if _, err := s.harden(ctx, jobPrepare); err != nil {
		return nil, err
	}
	release, err := s.takeTurn(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	// A record that cannot be settled must not keep the switch Off for good.
	if r, _ := s.settle(ctx, SupervisorDied, diedDetail); r.On {
		return nil, nil
	}
	link, err := s.launch(ctx, "supervise")
	if err != nil {
		return nil, fmt.Errorf("starting the supervisor: %w", err)
	}
	return &Hold{of: s, link: link, PID: s.read().PID}, nil
}

// launch starts a process of the switch's own. A chat's commands inherit its variables.
func (s *Switch) launch(ctx context.Context, command string) (*proc.Link, error) {
	return proc.Launch(context.WithoutCancel(ctx), proc.AgainFor(s.e.Home, s.e.Sessions.WithoutKeys(os.Environ()), "remote", command), nil, nil)
}

// Sessions lists the sessions that Off would end.
func (s *Switch) Sessions(ctx context.Context) ([]Session, error) {
	r, err := s.look()
	if err != nil || r.Tree.Key == "" {
		return []Session{}, err
	}
	account, err := s.account(r.Account)
	if err != nil {
		return []Session{}, err
	}
	sessions, err := account.Sessions(ctx, r.Tree)
	return append([]Session{}, sessions...), err
}

// dismiss keeps sessions that are about to be stopped on purpose from counting as interrupted,
// which would have resume --all start them again. A failure must not hold the stop up.
func (s *Switch) dismiss(ending []Session) {
	for _, one := range ending {
		if s.e.Sessions.Knows(one.ID) {
			_ = s.e.Sessions.Dismiss(one.ID)
		}
	}
}

func (s *Switch) off(ctx context.Context) (status Status, wasOn bool, err error) {
	release, err := s.takeTurn(ctx)
	if err != nil {
		return Status{}, false, err
	}
	defer release()
	r, err := s.look()
	if err != nil {
		return Status{}, false, err
	}
	reason, detail := SupervisorDied, diedDetail
	if wasOn = r.On; wasOn {
		reason, detail = SwitchedOff, switchedOffDetail
		ending, _ := s.Sessions(ctx) // the supervisor cannot tell this request from the machine's shutdown
		s.dismiss(ending)
		if r.Supervisor.AskToStop() != nil || s.awaitOff(ctx, offPatience+s.sessionsPatience()) != nil {
			if err := s.killSupervisor(ctx, r); err != nil {
				return r.status(), true, err
			}
		}
	}
	if r, err = s.settle(ctx, reason, detail); err == nil && r.Tree.Key != "" {
		err = fault.Failed("REMOTE_STILL_RUNNING", "the switch is Off, but its tree is not gone. %s", strings.Join(r.Warnings, " ")).Next("End those processes yourself. Nothing will restart them.")
	}
	return r.status(), wasOn, err
}

const (
	switchedOffDetail = "it was switched off"
	offPatience       = 15*time.Second + 2*deviceGrace
)

// sessionsPatience is the time to save that a session's command gets, and then the rest of its processes.
func (s *Switch) sessionsPatience() time.Duration {
	return 2 * s.e.Settings.Current().StopGrace.Duration()
}

func (s *Switch) awaitOff(ctx context.Context, patience time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return locks.Await(ctx, s.lockPath())
}

func (s *Switch) killSupervisor(ctx context.Context, r record) error {
	err := errors.New("its record does not name it")
	if r.Supervisor.PID != 0 {
		err = r.Supervisor.Kill()
	}
	if waitErr := s.awaitOff(ctx, 10*time.Second); waitErr != nil {
		return fault.Failed("REMOTE_STILL_RUNNING", "cannot stop the supervisor: %w", errors.Join(err, waitErr)).
			Next(`End the process "multichat remote supervise" yourself, which takes Desktop Commander with it.`)
	}
	return nil
}
