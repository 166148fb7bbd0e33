package shell

import (
	"context"
	"fmt"
	"io"
	"slices"

	"multichat/engine/classify"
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
	var tail Recent
	exitCode, release, _ := In(owner, io.MultiWriter(out, &tail)).Run(ctx, Step{Name: "Setup", Command: project.Setup})
	release()
	var notes []string
	if exitCode == 0 {
		notes = owner.StillMissing()
	} else if shell, err := Find(""); err == nil && saysNotFound(exitCode, tail.String()) {
		notes = new(startupPaths).hint(ctx, owner, shell, environ.Get(owner.Env(), "PATH"), tail.String())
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
	site, err := Beside(store, broker, record, log) // the session's own relay has gone if its owner was killed
	if err != nil {
		fmt.Fprintf(log, "Teardown failed: %v\n", err)
		return release
	}
	site.Track = func(group proc.Group) error {
		record.Groups, record.TearingDown = append(slices.Clip(record.Groups), group), group.Leader
		return store.Save(record)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, session.TeardownLimit, TooLong(session.TeardownLimit))
	defer cancel()
	_, releaseHold, _ := site.Run(ctx, Step{Name: "Teardown", Command: command})
	return func() {
		site.Close()
		releaseHold()
	}
}
