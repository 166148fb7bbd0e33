package shell

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"multichat/engine/host"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/session"
)

// A conversation is the protocol's state machine. One goroutine owns it, and
// goes round: take what has arrived, start what can start, reply if that is due.
type conversation struct {
	Options
	screen screen
	live   bool // on a terminal
	out    *transcript
	stop   context.CancelCauseFunc // ends the session in a hurry
	detach func() bool             // parts stop from the owner's context

	// What has arrived.
	framer     framer
	lastInput  time.Time
	listening  time.Time   // when a pause was last seen to be long enough
	feed       *feed       // where lines go, between :interactive and :eof
	discarding bool        // the rest of an input that was too long
	ended      bool        // no more will arrive
	unattended atomic.Bool // ended, for other goroutines
	queue      []task
	queued     int // its weight
	// script is set if the input is known to be written without a look at the replies.
	script bool
	halted *haltState
	lifted *haltState // the one that the last reply ended, until more arrives

	// What runs.
	slot    atomic.Int32 // 0 until the session has one
	runner  *runner      // nil until it has a workspace
	started bool         // and a shell
	current *current
	work    sync.WaitGroup
	done    chan result
	waits   chan struct{}
	asked   chan struct{}
	code    int
	dir     string
	leaving *ending // while a script's exit trap runs

	// What is to be said.
	owed      bool
	deadline  time.Time
	patient   bool // :wait has set the deadline
	urgent    bool // a question has come since the last reply
	greeted   bool
	step      atomic.Value // a string: how far a slow start has come
	stepShown time.Time
	status    string // of the last task, until it is said
	replyTail int    // the size of the last reply's status line and prompt
}

// current is the task that is running.
type current struct {
	task
	since     time.Time
	interrupt context.CancelFunc
}

// maxQueued is how much may wait its turn before no more is read.
const maxQueued = 4 * maxInput

// converse goes round until the conversation ends.
func (c *conversation) converse(ctx context.Context, inputs <-chan input) ending {
	c.owe()
	c.begin(ctx, task{}, c.start)
	alarm := time.NewTimer(time.Hour)
	defer alarm.Stop()
	for {
		if end, over := c.advance(ctx); over {
			return end
		}
		if wake := c.replyIfDue(); wake.IsZero() {
			alarm.Stop()
		} else {
			alarm.Reset(time.Until(wake))
		}
		accepted := inputs
		if c.queued > maxQueued {
			accepted = nil
		}
		select {
		case in := <-accepted:
			if c.take(in); c.ended && in.end {
				c.watchReader(ctx)
			}
		case res := <-c.done:
			if end, over := c.conclude(ctx, res); over {
				return end
			}
		case <-c.waits:
			if c.live && c.current != nil {
				c.screen.say(c.busyLine())
			}
		case <-c.asked:
			if c.urgent = true; c.ended {
				c.screen.reply("", "")
			}
		case <-alarm.C:
			c.afterLull()
		case <-ctx.Done():
		}
	}
}

// advance starts the next task if none is running.
func (c *conversation) advance(ctx context.Context) (end ending, over bool) {
	switch {
	case ctx.Err() != nil:
		return cutOff(ctx), true
	case c.current != nil:
		return ending{}, false
	case c.halted.flooded():
		return c.leave(ending{reason: session.Exited, code: c.code})
	case len(c.queue) == 0 && c.ended:
		return c.leave(ending{reason: session.EndOfInput, code: c.code})
	case len(c.queue) == 0:
		return ending{}, false
	}
	t := c.queue[0]
	c.queue[0] = task{}
	c.queue, c.queued = c.queue[1:], c.queued-weight(t)
	if t.verb == verbExit {
		return c.leave(ending{reason: session.Exited, code: c.codeOfExit(t)})
	}
	t.ofScript, t.unchecked = c.script, c.script || c.status != ""
	c.sayStatus()
	if c.ended {
		c.screen.reply("", "") // a script gets each result as it comes
	}
	c.begin(c.runner.life, t, func(ctx context.Context) result { return c.runner.do(ctx, t) })
	return ending{}, false
}

// codeOfExit is the code that an exit line asks for. In a script, as in its
// shell, one with no number passes on the last command's.
func (c *conversation) codeOfExit(t task) int {
	bare := strings.HasPrefix(t.text, "exit") && !exitNumber.MatchString(t.text)
	if c.halted != nil || c.script && bare && c.runner.main.state.posix.flavour != "" {
		return c.code
	}
	return t.number
}

// leave ends the conversation. A script's exit trap is the last of its commands:
// it sees the exit code, may change it, and takes as long as it needs.
func (c *conversation) leave(end ending) (ending, bool) {
	d := c.runner.main
	if !c.script || d.live == nil || d.died() || !d.state.posix.hasExitTrap() {
		return end, true
	}
	c.leaving = &end
	c.begin(c.runner.life, task{}, func(ctx context.Context) result {
		how, err := d.run(ctx, command{text: fmt.Sprintf("exit %d\n", end.code&0xff)}, proc.Now())
		return result{code: how.code, err: err}
	})
	return ending{}, false
}

func (c *conversation) begin(ctx context.Context, t task, do func(context.Context) result) {
	ctx, interrupt := context.WithCancel(ctx)
	c.current = &current{task: t, since: time.Now(), interrupt: interrupt}
	c.work.Go(func() { c.done <- do(ctx) })
}

func (c *conversation) start(ctx context.Context) result {
	owner, err := c.Start(ctx, func(slot session.Slot) { c.slot.Store(int32(slot)) }, c.showStep)
	return result{owner: owner, err: err}
}

// showStep puts a slow step of the start in the status line. A terminal, which gets no replies, is told every few seconds.
func (c *conversation) showStep(step string) {
	const pace = 2 * time.Second
	if c.step.Store(step); step != "" && time.Since(c.stepShown) > pace {
		c.stepShown = time.Now()
		select {
		case c.waits <- struct{}{}:
		default:
		}
	}
}

// conclude takes in the result of the current task.
func (c *conversation) conclude(ctx context.Context, res result) (end ending, over bool) {
	was := c.current
	c.current = nil
	if res.owner != nil {
		// The context of its start is the session's from now on, and must not end.
		c.adopt(ctx, res.owner)
		c.begin(c.runner.life, task{}, c.runner.prepare)
		c.current.since = was.since
		return ending{}, false
	}
	was.interrupt()
	switch {
	case res.err != nil && ctx.Err() != nil, errors.Is(res.err, context.Canceled):
		return cutOff(ctx), true
	case res.err != nil:
		return ending{reason: session.Failed, err: res.err}, true
	case c.leaving != nil && ctx.Err() != nil:
		return cutOff(ctx), true
	case c.leaving != nil:
		return ending{reason: c.leaving.reason, code: res.code}, true
	case res.hasCode:
		c.code = res.code
	}
	if was.feed != nil {
		c.out.noteDropped(was.feed.takeUnread())
	}
	if res.next == halt {
		c.halt(res.cause)
	}
	c.started, c.dir = true, res.dir
	c.status = c.readyLine(res)
	c.out.record(plain.Output(c.status))
	if res.next == release {
		return ending{reason: session.Exited, code: res.code}, true
	}
	if !c.greeted && c.halted == nil { // input that came early gets a reply of its own
		c.reply()
		if len(c.queue) > 0 || c.framer.unfinished() {
			c.owe()
		}
	}
	return ending{}, false
}

func (c *conversation) adopt(ctx context.Context, owner *host.Host) {
	owner.Serve(nil)
	c.detach = context.AfterFunc(owner.Context(), func() { c.stop(nil) })
	c.out.logTo(owner.Log())
	c.screen.logAt(owner.Log().Path())
	c.runner = &runner{Shell: c.Shell, owner: owner, record: owner.Record(), out: c.out, asked: c.asked, unattended: c.unattended.Load}
	c.runner.life, c.runner.end = closingWith(ctx)
	c.runner.onWait = func() {
		select {
		case c.waits <- struct{}{}:
		default:
		}
	}
}
