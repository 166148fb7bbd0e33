// Package cli is the command line: one file for each command, each a thin face
// over the engine. A command's text and its --json come from one value.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/session"
	"multichat/engine/terminal"
)

// Main runs the command line and returns the exit code. defaults is the shipped config.json.
func Main(defaults []byte) int {
	proc.Relay()
	terminal.Keep()
	a := &app{defaults: defaults, in: os.Stdin, out: os.Stdout, errOut: os.Stderr}
	if tool, ok := session.ShimName(os.Args[0]); ok {
		return a.conclude(a.shim(tool, os.Args[1:]))
	}
	if len(os.Args) == 2 && os.Args[1] == "--version" { // scripts ask it often, and it needs no command tree
		fmt.Println("multichat", version())
		return 0
	}
	cmd, err := a.rootCommand().ExecuteContextC(context.Background())
	if err != nil && !a.began {
		err = fault.Invalid("USAGE", "%w", err).Next("Run: %s --help", cmd.CommandPath())
	}
	return a.conclude(err)
}

// exitCode ends a command with that code and no message: a wrapper passes on
// its program's code with it.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit %d", int(c)) }

// conclude is the one place where an error is printed.
func (a *app) conclude(err error) int {
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	if errors.Is(err, context.Canceled) {
		err = fault.Failed("INTERRUPTED", "stopped before it had finished").Next("Run it again when you are ready.")
	}
	f := fault.From(err)
	fmt.Fprintf(a.errOut, "multichat: %s: %s\n", f.Code, plain.Text(f.Error()))
	if f.Hint != "" {
		fmt.Fprintln(a.errOut, plain.Text(f.Hint))
	}
	return int(f.Kind)
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "multichat",
		Short: "Let many AI chats work on one machine without colliding",
		Long: `Let many AI chats work on one machine without colliding.

With no command it opens the dashboard, or prints the status table when piped.
To put a chat to work, paste what "multichat prompt" prints into it.

SESSION is a slot (CHAT-3 or 3), a session ID or the start of one, or a branch.
Exit codes: 0 done, 1 failed, 2 bad usage or input, 3 busy.`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		// Whatever fails before this is a slip in the command line.
		PersistentPreRunE: func(cmd *cobra.Command, args []string) error {
			err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups(), refuseEmpty(cmd, args))
			a.began = err == nil
			return err
		},
		RunE: a.run(a.dashboard),
	}
	cobra.EnableCommandSorting, cobra.MousetrapHelpText = false, "" // a double click should open the dashboard
	root.SetVersionTemplate(`{{if .Flags.GetBool "json"}}{"version": "{{.Version}}"}{{else}}multichat {{.Version}}{{end}}` + "\n")
	root.PersistentFlags().StringVar(&a.home, "home", "", "keep settings, state and worktrees in `DIR` (default ~/.multichat)")
	_ = root.MarkPersistentFlagDirname("home")
	a.reports(root)
	for _, g := range []group{a.sessionsGroup(), a.reviewGroup(), a.locksGroup(), a.roomsGroup(), a.remoteGroup(), a.settingsGroup()} {
		root.AddGroup(&cobra.Group{ID: g.title, Title: g.title + ":"})
		for _, cmd := range g.commands {
			cmd.GroupID = g.title
			root.AddCommand(cmd)
		}
	}
	return root
}

// refuseEmpty keeps a script's unset variable from naming the current session,
// or from starting one without the worktree or device that was meant.
func refuseEmpty(cmd *cobra.Command, args []string) error {
	if cmd.ArgsLenAtDash() < 0 && strings.Contains(cmd.Use, "SESSION") && slices.Contains(args, "") {
		return errors.New("the SESSION is empty")
	}
	for _, name := range []string{"resume", "device"} {
		if flag := cmd.Flag(name); flag != nil && flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s is empty", name)
		}
	}
	return nil
}

// A group is a heading in the help, and the commands under it.
type group struct {
	title    string
	commands []*cobra.Command
}

func (a *app) sessionsGroup() group {
	return group{"Sessions", []*cobra.Command{
		a.sessionCommand(), a.attachCommand(), a.hostCommand(), a.promptCommand(), a.statusCommand(), a.logsCommand(), a.pathCommand(), a.closeCommand(), a.historyCommand(), a.choresCommand(), a.succeedCommand(),
	}}
}

func (a *app) settingsGroup() group {
	return group{"Settings", []*cobra.Command{a.capacityCommand(), a.configCommand(), a.doctorCommand(), a.probeLockCommand(), a.setupCommand(), a.updateCommand(), a.versionCommand()}}
}

// parent is a command that only holds others.
func parent(use, short string, children ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: use, Short: short, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(children...)
	return cmd
}
