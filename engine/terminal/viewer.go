package terminal

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"multichat/engine/fault"
	"multichat/engine/host"
	"multichat/engine/plain"
	"multichat/engine/session"
)

// followSize is how much of its past a followed session shows.
const followSize = 16 << 10

// Viewer shows a live session on the user's terminal until Ctrl-] is pressed
// or the session ends.
type Viewer struct {
	// Starts says that the session's program waits for this viewer.
	Starts bool

	ctx       context.Context
	store     *session.Store
	readOnly  bool
	borrowed  bool // so the record will tell of an earlier end
	in, out   *os.File
	outcome   Outcome
	company   Company
	next      session.ID // where the user has asked to go
	keepsJump bool
	writing   sync.Mutex
}

// NewViewer is a viewer on the caller's streams.
func NewViewer(ctx context.Context, store *session.Store, company Company, id session.ID, readOnly bool, streams host.Streams) *Viewer {
	return &Viewer{ctx: ctx, store: store, company: company, readOnly: readOnly, in: streams.In, out: streams.Out, outcome: Outcome{ID: id}}
}

// Outcome is how Run ended.
func (v *Viewer) Outcome() Outcome { return v.outcome }

// Run leaves the terminal as it found it, however it ends.
func (v *Viewer) Run() error {
	ctx, stop := signal.NotifyContext(v.ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT)
	defer stop()
	for {
		if err := v.view(ctx); err != nil || v.next == "" {
			return err
		}
		v.outcome, v.next, v.Starts, v.keepsJump = Outcome{ID: v.next}, "", false, true
	}
}

func (v *Viewer) view(ctx context.Context) error {
	record, err := v.store.Find(string(v.outcome.ID))
	if err != nil {
		return err
	}
	v.outcome.Slot, v.borrowed = record.Slot, record.Kind == session.KindExec
	v.keepsJump = v.keepsJump || record.Facts().AgentName != ""
	current, _ := v.store.Current()
	onTerminal := isTerminal(v.in) && isTerminal(v.out)
	switch {
	case !v.isLive():
		return session.HasFinished(record.ID)
	case current == record.ID:
		return fault.Invalid("ATTACH_TO_SELF", "this runs inside %s, which would show itself without end", record.Slot).
			Next("Attach from another terminal, or press Ctrl-] first.")
	case onTerminal && record.Kind == session.KindTerminal:
		return v.attach(ctx)
	case onTerminal:
		return v.followOnTerminal(ctx)
	case v.readOnly || record.Kind != session.KindTerminal:
		return v.follow(ctx, v.out)
	}
	return fault.Invalid("TERMINAL_REQUIRED", "attaching to %s needs a terminal", record.Slot).
		Next("Over SSH, use ssh -t. To follow its text, add --read-only.")
}

func (v *Viewer) isLive() bool {
	presence, err := v.store.Presence(v.outcome.ID)
	return err == nil && presence.Owned
}

// follow shows the session's log as it grows.
func (v *Viewer) follow(ctx context.Context, out io.Writer) error {
	if err := v.store.Follow(ctx, v.outcome.ID, v.store.LogPath(v.outcome.ID), followSize, plain.NewWriter(out)); err != nil || ctx.Err() != nil {
		return err
	}
	v.readEnd(ctx)
	return nil
}

// readEnd finds out how a session ended that did not say so itself.
func (v *Viewer) readEnd(ctx context.Context) {
	_ = v.store.Recover(ctx) // Status reports what could not be recovered
	v.outcome.Ended, v.outcome.End = true, session.End{Reason: session.Died}
	if v.borrowed {
		v.outcome.End.Reason = session.Exited
	} else if record, err := v.store.Read(v.outcome.ID); err == nil && record.Phase == session.Finished {
		v.outcome.End = record.End
	}
}

func (v *Viewer) followOnTerminal(ctx context.Context) error {
	c, err := openConsole(v.in, v.out)
	if err != nil {
		return err
	}
	defer c.close()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		defer cancel()
		for input := range c.input {
			if bytes.ContainsAny(input, "\x1d\x03q") {
				return
			}
		}
	}()
	out := &rawLines{out: v.out}
	defer out.endLine()
	_, _ = io.WriteString(out, "Following "+v.outcome.Slot.String()+", read-only. Ctrl-] or q leaves.\n")
	return v.follow(ctx, out)
}

// rawLines writes text to a terminal that no longer adds carriage returns.
type rawLines struct {
	out     io.Writer
	midLine bool
}

func (r *rawLines) Write(text []byte) (int, error) {
	if len(text) > 0 {
		r.midLine = text[len(text)-1] != '\n'
	}
	_, err := r.out.Write(bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")))
	return len(text), err
}

func (r *rawLines) endLine() {
	if r.midLine {
		_, _ = r.Write([]byte("\n"))
	}
}
