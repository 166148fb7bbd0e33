package shell

import (
	"context"
	"errors"
	"io"
	"os"

	"multichat/engine/classify"
	"multichat/engine/proc"
	"multichat/engine/resource"
)

// run runs a command in the session's shell, holding what it needs.
func (r *runner) run(ctx context.Context, t task) (result, error) {
	needs, err := r.examine(ctx, t.text)
	if err != nil {
		return result{}, err
	}
	d, c := r.main, command{text: t.text, lasting: true, ofScript: t.ofScript, whole: t.ofTool, questions: r.ownQuestions()}
	if t.feed != nil {
		var done func()
		if d, done, err = r.connect(ctx, t.feed, &c); err != nil {
			return result{}, err
		}
		defer done()
	}
	group, since := d.live.group, proc.Now()
	hold, err := r.acquire(ctx, needs.Resources, resource.Request{Command: t.String(), Program: needs.Program, Group: group})
	if err != nil {
		return result{}, err
	}
	r.foreground.Store(d)
	r.out.tail.clear()
	ended := r.owner.Relay.During(group, since, t.String())
	end, err := d.run(ctx, c, since)
	ended()
	r.foreground.Store(nil)
	if len(needs.Resources) > 0 {
		r.releaseAfter(hold, needs.Resources, group, since)
	}
	if output := r.out.tail.String(); !end.interrupted && saysNotFound(end.code, output) {
		for _, line := range r.startup.hint(ctx, r.owner, r.Shell, d.searchPath(), output) {
			r.out.note("%s", line)
		}
	}
	res := exited(end.code)
	if end.unanswered { // the rest of its line has not run, and may have been a guard
		res.next, res.cause.what = halt, errUnanswered.Error()
		return res, err
	}
	if d != r.main || errors.Is(context.Cause(ctx), errClosing) {
		return res, err
	}
	if res.next = nextAfter(t, end); res.next == halt && end.shellEnded {
		res.cause = r.dropShell(end.interrupted)
	}
	return res, err
}

// examine makes the shell ready, and finds out what a command is and needs.
func (r *runner) examine(ctx context.Context, text string) (classify.Result, error) {
	r.show(classify.Run, text)
	if err := r.restartShell(ctx); err != nil {
		return classify.Result{}, err
	}
	if err := r.keepShimsFirst(ctx); err != nil {
		return classify.Result{}, err
	}
	if err := r.dropNewKeys(ctx); err != nil {
		return classify.Result{}, err
	}
	found := classify.Line(r.Shell.Syntax, text, classify.Context{
		Serial: r.main.state.serial, Rules: resource.Rules(r.owner.Settings()), Lookup: r.main.variable,
	})
	if found.Activity != classify.Ready {
		r.show(found.Activity, text)
	}
	if found.Stash {
		r.out.note("warning: every worktree of this repository shares one stash, so the user or another program may pop yours. Commit instead.")
	}
	if err := r.guardStash(ctx, text, found); err != nil {
		return classify.Result{}, err
	}
	var err error
	found.Resources, err = r.owner.Broker.Needs(ctx, found)
	return found, errors.Join(err, ctx.Err())
}

// sideShell starts a copy of the session's shell.
func (r *runner) sideShell(ctx context.Context, stdin *os.File, out io.Writer) (*driver, error) {
	d, err := newDriver(r.main.place, r.main.snapshot(), out)
	if err != nil {
		return nil, err
	}
	d.stdin = stdin
	if err := d.ready(ctx); err != nil {
		d.close(ctx)
		return nil, err
	}
	return d, nil
}
