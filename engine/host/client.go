package host

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"multichat/engine/fault"
	"multichat/engine/session"
)

// answerWait is how long a host may take beyond what it was asked to wait. One that is suspended never answers.
const answerWait = 20 * time.Second

// Dial makes a request of a live session. It waits for one that is still making its worktree.
func Dial(ctx context.Context, store *session.Store, id session.ID, request Request, params any) (*Conn, error) {
	const patience = 5 * time.Second
	raw, err := json.Marshal(params)
	if err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		presence, _ := store.Presence(id)
		record, err := store.Find(string(id))
		switch {
		case !presence.Owned:
			return nil, session.HasFinished(id)
		case err != nil || record.Phase == session.Finished: // its owner has yet to write who it is
		case record.Protocol != Protocol:
			return nil, OtherVersion(record)
		case record.Phase == session.Creating:
			deadline = time.Now().Add(patience)
		}
		conn, err := dial(ctx, store.Folder(id))
		switch {
		case err == nil:
			c := newConn(conn)
			defer context.AfterFunc(ctx, func() { _ = c.Close() })()
			_ = c.Send(hello{Protocol, request, raw}, nil) // the reading side notices a host that is gone
			return c, nil
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case time.Now().After(deadline):
			return nil, fault.Failed("TERMINAL_LOST", "cannot reach the process of %s: %w", presence.Slot, err).
				Next("Read it with multichat logs, or close it and resume it.")
		}
	}
}

// OtherVersion refuses a request that the session's host cannot know.
func OtherVersion(record session.Record) error {
	return fault.Failed("VERSION_MISMATCH", "%s was started by another version of MultiChat", record.Slot).
		Next("Reach it with that version, or close it and continue it with: multichat session --resume %s", record.ID)
}

// CloseWith closes the connection when ctx ends, or when the returned function is called.
func (c *Conn) CloseWith(ctx context.Context) (closeNow func()) {
	stop := context.AfterFunc(ctx, func() { _ = c.Close() })
	return func() {
		stop()
		_ = c.Close()
	}
}

// Unbounded is the wait for a setup, a command or a check, which have their own ways to end.
const Unbounded = 365 * 24 * time.Hour

// Ask makes a request that has one answer, for which the host may take wait.
func Ask[R any](ctx context.Context, store *session.Store, id session.ID, request Request, params any, wait time.Duration) (answer R, err error) {
	ctx, cancel := patiently(ctx, wait)
	defer cancel()
	c, err := Dial(ctx, store, id, request, params)
	if err != nil {
		return answer, err
	}
	defer c.CloseWith(ctx)()
	err = c.Receive(&answer)
	return answer, unanswered(ctx, err)
}

// unanswered words a connection that ended where an answer was due.
func unanswered(ctx context.Context, err error) error {
	switch {
	case !errors.Is(err, ErrClosed):
		return err
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return fault.Invalid("SESSION_FINISHED", "the session ended before it had answered: %w", err).
		Next("Its worktree is kept. The history says how it ended, and a new session can resume it.")
}

func patiently(ctx context.Context, wait time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, wait+answerWait,
		fault.Busy("SESSION_UNRESPONSIVE", "the session's process does not answer").Next("It may yet carry out what was sent. Wait for it, or close it."))
}

// MayHaveRun reports whether a request that failed may have been carried out all the same.
func MayHaveRun(err error) bool { return errors.Is(err, ErrClosed) }
