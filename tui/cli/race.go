package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"multichat/engine/fault"
	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/race"
	"multichat/engine/session"
)

func (a *app) raceCommand() *cobra.Command {
	cmd := parent("race", "Give one task to several agents and models, and land the best",
		a.raceStartCommand(),
		offer(a, ops.ListRaces, "list", "List the races, and who has passed and been picked", a.printRaces),
		offer(a, ops.GetRace, "show RACE", "Show the contestants, best first, and why", func(r ops.RaceReport) { a.printRace(r.View) }),
		a.raceWaitCommand(), a.raceSendCommand(), a.raceCheckCommand(), a.racePickCommand(), a.raceStopCommand(),
		offer(a, ops.DeleteRace, "delete RACE", "Forget a race; its sessions and worktrees stay", func(r race.Summary) {
			a.say("Forgot the race %s. Its sessions and worktrees stay as they are.", r.Name)
		}))
	cmd.Long = cmd.Short + `.

Each contestant gets a session at one base, and the same prompt. Each is checked
as it finishes, and all are ranked. Nothing lands until you pick. A race goes on
after the command has exited.

WHO is an agent's name or BACKEND/MODEL. A TASK or TEXT of - is standard input.`
	cmd.Example = `  multichat race start "fix the flaky login test" --with claude --with codex --wait
  multichat race pick fix-the-flaky`
	return cmd
}

func (a *app) raceStartCommand() *cobra.Command {
	cmd := a.reports(bind(a, "start TASK", "Start a race", func(ctx context.Context, in ops.StartRaceRequest) error {
		return followRace(ctx, a, "Starting...", ops.StartRace, &in, &in.Progress, func(r ops.RaceReport, told bool) {
			if told {
				r.Notes = r.Notes[:len(r.Notes)-len(r.StartNotes)]
				a.printRace(r.View)
			} else {
				a.printStarted(r.View)
			}
		})
	}))
	cmd.Long = `Give one task to several agents and models. All start, or none does. Their
questions come to the inbox, and nothing is approved for you.

With --wait it exits with 0 if there is a winner, and otherwise with 1.`
	cmd.Example = `  multichat race start "fix the flaky login test" --with claude --with codex --wait
  multichat race start - --with claude,claude,local/qwen --judge local/gemma < brief.md`
	return cmd
}

func (a *app) raceWaitCommand() *cobra.Command {
	cmd := a.reports(bind(a, "wait RACE", "Wait until the contestants are ranked", func(ctx context.Context, in ops.WaitRaceRequest) error {
		return followRace(ctx, a, "Waiting...", ops.WaitRace, &in, &in.Progress, func(r ops.RaceReport, _ bool) { a.printRace(r.View) })
	}))
	cmd.Long = cmd.Short + ". It exits with 0 if there is a winner,\nand otherwise with 1."
	return cmd
}

func (a *app) raceSendCommand() *cobra.Command {
	cmd := a.reports(bind(a, "send RACE [TEXT]", "Send a follow-up, after which they are checked and ranked again", func(ctx context.Context, in ops.FollowUpRequest) error {
		return followRace(ctx, a, "Sending...", ops.FollowUp, &in, &in.Progress, func(r ops.FollowedUp, waited bool) {
			for _, sent := range r.Sent {
				if sent.Error == "" {
					a.say("Sent to %s.", sent.Contestant)
				} else {
					a.conclude(fault.Failed(sent.Code, "%s did not get it: %s", sent.Contestant, sent.Error).Next("%s", sent.Hint))
				}
			}
			if waited {
				a.printRace(r.View)
			}
		})
	}))
	cmd.Example = `  multichat race send fix-the-flaky "Add a test for it" --to codex
  multichat race send fix-the-flaky --failures --wait`
	return cmd
}

func (a *app) raceCheckCommand() *cobra.Command {
	return a.reports(bind(a, "check RACE [CONTESTANT...]", "Check and rank the contestants again", func(ctx context.Context, in ops.RecheckRequest) error {
		return followRace(ctx, a, "Checking...", ops.Recheck, &in, &in.Progress, func(r ops.RaceReport, _ bool) { a.printRace(r.View) })
	}))
}

func (a *app) raceStopCommand() *cobra.Command {
	return a.reports(bind(a, "stop RACE", "Stop the contestants, and keep every worktree", func(ctx context.Context, in ops.StopRaceRequest) error {
		return slowly(ctx, a, "Stopping...", ops.StopRace, in, func(r ops.RaceReport) { a.printRace(r.View) })
	}))
}

// followRace runs an operation that may wait for a race, and says meanwhile who needs the user. print is told whether it waited.
func followRace[Request any, Result interface{ ExitStatus() int }](
	ctx context.Context, a *app, doing string, op ops.Op[Request, Result], request *Request, progress *func(race.View), print func(Result, bool),
) error {
	ctx, cancel := proc.Stopping(ctx)
	defer cancel()
	line, told := a.progress(doing), map[string]bool{}
	var last race.View
	*progress = func(now race.View) {
		for _, news := range raceNews(now) {
			if !told[news] {
				line.end()
				fmt.Fprintln(a.errOut, plain.Text(news))
				line, told[news] = a.progress(doing), true
			}
		}
		line.set("%s", raceProgress(now))
		last = now
	}
	result, err := op.Run(ctx, a.home.Home, *request)
	if line.end(); errors.Is(err, context.Canceled) && last.Name != "" {
		return fault.Failed("INTERRUPTED", "stopped waiting; the race %s goes on", last.Name).Next("To wait again: %s\nTo stop it: %s", last.Command("wait"), last.Command("stop"))
	} else if err != nil {
		return err
	}
	return passOn(result.ExitStatus(), a.report(result, func() { print(result, last.Name != "") }))
}

func (a *app) racePickCommand() *cobra.Command {
	cmd := a.reports(bind(a, "pick RACE [CONTESTANT]", "Land the winner, or the one you name, and then discard the others", func(ctx context.Context, in ops.PickRequest) error {
		ctx, cancel := proc.Stopping(ctx)
		defer cancel()
		_ = os.Chdir(os.TempDir()) // from inside a worktree, this process would itself keep that from the trash
		progress := a.progress("Queuing...")
		in.Progress = func(l session.Landing) {
			if progress.set("%s", landingProgress(ops.Landings{l})); l.Over() {
				progress.set("Putting the others away...")
			}
		}
		picked, err := ops.Pick.Run(ctx, a.home.Home, in)
		if progress.end(); err != nil {
			return err
		}
		if l := picked.Landing; picked.ExitStatus() != 0 {
			a.conclude(fault.Failed(l.Code, "%s%s", l.Failure(), quoted(l.Output)).Next("%s\nNo contestant was discarded.", l.Hint))
		}
		return passOn(picked.ExitStatus(), a.report(picked, func() { a.printPicked(picked.View) }))
	}))
	cmd.Long = `Commit a contestant's work exactly as it was last shown, and land it as
multichat land does. Only once it has landed are the others closed and
discarded. They can be restored for trashDays. It never asks.`
	return cmd
}
