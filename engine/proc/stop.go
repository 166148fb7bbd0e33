package proc

import (
	"fmt"
	"os"
	"slices"
	"time"
)

const (
	// killWait is how long a killed process may take to go, as when it is stuck on a disk.
	killWait = 3 * time.Second
	// hangUpWait is what a shell has to end in, when its programs have used up the grace.
	hangUpWait = time.Second
)

// Finder lists the processes to stop. It is asked again and again, since they
// may start others meanwhile.
type Finder func() ([]Process, error)

// A Stopper asks processes to end, and kills those that are left after Grace.
type Stopper struct {
	Grace time.Duration
	// Ledger, if set, is shared with all who may stop the same processes.
	Ledger Ledger
	// Bystanders may hear the request too. On Windows it goes to a whole console.
	Bystanders Finder
}

// Stop returns once none is left, and names those that it had to kill.
func (s Stopper) Stop(find Finder) (Killed, error) { return s.stop(find, terminate) }

// Interrupt is Stop, asking with what Ctrl-C would send.
func (s Stopper) Interrupt(find Finder) (Killed, error) { return s.stop(find, interrupt) }

// Stop is for processes that hold nothing of the user's, whose kill needs no report.
func Stop(find Finder, grace time.Duration) error {
	_, err := Stopper{Grace: grace}.Stop(find)
	return err
}

// Except is find, without the spared and all that they have started.
func Except(find Finder, spared func(Process) bool) Finder {
	return func() ([]Process, error) {
		found, err := find()
		left := descend(slices.DeleteFunc(slices.Clone(found), func(p Process) bool { return !spared(p) }), found)
		return slices.DeleteFunc(found, func(p Process) bool { return slices.Contains(left, p) }), err
	}
}

// Including is find, with known ones that it may have lost sight of.
func Including(known []Process, find Finder) Finder {
	return func() ([]Process, error) {
		found, err := find()
		return append(slices.DeleteFunc(slices.Clone(known), func(p Process) bool { return !p.Alive() }), found...), err
	}
}

// InterruptAll sends what Ctrl-C would, and returns those that are left after
// patience. Where there is nothing to send, that is all of them at once.
func InterruptAll(find Finder, patience time.Duration) (left []Process) {
	for began, first := time.Now(), true; ; first = false {
		if left, _ = refresh(left, find); len(left) == 0 || !CanInterrupt || time.Since(began) >= patience {
			return left
		}
		if first {
			sendAll(left, interrupt)
		}
		rest(began)
	}
}

// refresh keeps one that was found as a target, though its parent's death may
// take it out of the list.
func refresh(left []Process, find Finder) ([]Process, error) {
	found, err := find()
	left = slices.DeleteFunc(left, func(p Process) bool { return !p.Alive() })
	for _, p := range found {
		if i := slices.IndexFunc(left, func(known Process) bool { return known.Identity == p.Identity }); i >= 0 {
			left[i] = p
		} else {
			left = append(left, p)
		}
	}
	return left, err
}

// rest notices a quick end at once, and spends little on a slow one.
func rest(began time.Time) {
	time.Sleep(min(time.Millisecond+time.Since(began)/8, 100*time.Millisecond))
}

// A stopping is one call's progress.
type stopping struct {
	Stopper
	how      signal
	asked    map[Identity]bool
	deadline time.Time
	killed   Killed
}

func (s Stopper) stop(find Finder, how signal) (Killed, error) {
	run := stopping{Stopper: s, how: how, asked: map[Identity]bool{}}
	var left []Process
	var firstKill time.Time
	for began := time.Now(); ; rest(began) {
		var err error
		if left, err = refresh(left, find); err != nil {
			return run.killed, fmt.Errorf("listing processes: %w", err)
		}
		if len(left) == 0 {
			if len(run.asked) > 0 {
				s.Ledger.tidy()
			}
			return run.killed, nil
		}
		targets := left
		if s.Grace > 0 {
			if targets = run.ask(left); time.Now().Before(run.deadline) {
				firstKill = time.Time{}
				continue
			}
		}
		if firstKill.IsZero() {
			firstKill = time.Now()
		} else if time.Since(firstKill) > killWait {
			return run.killed, fmt.Errorf("cannot stop %s", Describe(left))
		}
		run.kill(targets)
	}
}

// ask asks those whose turn it is, and returns the ones that are waited for.
// Whatever upholds a terminal comes last, since its end hangs up on the others.
func (s *stopping) ask(left []Process) []Process {
	programs := slices.DeleteFunc(slices.Clone(left), Process.upholdsTerminal)
	if len(programs) == 0 {
		if fresh := slices.DeleteFunc(slices.Clone(left), s.hasAsked); len(fresh) > 0 {
			if s.deadline.IsZero() {
				s.deadline = time.Now().Add(s.Grace)
			}
			s.deadline = later(s.deadline, time.Now().Add(hangUpWait))
			for _, p := range fresh {
				s.asked[p.Identity] = true
			}
			sendAll(fresh, hangUp)
		}
		return left
	}
	first := s.deadline.IsZero()
	if first {
		pauseShells(left)
	}
	var askedBefore []Process
	for _, p := range left {
		if at, ok := s.Ledger.read(p.Identity); ok && !s.hasAsked(p) {
			if s.asked[p.Identity] = true; first {
				s.deadline = later(s.deadline, at.Add(s.Grace+exitMargin))
			}
		}
		if s.hasAsked(p) {
			askedBefore = append(askedBefore, p)
		}
	}
	// What a process starts after it was asked is part of its saving.
	saving := descend(askedBefore, left)
	var fresh []Process
	for _, p := range programs {
		if !slices.Contains(saving, p) {
			if s.asked[p.Identity] = true; s.Ledger.enter(p.Identity) {
				fresh = append(fresh, p)
			}
		}
	}
	if first && (len(fresh) > 0 || s.deadline.IsZero()) {
		s.deadline = time.Now().Add(s.Grace)
	}
	if len(fresh) > 0 {
		drainPipelines(fresh)
		s.kill(request(fresh, s.how, s.Bystanders))
	}
	return programs
}

func (s *stopping) hasAsked(p Process) bool { return s.asked[p.Identity] }

func (s *stopping) kill(processes []Process) {
	for _, p := range processes {
		if p.Alive() && !p.upholdsTerminal() {
			s.killed = s.killed.With(Killed{{Program: p.Program(), PID: p.PID}})
		}
	}
	sendAll(processes, kill)
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// sendAll goes oldest first, so that no parent lives to act on a child's end.
func sendAll(processes []Process, s signal) {
	for _, p := range processes {
		_ = p.send(s) // a survivor is noticed and named by the caller
	}
}

// Kill ends the process at once.
func (id Identity) Kill() error { return id.send(kill) }

// Interrupt sends what Ctrl-C would. Windows has nothing to send, so there it kills.
func (id Identity) Interrupt() error { return id.send(interrupt) }

func without(signals, except []os.Signal) []os.Signal {
	return slices.DeleteFunc(signals, func(s os.Signal) bool { return slices.Contains(except, s) })
}
