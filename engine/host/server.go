// Package host is how a live session is reached: whatever it runs, its process
// answers one versioned protocol on a socket that only the user can open. The
// package has both sides of that, and the programs that run beside the session's own.
//
// Files stay the truth for what is alive. The socket carries what they cannot.
package host

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net"
	"sync"
	"time"

	"multichat/engine/fault"
	"multichat/engine/proc"
	"multichat/engine/resource"
	"multichat/engine/session"
)

const (
	helloWait = time.Minute
	// closingWait is how long a client has to take its answer when the session has ended.
	closingWait = 400 * time.Millisecond
)

// A Handler serves one connection, which is closed when it returns.
type Handler func(c *Conn, params json.RawMessage)

// Handle makes a Handler of one that takes its parameters typed.
func Handle[P any](serve func(*Conn, P)) Handler {
	return func(c *Conn, raw json.RawMessage) {
		var params P
		if err := json.Unmarshal(raw, &params); err != nil {
			_ = c.Send(nil, err)
			return
		}
		serve(c, params)
	}
}

// Answer is Handle for a request with one answer. Its context ends if the client leaves.
func Answer[P, R any](answer func(context.Context, P) (R, error)) Handler {
	return Handle(func(c *Conn, params P) { _ = c.Send(answer(c.UntilClosed(), params)) })
}

// UntilClosed ends when a client that has nothing more to say leaves.
func (c *Conn) UntilClosed() context.Context {
	ctx, gone := context.WithCancel(context.Background())
	go func() {
		_, _ = io.Copy(io.Discard, c.in)
		gone()
	}()
	return ctx
}

// Host is a live session, as its own process has it.
type Host struct {
	*session.Owner
	Broker *resource.Broker
	Jobs   *JobTable
	Relay  *resource.Relay

	// Checks answers Check. What it takes to run one lies above this package.
	Checks Handler

	listener net.Listener
	printed  broadcast
	closed   chan struct{}
	serving  sync.RWMutex // held for reading by each connection
}

// New opens the session's socket. After an error the host works all the same, but cannot be reached.
func New(owner *session.Owner, broker *resource.Broker) (h *Host, err error) {
	h = &Host{Owner: owner, Broker: broker, Jobs: &JobTable{owner: owner}, closed: make(chan struct{})}
	owner.Log().OnWrite(h.Printed)
	owner.AtEnd(h.Jobs.await)
	h.openRelay()
	if h.listener, err = listen(owner.Folder()); err != nil {
		return h, fault.Failed("TERMINAL_FAILED", "cannot open the session's socket: %w", err).Next("Keep the home on a local disk: see --home.")
	}
	return h, nil
}

func (h *Host) openRelay() {
	var err error
	if h.Relay, err = h.Broker.OpenRelay(h.Record().ID, h.Env()); err != nil {
		h.AddNote("Warning: " + err.Error() + ". " + fault.From(err).Hint)
	}
	h.ChangeEnv(h.Relay.Env)
	h.AtEnd(h.Relay.Stop)
}

// Serve begins to answer. own is the requests that need what this kind of session runs.
func (h *Host) Serve(own map[Request]Handler) {
	handlers := map[Request]Handler{Watch: Handle(h.watch), Exec: Handle(h.exec), Jobs: Answer(h.jobs), Rename: Answer(h.rename), Port: Answer(h.AddPort), Check: h.Checks}
	maps.Copy(handlers, own)
	go func() {
		for h.listener != nil {
			switch conn, err := h.listener.Accept(); {
			case err == nil:
				go h.serve(newConn(conn), handlers)
			case errors.Is(err, net.ErrClosed):
				return
			default: // such as too many open files, which passes
				time.Sleep(time.Second)
			}
		}
	}()
}

func (h *Host) rename(_ context.Context, task string) (struct{}, error) {
	return struct{}{}, h.Rename(task)
}

func (h *Host) serve(c *Conn, handlers map[Request]Handler) {
	defer c.Close()
	var greeting hello
	_ = c.SetDeadline(time.Now().Add(helloWait))
	if c.Receive(&greeting) != nil {
		return
	}
	if !h.serving.TryRLock() {
		_ = c.Send(nil, session.HasFinished(h.Record().ID))
		return
	}
	defer h.serving.RUnlock()
	_ = c.SetDeadline(time.Time{})
	switch record, handler := h.Record(), handlers[greeting.Request]; {
	case greeting.Protocol != Protocol:
		_ = c.Send(nil, OtherVersion(record))
	case handler != nil:
		handler(c, greeting.Params)
	case greeting.Request == Run:
		_ = c.Send(nil, fault.Invalid("SESSION_NOT_DRIVEN", "%s belongs to a chat or a terminal, and its shell takes no commands from tools", record.Slot).
			Next("Run a program beside it with exec, or start a session of your own with start_session."))
	default:
		_ = c.Send(nil, fault.Invalid("NO_TERMINAL", "%s runs no terminal", record.Slot).Next("Read its output with: multichat logs %s", record.Slot))
	}
}

// Close is for when the session has finished. It gives the last answers a moment to be taken.
func (h *Host) Close() {
	if close(h.closed); h.listener != nil {
		_ = h.listener.Close()
	}
	answered := make(chan struct{})
	go func() {
		h.serving.Lock() // for good
		close(answered)
	}()
	select {
	case <-answered:
	case <-time.After(closingWait):
	}
	ctx, stop := proc.Stopping(context.Background())
	defer stop()
	h.Relay.Close(ctx)
}
