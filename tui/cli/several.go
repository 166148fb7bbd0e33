package cli

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/session"
)

// A batch is a command's work on each of the sessions that it names. One that fails does not stop the rest.
type batch[Result any] struct {
	verb  string
	parts []*part[Result]
	// several is whether more than one name was given, even if they mean one session. A script can tell that beforehand.
	several bool
}

type part[Result any] struct {
	ops.Found
	result Result
	err    error
}

// newBatch does not begin unless every name is found.
func newBatch[Result any](ctx context.Context, a *app, verb string, find ops.Op[ops.SomeSessions, []ops.Found], in ops.SomeSessions) (batch[Result], error) {
	b := batch[Result]{verb: verb, several: len(in.Sessions) > 1}
	found, err := find.Run(ctx, a.home.Home, in)
	for _, one := range found {
		b.parts = append(b.parts, &part[Result]{Found: one})
	}
	return b, err
}

// sound is the parts that have not failed.
func (b batch[Result]) sound() (parts []*part[Result]) {
	for _, p := range b.parts {
		if p.err == nil {
			parts = append(parts, p)
		}
	}
	return parts
}

// inTurn lets the one under way tidy up after Ctrl-C, and begins no other.
func (b batch[Result]) inTurn(ctx context.Context, a *app, doing string, act func(context.Context, session.ID) (Result, error)) {
	ctx, cancel := proc.Stopping(ctx)
	defer cancel()
	progress := a.progress(doing)
	defer progress.end()
	for _, p := range b.sound() {
		if p.err = ctx.Err(); p.err == nil {
			p.result, p.err = act(ctx, p.ID)
		}
	}
}

func (b batch[Result]) sideBySide(act func(session.ID) (Result, error)) {
	var all sync.WaitGroup
	for _, p := range b.sound() {
		all.Go(func() { p.result, p.err = act(p.ID) })
	}
	all.Wait()
}

// report gives one session's result or error as it is. Several make a list, and the worst failure is the exit code.
func (b batch[Result]) report(a *app, print func(ops.Found, Result)) error {
	if only := b.parts[0]; !b.several && only.err != nil {
		return only.err
	} else if !b.several {
		return a.report(only.result, func() { print(only.Found, only.result) })
	}
	type failed struct {
		Session session.ID `json:"session"`
		ops.Failure
	}
	list, worst := make([]any, len(b.parts)), 0
	for i, p := range b.parts {
		if list[i] = p.result; p.err != nil {
			list[i] = failed{p.ID, ops.FailureOf(p.err)}
			worst = max(worst, a.conclude(fmt.Errorf("could not %s %s: %w", b.verb, p.Name(), p.err)))
		} else if !a.json {
			print(p.Found, p.result)
		}
	}
	return passOn(worst, a.report(list, func() {}))
}

// confirmAll asks once. A line names each session, and may say what is at stake in it.
func (a *app) confirmAll(verb string, lines []string, warning string) error {
	if len(lines) == 0 {
		return nil
	}
	return a.confirm(fmt.Sprintf("%s %s?", verb, plain.Count(len(lines), "session")), "For each of these:\n  "+strings.Join(lines, "\n  ")+"\n"+warning)
}
