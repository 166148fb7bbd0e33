package resource

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/session"
	"multichat/locks"
)

// settle sees to it that nothing of a dead holder's still uses its resources.
func (b *Broker) settle(orphan locks.Ticket) (gone bool, err error) {
	if isGuest(orphan) && b.Sharing.EndGuests != nil {
		err := b.Sharing.EndGuests()
		return err == nil, err
	}
	n, find := noteOf(orphan), b.processesOf(orphan)
	if n.Lingering {
		return noneLeft(find), nil
	}
	// A dead session's own end stops them, after its teardown.
	id, ofSession := session.ParseID(orphan.Owner)
	if ofSession && b.sessions.IsEnding(context.Background(), id) {
		return noneLeft(find), nil
	}
	sessions := b.sessions
	if ofSession {
		sessions = sessions.Of(id)
	}
	stop := func() error {
		killed, err := sessions.Stopper().Stop(find)
		if reportKilled(os.Stderr, killed); ofSession {
			sessions.LogKilled(id, killed)
		}
		return err
	}
	if orphan.Stage == locks.Unreadable {
		for _, sessions := range append(b.sessions.Neighbours(), b.sessions) {
			err = errors.Join(err, sessions.StopOrphans()) // it may have been any dead session's
		}
	}
	if (orphan.Wraps || orphan.Stage == locks.Unreadable) && n.Group.Leader.PID == 0 && err == nil {
		// Killed while it started its program, which only the mark can find.
		err = stop()
		time.Sleep(proc.ExecWindow)
	}
	if err == nil {
		err = stop()
	}
	if err != nil {
		return false, fault.Busy("ORPHAN_RUNNING", "%s has died, and what it started may still use its resources: %w", b.party(orphan).Name, err).
			Next("End those processes yourself, then try again.")
	}
	return true, nil
}

func reportKilled(out io.Writer, killed proc.Killed) {
	if len(killed) > 0 {
		fmt.Fprintln(out, "multichat:", plain.Line(killed.Report()))
	}
}

// noneLeft is false in doubt. It looks twice, since a mark can hide for an instant.
func noneLeft(find proc.Finder) bool {
	none := func() bool {
		left, err := find()
		return len(left) == 0 && err == nil
	}
	if !none() {
		return false
	}
	time.Sleep(proc.ExecWindow)
	return none()
}

// processesOf finds what may still be using an orphan's resources.
func (b *Broker) processesOf(orphan locks.Ticket) proc.Finder {
	n := noteOf(orphan)
	groups := []proc.Group{n.Group}
	if n.Group.Mark == "" {
		groups[0] = proc.Marked(string(orphan.Token))
	}
	// A session's own hold covers every shell and job that it has started since.
	if id, ok := session.ParseID(orphan.Owner); ok && !orphan.Wraps && !n.Lingering {
		switch record, err := b.sessions.Of(id).Read(id); {
		case err != nil && !n.Relayed: // a relay may have asked for a session that lives
			groups = append(groups, proc.Marked(id.Key()))
		case record.Owner == n.Process:
			groups = append(groups, record.Groups...)
		default:
			groups = nil // resumed, so recovered; the mark is the new owner's now
		}
	}
	return func() ([]proc.Process, error) { return proc.Members(groups) }
}
