package engine

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"multichat/engine/chathost"
	"multichat/engine/fault"
	"multichat/engine/host"
	"multichat/engine/proc"
	"multichat/engine/session"
	"multichat/engine/shell"
)

// HostCommand is the hidden command that must call RunDetached.
const HostCommand = "host"

// Started is a session that has been left to run.
type Started struct {
	session.Facts
	// Notes are sentences about the start that the user should read.
	Notes []string `json:"notes"`
}

// StartDetached starts a session in a process of its own, which outlives this one.
// It waits only a moment for the project's setup command. If ctx or this process
// ends first, that process takes back what it has made.
func (e *Engine) StartDetached(ctx context.Context, start Start) (Started, error) {
	started, link, err := e.launch(ctx, start)
	if err == nil {
		link.Close()
	}
	return started, err
}

func (e *Engine) launch(ctx context.Context, start Start) (started Started, link *proc.Link, err error) {
	cmd := proc.AgainFor(e.Home, os.Environ(), HostCommand)
	cmd.Dir = "" // the project may be named from here
	start.ReportsProgress, start.Together = start.Progress != nil, start.Made != nil
	told := hostReport{Started: &started}
	if link, err = proc.Launch(ctx, cmd, start, &told); err == nil {
		err = told.follow(ctx, link, start.Request)
	}
	if errors.Is(err, proc.ErrNoReport) {
		err = fault.Failed("TERMINAL_FAILED", "the session's process ended before it had started").Next("Try again.")
	}
	return started, link, err
}

// A hostReport says that the session has started, unless it tells of a slow step, or that the workspace is made.
type hostReport struct {
	*Started
	Step *string    `json:"step,omitempty"`
	Made session.ID `json:"made,omitempty"`
}

// goOn is the starter's answer to a report of Made.
const goOn = '!'

// follow reads on until the session has started. As in proc.Launch, a host is heard out when ctx ends.
func (r *hostReport) follow(ctx context.Context, link *proc.Link, request session.Request) (refusal error) {
	defer context.AfterFunc(ctx, func() { _ = link.Input.Close() })()
	for r.Step != nil || r.Made != "" {
		if r.Step != nil {
			request.Progress(*r.Step)
		} else if refusal = request.Made(ctx, r.Made); refusal == nil {
			_, _ = link.Input.Write([]byte{goOn}) // one that is gone sends no report
		} else {
			_ = link.Input.Close()
		}
		r.Step, r.Made = nil, ""
		if err := link.Next(r); err != nil {
			link.Close()
			return cmp.Or(ctx.Err(), refusal, err)
		}
	}
	return nil
}

// RunDetached is that process.
func (e *Engine) RunDetached(ctx context.Context, in io.Reader, out io.Writer) (err error) {
	var settled sync.Once // by the report, or by the starter's going
	defer func() { settled.Do(func() { proc.Report(out, nil, cmp.Or(err, context.Canceled)) }) }()
	var start Start
	if err := proc.ReadOrder(in, &start); err != nil {
		return err
	}
	if start.ReportsProgress {
		start.Progress = func(step string) { proc.Report(out, hostReport{Step: &step}, nil) }
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	starterGone, agreed := make(chan struct{}), make(chan struct{})
	if start.Together {
		start.Made = func(ctx context.Context, id session.ID) error {
			proc.Report(out, hostReport{Made: id}, nil)
			select {
			case <-agreed:
			case <-ctx.Done():
			}
			return ctx.Err()
		}
	}
	go func() {
		if _, err := bufio.NewReader(in).ReadBytes(goOn); err == nil {
			close(agreed)
			_, _ = io.Copy(io.Discard, in)
		}
		settled.Do(cancel)
		close(starterGone)
	}()
	owned := func(h *host.Host) (up func()) {
		_ = os.Chdir(e.Home.State) // the caller's folder may be a worktree that is removed meanwhile
		return func() { settled.Do(func() { proc.Report(out, startOf(h), nil) }) }
	}
	if start.Kind == session.KindTerminal {
		_, err := e.runTerminal(ctx, start, nil, owned)
		return err
	}
	var sh shell.Shell
	if start.Kind != session.KindExec {
		if sh, err = shell.Find(start.Shell); err != nil {
			return err
		}
		start.Program = cmp.Or(string(start.Owner.Model), sh.Name)
	}
	h, err := e.own(ctx, start, true)
	if err != nil {
		return err
	}
	defer h.Close()
	if start.Kind == session.KindRoom {
		return chathost.Serve(h, sh, e.Rooms, start.Owner, start.Notice, owned(h))
	}
	if owned(h)(); start.Kind == session.KindShell {
		return shell.ServeTools(h, sh)
	}
	return h.ServeBorrowed(starterGone)
}

func startOf(h *host.Host) Started {
	record, notes := h.Record(), append([]string{}, h.Notes()...)
	if record.Kind == session.KindTerminal && record.SetupExit != 0 {
		notes = append(notes, fmt.Sprintf("The project's %s, so the program waits. To retry or start it anyway: multichat attach %s", record.SetupFailure(), record.Slot))
	}
	return Started{record.Facts(), notes}
}
