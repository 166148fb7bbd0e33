package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"multichat/engine/fault"
	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/session"
)

func (a *app) checkCommand() *cobra.Command {
	var stop bool
	cmd := bind(a, "check [SESSION]", "Run the project's check in a session", func(ctx context.Context, in ops.CheckRequest) error {
		if stop {
			return a.perform(ctx, ops.StopCheck.Operation, &in.InSession)
		}
		ctx, cancel := proc.Stopping(ctx)
		defer cancel()
		if in.Out = plain.NewWriter(a.out); a.json {
			in.Out = io.Discard
		}
		result, err := ops.Check.Run(ctx, a.home.Home, in)
		if err != nil {
			return err
		}
		return passOn(result.ExitStatus(), a.report(result, func() { a.say("%s", result) }))
	})
	cmd.Long = `Run the project's check on a session's files as they are, with its variables,
port and locks. It exits with 0 if the check passes, and otherwise with 1.
The session's row keeps the result, which is STALE once the files change.`
	cmd.Example = `  multichat check 2
  multichat check "fix login" --check "npm test" --timeout 5m`
	cmd.Flags().BoolVar(&stop, "stop", false, "stop the check that is running")
	return a.reports(cmd)
}

func (a *app) landCommand() *cobra.Command {
	var stop bool
	cmd := bind(a, "land [SESSION...]", "Check a session's merge result, move the branch to it, and put the session away", func(ctx context.Context, in ops.LandRequest) error {
		if stop {
			return a.stopLandings(ctx, in.Sessions)
		}
		ctx, cancel := proc.Stopping(ctx)
		defer cancel()
		if len(in.Sessions) == 0 {
			in.Sessions = []string{""} // the one that this runs in
		}
		_ = os.Chdir(os.TempDir()) // from inside a worktree, this process would itself keep that from the trash
		progress := a.progress("Queuing...")
		in.Progress = func(now ops.Landings) { progress.set("%s", landingProgress(now)) }
		landings, err := ops.Land.Run(ctx, a.home.Home, in)
		if progress.end(); err != nil {
			return err
		}
		return passOn(landings.ExitStatus(), a.reportLandings(landings))
	})
	cmd.Long = `Merge sessions into their local canonical branch, in order, and move the branch
only to a commit that has passed the project's check. Then close each session
and move its worktree to the trash, if it is at rest and nothing would be lost.

A session that conflicts or fails is left whole, and the others go on. It exits
with 1 unless all landed. It never asks, and nothing is pushed.`
	cmd.Example = `  multichat land 2 --commit -m "Fix the login form"
  multichat land 1 2 3 --squash --check "make test"`
	cmd.Flags().BoolVar(&stop, "stop", false, "take the sessions out of the queue")
	return a.reports(cmd)
}

// landingProgress tells of the first that is not over.
func landingProgress(all ops.Landings) string {
	i := slices.IndexFunc(all, func(l session.Landing) bool { return !l.Over() })
	if i < 0 {
		return "Finishing its turn at the queue..."
	}
	return plain.Clip(fmt.Sprintf("%s: %s...", plain.Clip(all[i].Title, 24), all[i].Step), 76)
}

// reportLandings puts each failure where errors go, also beside the JSON.
func (a *app) reportLandings(all ops.Landings) error {
	for _, l := range all {
		if l.State == session.LandingFailed {
			a.conclude(fault.Failed(l.Code, "%s%s", l.Failure(), quoted(l.Output)).Next("%s", l.Hint))
		} else if !a.json {
			a.say("%s", l)
		}
	}
	return a.report(all, func() {})
}

// quoted sets the end of a log off from the error that it follows.
func quoted(output string) (text string) {
	const most = 20
	lines := slices.Collect(strings.Lines(output))
	for _, line := range lines[max(0, len(lines)-most):] {
		text += "\n  | " + strings.TrimRight(line, "\n")
	}
	return text
}

func (a *app) stopLandings(ctx context.Context, names []string) error {
	b, err := newBatch[session.Landing](ctx, a, "stop the landing of", ops.FindSessions, ops.SomeSessions{Sessions: names})
	if err != nil {
		return err
	}
	b.sideBySide(func(id session.ID) (session.Landing, error) { return ops.StopLanding.Run(ctx, a.home.Home, ops.In(id)) })
	return b.report(a, func(found ops.Found, l session.Landing) {
		if l.Landed {
			a.say("%s had landed already.", found.Name())
		} else {
			a.say("Took %s out of the queue.", found.Name())
		}
	})
}
