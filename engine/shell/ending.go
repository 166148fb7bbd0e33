package shell

import (
	"context"
	"errors"
	"sync"
	"time"

	"multichat/engine/classify"
	"multichat/engine/plain"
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

	if end.reason == session.Signalled {
		end.reason = c.runner.owner.StopReason()
	}
	c.runner.owner.BeginEnd(session.EndBy(end.reason, end.code))
	c.screen.hidePrompt()
	c.sayStatus()
	if c.live {
		slow := time.AfterFunc(time.Second, func() { c.screen.say(notePrefix + "waiting for the session's programs to stop...") })
		defer slow.Stop()
	}
	c.runner.close(&c.work)
	c.detach() // Finish ends the owner's context, which is no reason to hurry
	err := c.runner.owner.Finish(end.reason, end.code)
	if report := c.runner.owner.Record().End.Killed.Report(); report != "" {
		c.screen.say(notePrefix + plain.Line(report))
	}
	if err != nil || end.err != nil {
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

// close ends the running command and the shell. Background programs live on, with
// their output and their resources, until the owner's Finish has stopped them.
func (r *runner) close(task *sync.WaitGroup) {
	if r.owner.Context().Err() != nil {
		r.owner.BeginEnd(session.End{Reason: r.owner.StopReason()})
	}
	task.Wait()
	r.end()
	if r.main != nil && r.main.live != nil && r.Shell.Syntax != classify.Cmd { // which has no traps
		_ = r.main.live.requests.Close()
		select {
		case <-r.main.live.ended:
		case <-time.After(max(r.owner.Settings().StopGrace.Duration(), time.Second)): // Finish stops its exit traps
		}
	}
	r.owner.AtEnd(func() {
		if r.main != nil {
			r.main.close(r.life)
		}
		r.background.Wait()
		r.consoles.Close()
		r.kept.hold.Release()
	})
}

// stop stops some of the session's programs, and says which it had to kill. At
// the session's end the last reply says that.
func (r *runner) stop(find, bystanders proc.Finder) {
	if killed, ending := r.owner.Stop(find, bystanders); len(killed) > 0 && !ending {
		r.out.note("%s", killed.Report())
	}
}
