package check

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/resource"
	"multichat/engine/session"
	"multichat/engine/shell"
	"multichat/engine/workspace"
	"multichat/gitops"
)

// Fresh checks a commit in a workspace of its own, so that nothing a session or an earlier check left can decide it.
type Fresh struct {
	Sessions *session.Store
	Broker   *resource.Broker
}

// A Trial is a check of one commit.
type Trial struct {
	Project workspace.Workspace // a session's, at the folder where the check runs
	Commit  gitops.SHA
	Command string
	Limit   time.Duration // also that of the setup
}

// Failure is zero if the commit passed.
type Failure struct {
	How     string // such as "exit 1"
	InSetup bool
	Advice  string
}

// Run tells each step as it begins. A failure is the commit's fault, and err is not.
func (f Fresh) Run(ctx context.Context, trial Trial, out io.Writer, tell func(step string)) (failure Failure, err error) {
	tell("preparing a workspace")
	if err := f.mend(ctx, true); err != nil {
		fmt.Fprintf(out, "multichat: %v\n", err)
	}
	place, notes, err := f.Sessions.OpenTemporary(ctx, trial.Project, trial.Commit)
	var sites []*shell.Site // what the setup left running may use its adb relay until the end
	if place != nil {
		defer func() {
			if err := f.clear(ctx, place, out); err != nil {
				fmt.Fprintf(out, "multichat: %v\n", err)
			}
			for _, site := range sites {
				site.Close()
			}
		}()
	}
	if err != nil {
		return Failure{}, err
	}
	for _, note := range notes {
		fmt.Fprintln(out, plain.Text(note))
	}
	project := f.Sessions.Project(place.Record())
	if err := place.Amend(func(r *session.Record) { r.TeardownDue = project.Teardown != "" }); err != nil {
		return Failure{}, err
	}
	run := func(step shell.Step, doing string) (failure Failure, err error) {
		site, err := shell.Beside(f.Sessions, f.Broker, place.Record(), out) // anew, for the ports that the setup asked for
		if err != nil {
			return Failure{}, err
		}
		sites = append(sites, site)
		site.Waiting = func(wait resource.Wait) { tell("waiting for " + wait.String()) }
		site.Track = func(group proc.Group) error {
			tell(doing)
			return place.Track(group)
		}
		code, release, cause := site.Run(ctx, step)
		release()
		if failure.How = shell.Failure(code, cause); errors.As(cause, new(shell.TooLong)) {
			failure.Advice = "If it needs longer, pass --timeout or raise checkTimeoutMinutes."
		} else if failure.How != "" && project.Setup == "" {
			failure.Advice = "If it lacks dependencies there, give the project a setup command: it ran in a fresh checkout."
		}
		return failure, nil
	}
	if project.Setup != "" {
		failure, err := run(shell.Step{Name: "Setup", Command: project.Setup, Limit: trial.Limit}, "running the setup")
		if failure.InSetup = failure.How != ""; failure.InSetup || err != nil {
			return failure, err
		}
	}
	return run(shell.CheckStep(trial.Command, "", trial.Limit), "running the check")
}
