package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"multichat/engine"
	"multichat/engine/fault"
	"multichat/engine/session"
	"multichat/engine/shell"
	"multichat/tui/theme"
)

type sessionFlags struct {
	options engine.SessionOptions
	shell   string
	resume  string
	detach  bool
}

func (a *app) sessionCommand() *cobra.Command {
	var f sessionFlags
	cmd := &cobra.Command{
		Use:   "session [flags] [-- PROGRAM ARGS...]",
		Short: "Start a session: a slot, a port, a worktree and a shell",
		Long: `Start a session with its own slot, port, Git worktree and branch.

It runs a persistent shell that takes commands on standard input; send :help for
its own commands. With a PROGRAM, or --detach, it hosts a terminal instead.`,
		Example: `  multichat session --project ~/src/shop --task "fix login"
  multichat session --from origin/main --detach -- claude
  printf 'make test\n' | multichat session`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && cmd.ArgsLenAtDash() != 0 {
				return fault.Invalid("USAGE", "%q is no flag, and a program goes after --", args[0])
			}
			for _, settled := range []string{"no-worktree", "from", "base-ref", "base-sha", "canonical-ref"} {
				if f.resume != "" && cmd.Flags().Changed(settled) {
					return fault.Invalid("USAGE", "--%s cannot go with --resume, which keeps the session's workspace and base", settled).
						Next("Leave one of them out.")
				}
			}
			return nil
		},
		RunE: a.run(stoppable(func(ctx context.Context, e *engine.Engine, program []string) error {
			return a.session(ctx, e, f, program)
		})),
	}
	flags, w := cmd.Flags(), &f.options.Workspace
	flags.SortFlags = false
	flags.StringVar(&w.Project, "project", "", "the project's `DIR` (default: the current folder)")
	flags.StringVar(&f.options.Task, "task", "", "`TEXT` that labels the session and names its branch")
	flags.BoolVar(&w.InPlace, "no-worktree", false, "work in the project itself")
	flags.StringVar(&f.shell, "shell", "", "`NAME`: bash, zsh, sh, pwsh, powershell or cmd (default: your own)")
	flags.StringVar(&w.From, "from", "", "start from `REF` (default: the project's HEAD)")
	flags.StringVar(&w.BaseRef, "base-ref", "", "start from `REF`, only if it is at --base-sha")
	flags.StringVar(&w.BaseSHA, "base-sha", "", "the full `SHA` that --base-ref must name")
	flags.StringVar(&w.CanonicalRef, "canonical-ref", "", "the `REF` that the work is meant for (default: the branch it starts from)")
	flags.StringVar(&f.options.Device, "device", "", "hold the Android device `SERIAL`, or any free one with \"any\"")
	flags.StringVar(&f.resume, "resume", "", "continue the finished `SESSION` in its worktree")
	flags.BoolVar(&f.detach, "detach", false, "print the slot and return, leaving the session to run")
	_ = cmd.MarkFlagDirname("project")
	_ = cmd.RegisterFlagCompletionFunc("shell", cobra.FixedCompletions(shell.Names(), cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("resume", a.completeSessions)
	return a.reports(cmd)
}

func (a *app) session(ctx context.Context, e *engine.Engine, f sessionFlags, program []string) error {
	if a.json && !f.detach {
		return fault.Invalid("USAGE", "--json goes with --detach").Next("For a session's facts, run multichat status --json.")
	}
	if f.resume != "" {
		var err error
		if f.options.Resume, err = e.Sessions.Identify(f.resume); err != nil {
			return err
		}
	}
	if len(program) > 0 || f.detach {
		return a.hosted(ctx, e, f.options, program, f.shell, f.detach)
	}
	sh, err := shell.Find(f.shell)
	if err != nil {
		return err
	}
	f.options.Kind, f.options.Program = session.KindShell, sh.Name
	code, err := shell.Serve(ctx, shell.Options{
		Shell: sh, In: a.in, Out: a.out, Settings: e.Settings.Current, Broker: e.Broker, Paint: theme.Paint,
		Start: func(ctx context.Context, placed func(session.Slot)) (*session.Owner, error) {
			options := f.options
			options.Placed = placed
			return e.StartSession(ctx, options)
		},
		Prepare: func(ctx context.Context, owner *session.Owner, out io.Writer) int {
			return e.Prepare(ctx, owner, f.options, out)
		},
	})
	if err != nil {
		return err
	}
	return exitCode(code)
}
