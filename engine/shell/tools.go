package shell

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"multichat/engine/fault"
	"multichat/engine/host"
	"multichat/engine/plain"
	"multichat/engine/session"
)

// A toolServer runs a session's shell for tools. Each connection brings one request
// and takes one answer, so any number of them may come and go.
type toolServer struct {
	runner *runner
	output toolOutput
	work   sync.WaitGroup
	ctx    context.Context // ends with the session
	stop   context.CancelCauseFunc

	mu     sync.Mutex
	latest *toolTask
	over   bool
}

// A toolTask is a task from its start on. result and took are set once done is closed.
type toolTask struct {
	current
	dir    string // where it began
	done   chan struct{}
	result result
	took   time.Duration
	told   atomic.Bool // an answer has said how it ended
}

func (e *toolTask) finished() bool {
	select {
	case <-e.done:
		return true
	default:
		return false
	}
}

// ServeTools runs the commands that come to the session's socket until it is closed, and finishes it.
func ServeTools(owner *host.Host, shell Shell) error {
	s := openTools(owner, shell, replyLimit, false)
	owner.Serve(map[host.Request]host.Handler{host.Run: host.Handle(func(c *host.Conn, request ToolRequest) { s.answer(c, request) })})
	return s.finish()
}

// openTools begins the project's setup, and then starts the shell.
func openTools(owner *host.Host, shell Shell, limit size, unattended bool) *toolServer {
	ctx, stop := context.WithCancelCause(owner.Context())
	s := &toolServer{ctx: ctx, stop: stop, output: toolOutput{limit: limit}}
	r := &runner{Shell: shell, owner: owner, record: owner.Record(), onWait: func() {}}
	r.asked, r.unattended = make(chan struct{}, 1), func() bool { return unattended }
	r.out = &transcript{screen: &s.output, log: owner.Log()}
	r.life, r.end = closingWith(ctx)
	s.runner = r
	for _, line := range banner(r.record) {
		r.out.record(plain.Line(line))
	}
	s.begin(task{}, owner.Dir(), r.open)
	return s
}

// finish waits for the session's end, and sees it through.
func (s *toolServer) finish() error {
	<-s.ctx.Done()
	r, owner := s.runner, s.runner.owner
	reason, failure := session.Failed, context.Cause(s.ctx)
	if owner.Context().Err() != nil {
		reason, failure = owner.StopReason(), nil
	}
	s.mu.Lock()
	s.over = true
	s.mu.Unlock()
	r.close(&s.work)
	return errors.Join(failure, owner.Finish(reason, s.latest.result.code))
}

func (s *toolServer) begin(t task, dir string, do func(context.Context) result) {
	ctx, interrupt := context.WithCancel(s.runner.life)
	e := &toolTask{current: current{task: t, since: time.Now(), interrupt: interrupt}, dir: dir, done: make(chan struct{})}
	s.latest = e
	select {
	case <-s.runner.asked: // of an earlier command
	default:
	}
	s.work.Go(func() {
		defer interrupt()
		e.result = do(ctx)
		e.took = time.Since(e.since)
		s.runner.out.noteCause(e.result.cause)
		s.mu.Lock() // whoever sees the end in the log finds the task finished
		if e.result.hasCode {
			s.runner.out.record(fmt.Sprintf("[%s] exit %d", s.runner.record.Slot, e.result.code))
		}
		close(e.done)
		s.mu.Unlock()
		if e.result.err != nil {
			s.stop(e.result.err)
		}
	})
}

// accept acts on a request, and returns the task to report on.
func (s *toolServer) accept(request ToolRequest) (*toolTask, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch latest := s.latest; {
	case request.Interrupt:
		latest.interrupt()
	case request.Command == nil || s.over:
	case request.answers():
		t, _ := readDirective(s.runner.Shell.Syntax, *request.Command)
		return latest, s.runner.answer(t.text)
	case !latest.finished():
		doing := "setting itself up"
		if latest.verb != "" {
			doing = "running " + list([]task{latest.task})
		}
		return nil, fault.Busy("SESSION_BUSY", "%s is still %s, so the command was not run", s.runner.record.Slot, doing).
			Next("Wait for that, or interrupt it. Start a server or another endless job with :bg COMMAND.")
	case latest.result.next == halt && !latest.told.Swap(true):
		what := latest.result.cause.what
		if what == "" {
			what = fmt.Sprintf("%s stopped short with exit code %d", list([]task{latest.task}), latest.result.code)
		}
		return nil, fault.Failed("UNSEEN_FAILURE", "%s, which no answer had said yet, so the command was not run", what).
			Next("Wait for the session to get the output. Then send the command again, if it still makes sense.")
	case latest.result.err == nil:
		t, err := wholeTask(s.runner.Shell.Syntax, *request.Command)
		if err != nil {
			return nil, err
		}
		s.begin(t, latest.result.dir, func(ctx context.Context) result {
			res := s.runner.do(ctx, t)
			res.hasCode = true
			return res
		})
	}
	return s.latest, nil
}

func (s *toolServer) answer(c *host.Conn, request ToolRequest) {
	e, err := s.accept(request)
	if err == nil {
		select {
		case <-e.done:
		case <-s.runner.asked:
		case <-time.After(request.Patience):
		case <-c.UntilClosed().Done(): // the output stays for whoever asks next
			return
		}
		if e.finished() && !errors.Is(e.result.err, context.Canceled) {
			err = e.result.err
		}
	}
	switch {
	case err != nil:
		_ = c.Send(nil, err)
	case s.ctx.Err() == nil:
		_ = c.Send(s.outcome(e), nil)
	}
}

func (s *toolServer) outcome(e *toolTask) Outcome {
	r := s.runner
	o := Outcome{Session: r.record.ID, Command: brief(e.String()), State: Running, Dir: e.dir, Log: r.owner.Log().Path()}
	took := time.Since(e.since)
	if e.finished() {
		o.State, o.Dir, took = Done, e.result.dir, e.took
		e.told.Store(true)
		if e.result.hasCode {
			o.ExitCode = &e.result.code
		}
	} else if o.Waiting = r.waiting(e.since); o.Waiting != "" {
		o.State = Waiting
	}
	o.Seconds = float64(took.Milliseconds()) / 1000
	s.output.take(&o)
	return o
}
