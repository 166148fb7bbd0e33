// Package cli is the command line: one file for each command, each a thin face
// over an operation. A command's text and its --json come from one value.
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
	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/remote"
)

// Main runs the command line and returns the exit code. defaults is the shipped config.json.
func Main(defaults []byte) int {
	tool, isShim := ops.Enter()
	a := &app{defaults: defaults, in: os.Stdin, out: os.Stdout, errOut: os.Stderr}
	if isShim { // every argument is the tool's, and a wrong setting does not stop it
		h, err := remote.Open("", defaults)
		if err == nil {
			err = wrapped(h.Shim(context.Background(), append([]string{tool}, os.Args[1:]...)))
		}
		return a.conclude(err)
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

SESSION is a slot (CHAT-3 or 3), a session ID or the start of one, a branch,
or a task that only one session has.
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
	root.PersistentFlags().StringVar(&a.dir, "home", "", "keep settings, state and worktrees in `DIR` (default ~/.multichat)")
	_ = root.MarkPersistentFlagDirname("home")
	a.reports(root)
	a.addCommands(root)
	return root
}

func (a *app) addCommands(root *cobra.Command) {
	generated := slices.DeleteFunc(ops.All(), func(op *ops.Operation) bool { return op == ops.Restore.Operation }) // here it takes several sessions
	own := func(op *ops.Operation) *cobra.Command {
		generated = slices.DeleteFunc(generated, func(other *ops.Operation) bool { return other == op })
		return a.generated(op)
	}
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("Sessions", a.sessionCommand(), a.attachCommand(), a.execCommand(), parent("job", "List, await or stop a session's background jobs"),
		a.promptCommand(), a.statusCommand(), a.logsCommand(), a.pathCommand(), own(ops.ReservePort.Operation), own(ops.Rename.Operation), a.closeCommand(), own(ops.Resume.Operation), a.historyCommand())
	group("Agents", a.sendCommand(), own(ops.Wait.Operation), a.raceCommand())
	group("Review and cleanup", a.diffCommand(), own(ops.ListComments.Operation), own(ops.Commit.Operation), own(ops.Sync.Operation), a.checkCommand(), a.landCommand(), own(ops.ListLandings.Operation),
		own(ops.Merge.Operation), a.pushCommand(), a.cleanupCommand(), a.discardCommand(), a.restoreCommand(), a.trashCommand())
	explain := own(ops.Explain.Operation)
	explain.Example = `  multichat explain 'cd app && adb -s emulator-5554 install app.apk'
  multichat explain --shell pwsh '$env:ANDROID_SERIAL = "R5CT"; .\gradlew installDebug'`
	group("Locks and leases", a.lockCommand(), a.holdCommand(), a.locksCommand(), explain, a.leaseCommand(), a.validateCommand())
	group("Rooms", a.askCommand(), a.roomCommand(), a.backendCommand(), a.libreChatCommand())
	group("Remote access", a.remoteCommand(), a.projectCommand(), a.restrictedCommand(), a.serveCommand(), a.mcpCommand())
	group("Settings", a.capacityCommand(), a.configCommand(), a.doctorCommand(), a.probeLockCommand(), a.setupCommand(), a.updateCommand(), a.versionCommand())
	for _, op := range generated {
		if op.Command != "" {
			place(root, a.generated(op))
		}
	}
	for _, process := range ops.Processes() {
		act := func(ctx context.Context, h *remote.Home, args []string) error { return process.Run(ctx, h.Home, args) }
		if process.Stoppable {
			act = stoppable(act)
		}
		place(root, &cobra.Command{Use: process.Command, Hidden: true, RunE: a.runUnchecked(act)})
	}
}

// refuseEmpty keeps a script's unset variable from naming the current session or every
// chat, from turning a check off, or from starting a session without what was meant.
func refuseEmpty(cmd *cobra.Command, args []string) error {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		args = args[:dash]
	}
	switch {
	case cmd.Name() == "send" && cmd.Parent() == cmd.Root() && len(args) > 0 && args[len(args)-1] == "":
		return errors.New("the TEXT is empty")
	case strings.Contains(cmd.Use, "SESSION") && slices.Contains(args, ""):
		return errors.New("the SESSION is empty")
	case strings.HasSuffix(cmd.Use, "[CHAT]") && len(args) == 2 && args[1] == "":
		return errors.New("the CHAT is empty")
	case strings.Contains(cmd.Use, "[CONTESTANT") && slices.Contains(args[min(len(args), 1):], ""):
		return errors.New("the CONTESTANT is empty")
	}
	names := []string{"resume", "device", "agent", "prompt", "question", "diff", "room", "judge", "seen", "expect-workspace", "expect-base-sha"}
	switch cmd.Name() {
	case "check", "land", "start":
		names = append(names, "check")
	case "validate":
		names = append(names, "session")
	}
	for _, name := range names {
		if flag := cmd.Flag(name); flag != nil && flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s is empty", name)
		}
	}
	return nil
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
