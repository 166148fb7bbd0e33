package shell

import (
	"context"
	"fmt"
	"io"
	"slices"

	"multichat/engine/classify"
	"multichat/engine/config"
	"multichat/engine/environ"
	"multichat/engine/host"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/resource"
	"multichat/engine/session"
)

// SetUp runs a project's setup command in a new worktree, and again in a
// resumed one if it had failed or a teardown has undone it.
func SetUp(ctx context.Context, owner *host.Host, out io.Writer) (exitCode int) {
	project := owner.Project()
	if project.Setup == "" || owner.Resumed() && project.Teardown == "" && owner.Record().SetupExit == 0 {
		return 0
	}
	_ = owner.SetUpEnded(0) // the last one's failure is not this one's
	owner.SetActivity(session.Activity{Class: classify.Build, Command: "setup: " + project.Setup})
	defer owner.SetActivity(session.Activity{Class: classify.Ready})
	var tail recent
	once := Once{Command: project.Setup, Dir: owner.Dir(), Env: owner.Env(), Group: owner.NewGroup(), Track: owner.Track, Out: io.MultiWriter(out, &tail)}
	once.Stop = func(find, bystanders proc.Finder) {
		if killed, ending := owner.Stop(find, bystanders); len(killed) > 0 && !ending {
			fmt.Fprintln(out, notePrefix+plain.Line(killed.Report()))
		}
	}
	exitCode, release := step{"Setup", owner.Broker, owner.Relay, owner.Settings(), owner.Record().ID}.run(ctx, once)
	release()
	var notes []string
	if exitCode == 0 {
		notes = owner.StillMissing()
	} else if shell, err := Find(""); err == nil {
		notes = new(startupPaths).hint(ctx, owner, shell, environ.Get(once.Env, "PATH"), exitCode, tail.String())
	}
	for _, note := range notes {
		fmt.Fprintln(out, notePrefix+plain.Line(note))
	}
	_ = owner.SetUpEnded(exitCode) // out has it too
	if exitCode != 0 && owner.Record().Kind == session.KindShell {
		fmt.Fprintln(out, "The session is kept: mend the cause and run the command again.")
	}
	return exitCode
}

// TearDown runs a project's teardown command, into the session's log. The
// session's background processes still run, and the caller holds its lock. What
// the command leaves running is in the saved record, for the caller to stop.
func TearDown(ctx context.Context, store *session.Store, broker *resource.Broker, record session.Record) (release func()) {
	release = func() {}
	command := store.Project(record).Teardown
	if command == "" {
		return release
	}
	log, err := session.OpenLog(store.LogPath(record.ID))
	if err != nil {
		return release
	}
	defer log.Close()
	env, err := store.Env(record)
	if err != nil {
		fmt.Fprintf(log, "Teardown failed: %v\n", err)
		return release
	}
	ctx, cancel := context.WithTimeoutCause(ctx, session.TeardownLimit, fmt.Errorf("it was stopped after %s", plain.Duration(session.TeardownLimit)))
	defer cancel()
	// The session's own relay has gone if its owner was killed.
	relay, err := broker.OpenRelay(record.ID, env)
	if err != nil {
		fmt.Fprintf(log, "%swarning: %v\n", notePrefix, err)
	}
	_, releaseHold := step{"Teardown", broker, relay, store.Settings.Current(), record.ID}.run(ctx, Once{
		Command: command, Dir: record.Workspace.Dir(), Env: relay.Env(env), Group: proc.NewGroup(record.ID.Key()), Out: log,
		Track: func(group proc.Group) error {
			record.Groups, record.TearingDown = append(slices.Clip(record.Groups), group), group.Leader
			return store.Save(record)
		},
		Stop: func(find, bystanders proc.Finder) {
			stopper := store.Stopper()
			stopper.Bystanders = bystanders
			if killed, _ := stopper.Stop(find); len(killed) > 0 {
				fmt.Fprintln(log, notePrefix+plain.Line(killed.Report()))
			}
		},
	})
	return func() {
		relay.CloseNow()
		releaseHold()
	}
}

// A step is a project's setup or teardown, in one session.
type step struct {
	name     string
	broker   *resource.Broker
	relay    *resource.Relay
	settings config.Settings
	session  session.ID
}

// run waits for the resources that the command needs, as any command does. It uses the user's
// own shell, whichever the session has, since that is the one that they wrote the command for.
func (s step) run(ctx context.Context, once Once) (code int, release func()) {
	fmt.Fprintf(once.Out, "%s: %s\n", s.name, plain.Line(plain.Mask(once.Command)))
	release = func() {}
	var wrap *resource.Wrap
	shell, err := Find("")
	if err == nil {
		wrap, err = s.acquire(ctx, shell, once)
	}
	if err == nil {
		track, since, ended := once.Track, proc.Now(), func() {}
		release, once.Env = wrap.Release, append(once.Env, wrap.Env()...)
		once.Track = func(group proc.Group) error {
			wrap.Led(group)
			ended()
			ended = s.relay.During(group, since, once.Command)
			return track(group)
		}
		code, err = shell.Run(ctx, once)
		ended()
	}
	switch {
	case ctx.Err() != nil:
		fmt.Fprintf(once.Out, "%s failed: %v\n", s.name, context.Cause(ctx))
		return interruptedCode, release
	case err != nil:
		fmt.Fprintf(once.Out, "%s failed: %v\n", s.name, err)
		return 1, release
	case code != 0:
		fmt.Fprintf(once.Out, "%s failed with exit %d.\n", s.name, code)
	}
	return code, release
}

func (s step) acquire(ctx context.Context, shell Shell, once Once) (*resource.Wrap, error) {
	found := classify.Line(shell.Syntax, once.Command, resource.Surroundings(s.settings, once.Env))
	needs, err := s.broker.Needs(ctx, found)
	if err != nil {
		return nil, err
	}
	return s.broker.Wrap(ctx, resource.Request{
		Session: s.session, Resources: needs, Command: once.Command, Program: found.Program,
		Waiting: resource.Announce(once.Out),
	})
}
