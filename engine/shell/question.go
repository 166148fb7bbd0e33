package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"sync/atomic"
	"time"

	"multichat/engine/fault"
	"multichat/engine/proc"
)

// On Windows a shell has a hidden console, which any program can open to ask for
// a passphrase or a key. A command's console is watched, so that no such question goes unseen.
const (
	// Looks come quickly while the console is being read, and ever more slowly while it is not.
	quickLook = 300 * time.Millisecond
	slowLook  = 2 * time.Second
	// How long a program may read, and neither print nor compute, where nobody can answer.
	// One that has put no question on the console may only be listening for a key as it works.
	unansweredLimit = 5 * time.Second
	listeningLimit  = 30 * time.Second
	// busyTime is more processor time than a program takes that only waits.
	busyTime = 100 * time.Millisecond
)

var errUnanswered = errors.New("a program asked for keys on its console, and nobody can answer here")

// A questionRoute is where a command's questions go.
type questionRoute struct {
	// tell gets what the console shows. That is empty if the question is in the output.
	tell func(screen string)
	// absent reports whether nobody can answer.
	absent func() bool
}

// A question is a program's wait for keys, from when it is told until it is answered.
type question struct {
	atomic.Pointer[proc.Identity] // a process on that console
}

func (q *question) open() bool { return q.Load() != nil }

// watchConsole returns a context that also ends, with errUnanswered, at a question that nobody can answer.
func (d *driver) watchConsole(ctx context.Context, since proc.Moment, to questionRoute) (_ context.Context, stop func()) {
	if !proc.HiddenConsoles || to.tell == nil {
		return ctx, func() {}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	done := make(chan struct{})
	group := d.live.group
	go func() {
		defer close(done)
		cancel(d.awaitUnanswered(ctx, group, since, to))
	}()
	return ctx, func() {
		cancel(nil)
		<-done
	}
}

func (d *driver) awaitUnanswered(ctx context.Context, group proc.Group, since proc.Moment, to questionRoute) error {
	// The first look means nothing, and a program may empty the console's queue once without waiting.
	const sure = 3
	shell, reads, open, told := group.Leader, 0, false, false
	var limit, worked time.Duration
	work := func() time.Duration {
		programs, _ := group.Spawned(since, proc.Moment{})
		return proc.TimeUsed(programs)
	}
	written, quietSince := d.output.Written(), time.Now()
	defer func() {
		if d.question.Store(nil); told {
			d.consoles.Take(shell) // the answer's echo is no part of a later question
		}
	}()
	for pause := 2 * quickLook; ; {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
		}
		read := d.consoles.Probe(shell)
		if reads++; !read || open && !d.question.open() { // it has gone on, or been answered
			reads, open = 0, false
			d.question.Store(nil)
		}
		if pause = min(pause+quickLook/2, slowLook); read && reads < sure {
			pause = quickLook
		}
		if reads >= sure && !open {
			d.question.Store(&shell)
			screen := d.consoles.Take(shell)
			to.tell(screen)
			if open, told, limit, worked = true, true, unansweredLimit, work(); screen == "" {
				limit = listeningLimit
			}
		}
		if now := d.output.Written(); now != written || reads == 0 {
			written, quietSince = now, time.Now()
		}
		if open && time.Since(quietSince) > limit && to.absent() {
			before := worked
			if worked, quietSince = work(), time.Now(); (worked - before).Abs() < busyTime { // it falls when a child ends
				return errUnanswered
			}
		}
	}
}

func showScreen(out io.Writer, screen string) {
	if screen != "" {
		fmt.Fprintln(out, screen)
	}
}

// ownQuestions is that of the command in the foreground.
func (r *runner) ownQuestions() questionRoute {
	return questionRoute{absent: r.unattended, tell: func(screen string) {
		if screen != "" {
			r.out.say(screen)
		}
		if r.unattended() {
			r.out.note("a program waits for keys on its console.")
		} else {
			r.out.note("a program waits for keys on its console. Send %s TEXT to type them, or interrupt it.", verbAnswer)
		}
		select {
		case r.asked <- struct{}{}:
		default:
		}
	}}
}

// A job may wait for as long as it likes, since it holds up no other command.
func (r *runner) jobQuestions(j *job) questionRoute {
	return questionRoute{absent: func() bool { return false }, tell: func(screen string) {
		showScreen(j.Out, screen)
		showScreen(&j.recent, screen)
		if last := j.recent.String(); last != "" {
			r.out.say(last)
		}
		r.out.note("job %d (%s) waits for keys on its console. Send %s %%%[1]d TEXT to type them, or %[4]s %[1]d.", j.Job().Number, brief(j.Job().Command), verbAnswer, verbStop)
	}}
}

// asking reports whether the command in the foreground waits for an answer.
func (r *runner) asking() bool {
	d := r.foreground.Load()
	return d != nil && d.question.open()
}

var answerToJob = regexp.MustCompile(`^%(\d+)(?:\s+|$)`)

// answer types a line for the command in the foreground or, after %N, for a job.
func (r *runner) answer(text string) error {
	d := r.foreground.Load()
	if match := answerToJob.FindStringSubmatch(text); match != nil {
		number, _ := strconv.Atoi(match[1])
		if _, err := r.owner.Jobs.Find(number); err != nil {
			return err
		}
		d, text = r.shellOf(number), text[len(match[0]):]
	}
	if d == nil || !d.question.open() {
		return fault.Invalid("NOTHING_ASKS", "no program waits for keys there, so nothing was typed").
			Next("Send %s once a reply has shown a question. Give a program lines of input with %s COMMAND.", verbAnswer, verbInteractive)
	}
	if console := d.question.Swap(nil); console != nil {
		return d.consoles.Type(*console, text)
	}
	return nil
}
