package shell

import (
	"context"
	"errors"
	"sync"
	"time"

	"multichat/engine/proc"
	"multichat/engine/session"
)

// An ending is why a conversation is over.
type ending struct {
	reason session.Reason
	code   int
	err    error
}

var errReaderGone = errors.New("nobody reads the replies")

func cutOff(ctx context.Context) ending {
	if errors.Is(context.Cause(ctx), errReaderGone) {
		return ending{reason: session.ReaderGone}
	}
	return ending{reason: session.Signalled}
}

// watchReader cuts a session that has no more input off once its reader has gone
// too. It waits for the first look only so long: on Windows a look queues behind
// a write that is stuck.
func (c *conversation) watchReader(ctx context.Context) {
	const pause = 100 * time.Millisecond
	looked := make(chan struct{})
	look := func() {
		if proc.ReaderGone(c.Out) {
			c.stop(errReaderGone)
		}
	}
	go func() {
		look()
		for close(looked); ctx.Err() == nil; look() {
			time.Sleep(pause)
		}
	}()
	select {
	case <-looked:
	case <-time.After(pause):
	}
}

// finish ends the session, and says so last: whoever reads that may count on it.
func (c *conversation) finish(ctx context.Context, end ending) (int, error) {
	if end.reason != session.Exited && end.reason != session.EndOfInput {
		c.stop(nil)
		end.code = interruptedCode
	}
	if c.runner == nil { // a start that is under way may yet succeed
		if c.work.Wait(); len(c.done) > 0 {
			if owner := (<-c.done).owner; owner != nil {
				end.err = owner.Finish(end.reason, end.code)
			}
		}
		if c.greeted {
			c.screen.reply(finished, "")
		}
		return end.code, end.err
	}

	c.screen.heard()
	c.sayStatus()
	c.runner.close(ctx, &c.work)
	c.detach() // Finish ends the owner's context, which is no reason to hurry
	if end.reason == session.Signalled {
		end.reason = c.runner.owner.StopReason()
	}
	if err := c.runner.owner.Finish(end.reason, end.code); err != nil || end.err != nil {
		c.screen.reply(finished, "")
		return end.code, errors.Join(end.err, err)
	}
	if c.runner.owner.Leased() {
		c.screen.say("multichat: a lease keeps the slot, port and worktree: see multichat lease list.")
	}
	c.screen.say(c.statusLine("RELEASED", session.End{Reason: end.reason}.String()))
	c.screen.reply(finished, "")
	return end.code, nil
}

// close stops all that the session has started, and then gives up its
// resources. Until ctx ends, jobs and exit traps get their time.
func (r *runner) close(ctx context.Context, task *sync.WaitGroup) {
	defer context.AfterFunc(ctx, r.end)()
	if ctx.Err() == nil {
		task.Wait()
		r.stopJobs()
		if r.main != nil {
			r.main.close(ctx)
		}
	}
	r.end()
	// Finish tries again, and reports whatever is left.
	_ = proc.Stop(func() ([]proc.Process, error) { return proc.Members(r.owner.Record().Groups) }, closingGrace)
	task.Wait()
	r.background.Wait()
	r.kept.hold.Release()
}
