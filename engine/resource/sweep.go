package resource

import (
	"slices"
	"time"

	"multichat/engine/proc"
)

const (
	// sweepEvery is how soon the end of a command is noticed, where nobody tells of it.
	sweepEvery = 100 * time.Millisecond
	// lineGap is how long a prompt may take from one program of a typed line to the next.
	lineGap = 400 * time.Millisecond
)

// watch runs for as long as there are turns.
func (r *Relay) watch() {
	for watched := true; watched; {
		time.Sleep(sweepEvery)
		r.Sweep()
		r.locked(func() {
			r.watched = len(r.turns) > 0
			watched = r.watched
		})
	}
}

// Sweep gives back the devices of the commands that have ended.
func (r *Relay) Sweep() {
	if r != nil {
		r.endTurns(func(t *turn) bool {
			return r.stopped && (!t.cuts || t.work.session == r.own) || t.unused() || !t.goesOn()
		})
	}
}

// endTurns returns once they have been given back, also by another call.
func (r *Relay) endTurns(over func(*turn) bool) {
	r.locked(func() {
		r.turns = slices.DeleteFunc(r.turns, func(t *turn) bool {
			if !over(t) {
				return false
			}
			t.hold.Release()
			t.end()
			return true
		})
	})
}

// unused reports whether the device never took a request, or has had none for too long.
func (t *turn) unused() bool {
	return t.open == 0 && (!t.began || time.Since(t.lastOpen) >= t.pause)
}

// goesOn reports whether the command still runs.
func (t *turn) goesOn() bool {
	now := proc.Now()
	t.users = slices.DeleteFunc(t.users, func(user proc.Identity) bool { return !user.Alive() })
	if len(t.users) == 0 && t.prompt != nil {
		all, _ := proc.All()
		t.users = restOfLine(all, *t.prompt, t.since)
	}
	if len(t.users) > 0 {
		t.lastSeen, t.since = time.Now(), now
		return true
	}
	return t.work.line != nil && !t.work.line.over || t.prompt != nil && time.Since(t.lastSeen) < lineGap && t.prompt.Alive()
}

// restOfLine is what a prompt has started since. An agent is no part of a command,
// and of a subshell, which looks like another prompt, only what it runs is.
func restOfLine(all []proc.Process, shell proc.Process, since proc.Moment) (rest []proc.Identity) {
	for _, p := range all {
		if !p.ChildOf(shell) || !p.StartedAfter(since) {
			continue
		}
		if role := roleOf(p.Args()); role == prompt {
			rest = append(rest, restOfLine(all, p, since)...)
		} else if role != anAgent {
			rest = append(rest, p.Identity)
		}
	}
	return rest
}
