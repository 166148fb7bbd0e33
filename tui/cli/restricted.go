package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"multichat/engine/cleanup"
	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/remote"
	"multichat/remote/commander"
	"multichat/remote/restricted"
)

func (a *app) restrictedCommand() *cobra.Command {
	simple := func(use, short string, args int, act action) *cobra.Command {
		return a.reports(&cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(args), RunE: a.run(stoppable(act))})
	}
	return parent("restricted", "Run Desktop Commander as an account that cannot reach your files",
		append([]*cobra.Command{
			a.restrictedInstallCommand(),
			simple("approve DIR", "Let the account read a project's Git history", 1, a.restrictedApprove),
			simple("activate", "Move Desktop Commander and its authorization to the account", 0, a.restrictedActivate),
			simple("status", "Show the account, its projects, and its sessions with their verdicts", 0, a.restrictedStatus),
			simple("import SESSION", "Bring a finished session's commits into a new review branch", 1, a.restrictedImport),
			a.restrictedUninstallCommand(),
		}, a.restrictedProcesses()...)...)
}

func (a *app) restrictedInstallCommand() *cobra.Command {
	options := restricted.InstallOptions{Progress: func(text string) { fmt.Fprintln(a.errOut, plain.Line(text)) }}
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Create the account, or renew its programs; asks for an administrator once",
		Args:  cobra.NoArgs,
		RunE: a.run(stoppable(func(ctx context.Context, h *remote.Home, _ []string) error {
			if err := h.Restricted.Install(ctx, options); err != nil {
				return err
			}
			return a.restrictedStatus(ctx, h, nil)
		})),
	}
	cmd.Flags().StringVar(&options.Account, "account", "", "the account's `NAME` (default "+restricted.DefaultAccount+")")
	cmd.Flags().StringVar(&options.Dir, "dir", "", "keep its programs and home in the new `DIR` (default: named after it, in /var/lib or ProgramData)")
	cmd.Flags().StringVar(&options.Integrity, "integrity", "", "npm's `HASH` of a remoteVersion that MultiChat does not know")
	return a.reports(cmd)
}

func (a *app) restrictedApprove(ctx context.Context, h *remote.Home, args []string) error {
	path, err := h.Restricted.Approve(ctx, args[0])
	if err != nil {
		return err
	}
	return a.report(struct {
		Project string `json:"project"`
	}{path}, func() {
		a.say("Approved %s.", plain.Line(path))
		a.say("The account can read every commit on its branches and tags. Its folder stays closed to the account.")
	})
}

func (a *app) restrictedActivate(ctx context.Context, h *remote.Home, _ []string) error {
	moved, err := h.Restricted.Activate(ctx)
	if err != nil {
		return err
	}
	return a.report(struct {
		Moved bool `json:"authorizationMoved"`
	}{moved}, func() {
		a.say("Desktop Commander now runs as the restricted account.")
		if moved {
			a.say("Your authorization has moved there.")
		}
		a.say("Remote access is Off. Run multichat remote on, and give each chat a new multichat prompt.")
	})
}

func (a *app) restrictedStatus(ctx context.Context, h *remote.Home, _ []string) error {
	s, err := h.Restricted.Status(ctx)
	if err != nil {
		return err
	}
	return a.report(s, func() {
		switch s.State {
		case restricted.NotInstalled:
			a.say("%s: Desktop Commander runs as you. To change that: multichat restricted install", s.State)
			return
		case restricted.Refused:
			a.say("%s: %s", s.State, s.Detail)
			return
		case restricted.Installed:
			a.say("%s: %s is ready, but Desktop Commander runs as you until multichat restricted activate.", s.State, s.Account)
		case restricted.Active:
			a.say("%s: Desktop Commander runs as %s.", s.State, s.Account)
		}
		a.say("Its home and Desktop Commander %s are in %s.", s.Version, s.Dir)
		if len(s.Projects) == 0 {
			a.say("No project is approved. Add one with multichat restricted approve DIR.")
		}
		for _, project := range s.Projects {
			a.say("Approved: %s", plain.Line(project))
		}
		a.sayRestrictedWork(s)
		a.sayWarnings(s.Warnings)
	})
}

func (a *app) sayRestrictedWork(s restricted.Status) {
	rows := [][]string{{"SESSION", "PROJECT", "TASK", "AGE", "VERDICT", "WHY"}}
	for _, v := range s.Sessions {
		rows = append(rows, []string{string(v.ID), v.ProjectName, v.Task, plain.Duration(time.Since(v.Since)), "LIVE", v.Slot.String() + ", port " + strconv.Itoa(v.Port)})
	}
	kept := false
	for _, w := range s.Finished {
		kept = kept || w.Verdict == cleanup.Keep
		rows = append(rows, []string{string(w.Session), w.Project, w.Task, plain.Duration(time.Since(w.Ended)), string(w.Verdict) + " " + string(w.Code), w.Reason})
	}
	if len(rows) > 1 {
		a.say("")
		a.table(rows)
	}
	if kept {
		a.say("To review a session's commits: multichat restricted import SESSION")
	}
}

func (a *app) restrictedImport(ctx context.Context, h *remote.Home, args []string) error {
	result, err := h.Restricted.Import(ctx, args[0])
	if err != nil {
		return err
	}
	return a.report(result, func() {
		if result.Created {
			a.say("Imported %s into the new branch %s of %s. Nothing was merged.", plain.Count(result.Commits, "commit"), result.Branch, plain.Line(result.Project))
		} else {
			a.say("Its commits are in the branch %s of %s already.", result.Branch, plain.Line(result.Project))
		}
		a.say("Read it before you check it out or build it: git diff HEAD...%s", result.Branch)
		a.sayWarnings(result.Warnings)
	})
}

func (a *app) restrictedUninstallCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Revoke the account's device, and remove the account with all that it has",
		Args:  cobra.NoArgs,
		RunE: a.runUnchecked(stoppable(func(ctx context.Context, h *remote.Home, _ []string) error {
			steps, err := h.Restricted.Uninstall(ctx, yes)
			if err != nil && len(steps) == 0 {
				return err
			}
			removed := err == nil || fault.Is(err, commander.CodeRevokeFailed)
			printErr := a.report(struct {
				Removed bool             `json:"removed"`
				Steps   []commander.Step `json:"steps"`
			}{removed, steps}, func() {
				for _, step := range steps {
					a.sayStep(step)
				}
				if removed {
					a.say("The account, its files and its grants are gone. Remote access is Off, and would run as you.")
				}
			})
			return cmp.Or(err, printErr)
		})),
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "drop work that has not been imported")
	return a.reports(cmd)
}

// restrictedProcesses are the administrator's, the account's and the lender's.
// The first two open no home of the user's.
func (a *app) restrictedProcesses() []*cobra.Command {
	return []*cobra.Command{
		{Use: "elevated", Hidden: true, Args: cobra.ExactArgs(1), RunE: func(cmd *cobra.Command, args []string) error {
			_, cancel := proc.Stopping(cmd.Context()) // a Ctrl-C must not leave it half done
			defer cancel()
			return restricted.Elevated(args[0])
		}},
		{Use: "serve", Hidden: true, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, cancel := proc.Stopping(cmd.Context())
			defer cancel()
			return restricted.Serve(ctx, a.in, a.out, a.defaults)
		}},
		{Use: "lend", Hidden: true, Args: cobra.NoArgs, RunE: a.runUnchecked(stoppable(func(ctx context.Context, h *remote.Home, _ []string) error {
			return h.Restricted.Lend(ctx, a.in, a.out)
		}))},
	}
}
