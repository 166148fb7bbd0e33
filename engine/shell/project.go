package shell

import (
	"context"
	"fmt"
	"io"
	"time"

	"multichat/engine/classify"
	"multichat/engine/config"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/session"
)

// teardownLimit bounds how long a session that has ended keeps its slot.
const teardownLimit = 2 * time.Minute

// SetUp runs a project's setup command in a new worktree, and again in a
// resumed one if a teardown has undone it.
func SetUp(ctx context.Context, owner *session.Owner, project config.Project, resumed bool, out io.Writer) (exitCode int) {
	if project.Setup == "" || resumed && project.Teardown == "" {
		return 0
	}
	owner.SetActivity(session.Activity{Class: classify.Build, Command: "setup: " + project.Setup})
	defer owner.SetActivity(session.Activity{Class: classify.Ready})
	once := Once{Command: project.Setup, Dir: owner.Dir(), Env: owner.Env(), Group: owner.NewGroup(), Track: owner.Track, Out: out}
	if exitCode = runForProject(ctx, "Setup", once); exitCode != 0 {
		fmt.Fprintln(out, "The session is kept: mend the cause and run the command again.")
	}
	return exitCode
}

// TearDown runs a project's teardown command, into the session's log. The
// session has ended but still holds its slot and port, and the caller its lock.
func TearDown(ctx context.Context, store *session.Store, record session.Record) {
	command := store.Project(record).Teardown
	if command == "" {
		return
	}
	log, err := session.OpenLog(store.LogPath(record.ID))
	if err != nil {
		return
	}
	defer log.Close()
	env, err := store.Env(record)
	if err != nil {
		fmt.Fprintf(log, "Teardown failed: %v\n", err)
		return
	}
	ctx, cancel := context.WithTimeoutCause(ctx, teardownLimit, fmt.Errorf("it was stopped after %s", plain.Duration(teardownLimit)))
	defer cancel()
	runForProject(ctx, "Teardown", Once{
		Command: command, Dir: record.Workspace.Dir(), Env: env, Group: proc.NewGroup(record.ID.Key()), Out: log,
		Track: func(group proc.Group) error {
			record.Groups = append(record.Groups, group)
			return store.Save(record)
		},
	})
	if members, _ := proc.Members(record.Groups); len(members) > 0 {
		_ = proc.Stop(func() ([]proc.Process, error) { return proc.Members(record.Groups) }, time.Second)
	}
}

// runForProject uses the user's own shell, whichever the session has, since
// that is the one that they wrote the command for.
func runForProject(ctx context.Context, step string, once Once) (code int) {
	fmt.Fprintf(once.Out, "%s: %s\n", step, plain.Line(once.Command))
	shell, err := Find("")
	if err == nil {
		code, err = shell.Run(ctx, once)
	}
	switch {
	case ctx.Err() != nil:
		fmt.Fprintf(once.Out, "%s failed: %v\n", step, context.Cause(ctx))
		return interruptedCode
	case err != nil:
		fmt.Fprintf(once.Out, "%s failed: %v\n", step, err)
		return 1
	case code != 0:
		fmt.Fprintf(once.Out, "%s failed with exit %d.\n", step, code)
	}
	return code
}
