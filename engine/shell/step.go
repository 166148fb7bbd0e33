package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"multichat/engine/classify"
	"multichat/engine/config"
	"multichat/engine/host"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/resource"
	"multichat/engine/session"
)

// A Step is a project's setup, check or teardown.
type Step struct {
	Name, Command string
	// Limit, if set, is how long it may run once it has its resources.
	Limit time.Duration

	dir    string // in place of the site's
	strict bool
}

// CheckStep ends at the first line that fails, or it would pass on its last line alone.
func CheckStep(command, dir string, limit time.Duration) Step {
	return Step{Name: "Check", Command: command, Limit: limit, dir: dir, strict: true}
}

// TooLong is the end of a step that ran past this limit.
type TooLong time.Duration

func (t TooLong) Error() string { return "it was stopped after " + plain.Duration(time.Duration(t)) }

// A Site is where steps run: in a workspace, with a session's variables and locks.
type Site struct {
	// Track is given each step's group before that is given work.
	Track func(proc.Group) error
	// Waiting, if set, hears what a step waits for.
	Waiting func(resource.Wait)

	broker   *resource.Broker
	relay    *resource.Relay
	settings config.Settings
	session  session.ID
	once     Once
}

// In is the site of a live session, in its own process.
func In(owner *host.Host, out io.Writer) *Site {
	once := Once{Dir: owner.Dir(), Env: owner.Env(), Group: owner.NewGroup(), Out: out}
	once.Stop = func(find, bystanders proc.Finder) {
		if killed, ending := owner.Stop(find, bystanders); len(killed) > 0 && !ending {
			fmt.Fprintln(out, notePrefix+plain.Line(killed.Report()))
		}
	}
	return &Site{Track: owner.Track, broker: owner.Broker, relay: owner.Relay, settings: owner.Settings(), session: owner.Record().ID, once: once}
}

// Beside is the site of a workspace that has no host. The caller sets its Track, and closes it.
func Beside(store *session.Store, broker *resource.Broker, record session.Record, out io.Writer) (*Site, error) {
	env, err := store.Env(record)
	if err != nil {
		return nil, err
	}
	relay, err := broker.OpenRelay(record.ID, env)
	if err != nil {
		fmt.Fprintf(out, "%swarning: %v\n", notePrefix, err)
	}
	once := Once{Dir: record.Workspace.Dir(), Env: relay.Env(env), Group: proc.NewGroup(record.ID.Key()), Out: out}
	once.Stop = func(find, bystanders proc.Finder) {
		stopper := store.Stopper()
		stopper.Bystanders = bystanders
		if killed, _ := stopper.Stop(find); len(killed) > 0 {
			fmt.Fprintln(out, notePrefix+plain.Line(killed.Report()))
		}
	}
	site := &Site{broker: broker, relay: relay, settings: store.Settings.Current(), once: once}
	if !record.IsTemporary() { // which asks for resources as a command outside any session does
		site.session = record.ID
	}
	return site, nil
}

// Mark has the steps' processes carry a group's mark too.
func (s *Site) Mark(group proc.Group) { s.once.Env = append(s.once.Env, group.Mark) }

// Close is for a site that Beside made.
func (s *Site) Close() { s.relay.CloseNow() }

// Run waits for the resources that the command needs, as any command does. It uses the user's own shell,
// whichever the session has, since that is the one that they wrote the command for.
// The output says how it failed. err is set if that was by no exit code of its own.
func (s *Site) Run(ctx context.Context, step Step) (code int, release func(), err error) {
	once := s.once
	once.Command, once.Strict, once.Dir, release = step.Command, step.strict, cmp.Or(step.dir, once.Dir), func() {}
	fmt.Fprintf(once.Out, "%s: %s\n", step.Name, plain.Line(plain.Mask(step.Command)))
	var wrap *resource.Wrap
	shell, err := Find("")
	if err == nil {
		wrap, err = s.acquire(ctx, shell, once)
	}
	if err == nil {
		if step.Limit > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeoutCause(ctx, step.Limit, TooLong(step.Limit))
			defer cancel()
		}
		since, ended := proc.Now(), func() {}
		release, once.Env = wrap.Release, slices.Concat(once.Env, wrap.Env())
		once.Track = func(group proc.Group) error {
			wrap.Led(group)
			ended()
			ended = s.relay.During(group, since, once.Command)
			return s.Track(group)
		}
		code, err = shell.Run(ctx, once)
		ended()
	}
	switch {
	case ctx.Err() != nil:
		code, err = interruptedCode, context.Cause(ctx)
	case err != nil:
		code = 1
	case code != 0:
		fmt.Fprintf(once.Out, "%s failed with exit %d.\n", step.Name, code)
	}
	if errors.Is(err, context.Canceled) {
		fmt.Fprintf(once.Out, "%s was stopped.\n", step.Name)
	} else if err != nil {
		fmt.Fprintf(once.Out, "%s failed: %v\n", step.Name, err)
	}
	return code, release, err
}

func (s *Site) acquire(ctx context.Context, shell Shell, once Once) (*resource.Wrap, error) {
	found := classify.Line(shell.Syntax, once.Command, resource.Surroundings(s.settings, once.Env))
	needs, err := s.broker.Needs(ctx, found)
	if err != nil {
		return nil, err
	}
	announce := resource.Announce(once.Out)
	return s.broker.Wrap(ctx, resource.Request{
		Session: s.session, Resources: needs, Command: once.Command, Program: found.Program,
		Waiting: func(wait resource.Wait) {
			if announce(wait); s.Waiting != nil {
				s.Waiting(wait)
			}
		},
	})
}

// Failure is how a step failed, in a few words, and is empty if it did not.
func Failure(code int, err error) string {
	switch {
	case err != nil:
		return err.Error()
	case code != 0:
		return fmt.Sprintf("exit %d", code)
	}
	return ""
}
