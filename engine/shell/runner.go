package shell

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"multichat/engine/classify"
	"multichat/engine/fault"
	"multichat/engine/host"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/session"
)

// A runner carries out a session's tasks, one at a time.
type runner struct {
	Shell  Shell
	owner  *host.Host
	record session.Record
	out    *transcript
	main   *driver
	// onWait is told when the task begins to wait, or waits for someone else.
	onWait func()
	// asked is signalled when the task's program begins to wait for keys.
	asked      chan struct{}
	foreground atomic.Pointer[driver] // the shell in which the task's command runs
	unattended func() bool            // no answer can come any more
	consoles   proc.Consoles
	ports      portWatch

	life       context.Context // ends when the runner closes
	end        func()
	background sync.WaitGroup
	jobs       sync.Map // of those that :bg started, from number to *job

	kept        kept
	startup     startupPaths
	shimmedPath string // the last PATH on which the shims were known to come first
	guardedPath string // likewise for the shim of git

	mu       sync.Mutex
	activity session.Activity
}

// A result is how a task ended.
type result struct {
	code    int
	hasCode bool
	dir     string
	next    nextStep
	cause   cause // of a halt
	err     error // the session cannot go on
	owner   *host.Host
}

func exited(code int) result { return result{code: code, hasCode: true} }

// prepare greets, and opens the session.
func (r *runner) prepare(ctx context.Context) result {
	for _, line := range banner(r.record) {
		r.out.say(plain.Line(line))
	}
	for _, note := range r.owner.Notes() {
		r.out.note("%s", note)
	}
	return r.open(ctx)
}

// open runs the project's setup and starts the shell.
func (r *runner) open(ctx context.Context) result {
	setup := SetUp(ctx, r.owner, r.out)
	at := place{
		shell: r.Shell, dir: r.owner.Dir(), env: r.owner.Env(), scratch: filepath.Join(r.owner.Folder(), "scratch"),
		group: r.owner.NewGroup(), track: r.owner.Track, forget: r.owner.Forget, stop: r.stop, consoles: &r.consoles,
	}
	err := os.MkdirAll(at.scratch, 0o700)
	if err == nil {
		r.main, err = newDriver(at, state{}, r.out)
	}
	if err == nil {
		err = r.main.ready(r.life)
		r.shimmedPath = r.main.state.path
	}
	r.show(classify.Ready, "")
	res := result{code: setup, hasCode: setup != 0, dir: at.dir, err: err}
	if setup != 0 {
		res.next, res.cause.what = halt, fmt.Sprintf("the project's setup failed with exit code %d", setup)
	}
	return res
}

// do carries out a task. Ending ctx interrupts it.
func (r *runner) do(ctx context.Context, t task) (res result) {
	r.out.record(promptFor(r.record.Slot.String()) + plain.Text(t.String()))
	res, err := r.dispatch(ctx, t)
	switch {
	case err != nil && ctx.Err() != nil:
		res = exited(interruptedCode)
	case err != nil:
		res = exited(r.out.fail(err))
		// The shell has not seen this failure, so neither a guard nor set -e can act on it.
		if t.verb.takesCommand() || t.verb == verbHold || fault.Is(err, inputTooLong) || r.main.state.posix.exitsOnError() {
			res.next = halt
		}
	}
	r.show(classify.Ready, "")
	r.tellOfPorts()
	res.dir = r.main.state.dir
	return res
}

func (r *runner) dispatch(ctx context.Context, t task) (result, error) {
	if res, held := r.holdBack(t); held {
		return res, nil
	}
	switch t.verb {
	case verbRun, verbInteractive:
		return r.run(ctx, t)
	case verbBackground:
		return exited(0), r.startJob(ctx, t.text)
	case verbHold:
		return exited(0), r.hold(ctx, t.text)
	case verbRelease:
		return exited(0), r.release(ctx, t.text)
	}
	return r.tell(t)
}

// tell carries out a task that needs no shell, and so may go beside another.
func (r *runner) tell(t task) (result, error) {
	switch t.verb {
	case verbStop:
		return exited(0), r.stopJob(t.number)
	case verbJobs:
		r.listJobs()
	case verbCancel:
		if t.text == "" {
			r.out.note("there is no unfinished command.")
			break
		}
		r.out.note("dropped an unfinished command: %s", brief(t.text))
		if t.number != 0 {
			return exited(t.number), nil
		}
	case verbHelp:
		for _, d := range directives {
			r.out.say(fmt.Sprintf("%-23s %s", d.usage(), d.help))
		}
		r.out.say(fmt.Sprintf("%-23s %s", "exit [CODE]", "release the session; its worktree stays"))
	}
	return result{}, t.err
}

// show publishes what the session is doing.
func (r *runner) show(class classify.Activity, command string) {
	r.publish(func(a *session.Activity) { a.Class, a.Command, a.Waiting = class, strings.TrimSpace(command), "" })
}

func (r *runner) publish(change func(*session.Activity)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.activity)
	r.owner.SetActivity(r.activity)
}

// waiting is what the task that began at since waits for, if anything: the
// session's own request, or that of a shim or of multichat lock inside it.
func (r *runner) waiting(since time.Time) string {
	if own := r.doing().Waiting; own != "" {
		return own
	}
	return r.owner.Broker.WrapperWait(r.record.ID, since)
}

func (r *runner) doing() session.Activity {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.activity
}
