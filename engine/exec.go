package engine

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/term"

	"multichat/engine/fault"
	"multichat/engine/host"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/session"
)

// Exec runs a program, or with no args a shell, beside whatever a session runs, and returns its exit code.
func (e *Engine) Exec(ctx context.Context, id session.ID, args []string, streams host.Streams) (int, error) {
	var execution *host.Execution
	err := e.inSession(ctx, id, args, func(program host.Program) (err error) {
		execution, err = host.Place(ctx, e.Sessions, id, program)
		return err
	})
	if err != nil {
		return 0, err
	}
	if record, err := e.Sessions.Read(id); err == nil && len(args) == 0 && term.IsTerminal(int(streams.In.Fd())) {
		fmt.Fprintf(streams.Err, "[%s] %s | port %d | exit leaves this shell\n", record.Slot, plain.Line(record.Workspace.Path), record.Port)
	}
	code, last, err := execution.Run(ctx, e.Broker, streams)
	if last {
		_ = e.Sessions.Await(ctx, id) // so that the slot is free when this returns
	}
	return code, err
}

// StartJob is Exec for a program that the session's host runs, with a log. It waits so long for its end.
func (e *Engine) StartJob(ctx context.Context, id session.ID, args []string, wait time.Duration) (job host.Job, err error) {
	err = e.inSession(ctx, id, args, func(program host.Program) error {
		job, err = e.Job(ctx, id, host.JobRequest{Start: &program, Wait: wait})
		return err
	})
	return job, err
}

// Job makes a request about one job.
func (e *Engine) Job(ctx context.Context, id session.ID, request host.JobRequest) (host.Job, error) {
	answer, err := host.Ask[host.JobAnswer](ctx, e.Sessions, id, host.Jobs, request, request.Wait)
	if request.Job != nil && (fault.Is(err, "SESSION_FINISHED") || fault.Is(err, "JOB_UNKNOWN")) {
		return host.PastJob(e.Sessions, id, *request.Job)
	}
	if err != nil {
		return host.Job{}, err
	}
	if answer.Last {
		_ = e.Sessions.Await(ctx, id) // so that the slot is free when this returns
	}
	return answer.Jobs[0], nil
}

// inSession is whileLive for a program, or with no args a shell.
func (e *Engine) inSession(ctx context.Context, id session.ID, args []string, use func(host.Program) error) (err error) {
	program, err := resolveShell(args, "")
	if err != nil {
		return err
	}
	return e.whileLive(ctx, id, program.String(), func() error { return use(program) })
}

// whileLive calls use on a live session. A finished one borrows a slot, in the name of what it is to run.
func (e *Engine) whileLive(ctx context.Context, id session.ID, program string, use func() error) (err error) {
	// Others may borrow the slot first, or give it back just as this one comes.
	const tries = 8
	for try := 1; ; try++ {
		if err = use(); !fault.Is(err, "SESSION_FINISHED") || host.MayHaveRun(err) || try == tries {
			return err
		}
		var link *proc.Link
		if link, err = e.borrow(ctx, id, program); err != nil {
			return err
		}
		if link != nil {
			defer func() {
				// A borrowed slot waits for its starter's program until then. After a refusal it goes, and the next command must not meet it going.
				if link.Close(); err != nil {
					e.awaitEnding(ctx, id)
				}
			}()
		}
	}
}

// awaitEnding reports whether a session has no owner, or has none a moment later.
func (e *Engine) awaitEnding(ctx context.Context, id session.ID) bool {
	wait, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
	defer cancel()
	return e.Sessions.Await(wait, id) == nil
}

// borrow returns no link if the session has another owner, which is worth a try.
func (e *Engine) borrow(ctx context.Context, id session.ID, program string) (*proc.Link, error) {
	if !e.awaitEnding(ctx, id) {
		return nil, ctx.Err()
	}
	record, err := e.Cleanup.Follow(ctx, id, "")
	if err == nil && !record.HasWorktree() {
		err = e.Cleanup.NoWorktree(record)
	}
	if err != nil {
		return nil, err
	}
	_, link, err := e.launch(ctx, Start{Request: session.Request{Resume: id, Kind: session.KindExec, Program: program}})
	if presence, _ := e.Sessions.Presence(id); fault.Is(err, "SESSION_LIVE") && (presence.Owned || presence.Slot == 0) {
		return nil, nil
	}
	return link, err
}
