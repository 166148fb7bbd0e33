package shell

import (
	"context"
	"errors"
	"time"

	"multichat/engine/proc"
)

const (
	// interruptedCode is what shells report after Ctrl-C.
	interruptedCode = 130

	// interruptGrace is how long a program may take to end on Ctrl-C before it is stopped.
	interruptGrace = 2 * time.Second

	// How long a shell may take to give up a command, and to exit.
	abortPatience = 3 * time.Second
	exitPatience  = 5 * time.Second
)

// errClosing is the cause of a context that ends because the shell is no longer wanted.
var errClosing = errors.New("the session is closing")

// abort ends the running command and all that it has started, and returns its
// report. The shell is told first, so that it runs nothing further; if it does
// not listen, it is killed.
func (d *driver) abort(since proc.Moment, closing bool) (report string, err error) {
	spawned := func() ([]proc.Process, error) { return d.live.group.Spawned(since, proc.Moment{}) }
	killShell := func() {
		// Listed first, since they may lose their ties to the group with its leader.
		known, _ := spawned()
		d.live.kill()
		spawned = proc.Including(known, spawned)
	}
	// A survivor is still a member of the group, and is met again at the session's end.
	if closing {
		killShell()
		d.stop(spawned, nil)
		return "", errShellEnded
	}
	stopSpawned := func() { d.interrupt(spawned, spawned) }
	defer stopSpawned()

	switch d.dialect.stop() {
	case bySignal:
		if report, err = d.signal(spawned); !errors.Is(err, context.DeadlineExceeded) {
			return report, err
		}
	case byRequest:
		d.live.send(stopRequest)
		if report, err = d.awaitFor(abortPatience); report == stopHeard {
			stopSpawned()
			report, err = d.awaitFor(abortPatience)
		}
		if !errors.Is(err, context.DeadlineExceeded) {
			return report, err
		}
	}
	killShell()
	return "", errShellEnded
}

// signal interrupts again and again, since the shell may not have begun the command yet. It stops only the
// programs that it has seen: a loop that traps the signal would start others for as long as they were chased.
func (d *driver) signal(spawned proc.Finder) (report string, err error) {
	none := func() ([]proc.Process, error) { return nil, nil }
	for deadline := (time.Time{}); ; {
		d.interrupt(warningFirst(d.live.group.Leader, spawned), none)
		if deadline.IsZero() {
			deadline = time.Now().Add(abortPatience)
		} else if time.Now().After(deadline) {
			return d.awaitFor(time.Second) // its programs may have taken all of its time
		}
		if report, err = d.awaitFor(100 * time.Millisecond); !errors.Is(err, context.DeadlineExceeded) {
			return report, err
		}
	}
}

func (d *driver) awaitFor(limit time.Duration) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	return d.live.await(ctx)
}

// warningFirst interrupts the shell between finding processes and their being
// signalled. Any sooner, it might not yet be listening, and would go on to the
// rest of the line when they end.
func warningFirst(shell proc.Identity, find proc.Finder) proc.Finder {
	warned := false
	return func() ([]proc.Process, error) {
		found, err := find()
		if !warned || len(found) > 0 {
			_ = shell.Interrupt()
		}
		warned = true
		return found, err
	}
}

// interrupt sends Ctrl-C to what first finds, and stops all that lives through it.
func (d *driver) interrupt(first, spawned proc.Finder) {
	if left := proc.InterruptAll(first, interruptGrace); len(left) > 0 {
		d.stop(proc.Including(left, spawned), d.live.group.Shells)
	}
}
