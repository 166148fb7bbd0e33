package resource

import (
	"context"
	"os"
	"strings"

	"multichat/engine/proc"
	"multichat/locks"
)

// A Wrap is a hold for one command and all that it starts.
type Wrap struct {
	token locks.Token
	group proc.Group
	hold  *Hold // nil if the command needs nothing
}

// Wrap waits for the resources. Start the command with Env, and then call Led.
func (b *Broker) Wrap(ctx context.Context, request Request) (*Wrap, error) {
	return b.wrap(ctx, request, "")
}

// wrap puts the group on record before it has members.
func (b *Broker) wrap(ctx context.Context, request Request, claim string) (w *Wrap, err error) {
	w = &Wrap{token: locks.NewToken()}
	w.group = proc.NewGroup(string(w.token))
	request.Group = w.group
	w.hold, err = b.acquire(ctx, request, locks.Ticket{Token: w.token, Wraps: true, Claim: claim})
	return w, err
}

// Env is the variables by which the command is found, and enters the hold again.
func (w *Wrap) Env() []string {
	if w.hold == nil {
		return nil
	}
	return []string{w.group.Mark, TokenVariable + "=" + strings.TrimSpace(os.Getenv(TokenVariable)+" "+string(w.token))}
}

// Led names the group that the command leads.
func (w *Wrap) Led(group proc.Group) {
	if w.group = group; w.hold != nil {
		w.hold.note.Group = group
		_ = w.hold.held.Amend(w.hold.note.encode()) // the mark, which is on record, finds it too
	}
}

// Release gives the resources back, or leaves them to what is still running.
func (w *Wrap) Release() {
	if w.hold != nil && w.group.Leader.PID != 0 && w.group.Outlived() {
		w.hold.linger()
	} else {
		w.hold.Release()
	}
}
