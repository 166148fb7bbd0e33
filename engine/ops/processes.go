package ops

import (
	"context"
	"fmt"
	"os"
	"strings"

	"multichat/engine"
	"multichat/engine/agent"
	"multichat/engine/fault"
	"multichat/engine/proc"
	"multichat/engine/race"
	"multichat/engine/racing"
	"multichat/engine/resource"
	"multichat/engine/room"
	"multichat/engine/session"
	"multichat/engine/terminal"
)

// A Process is a hidden command, by which MultiChat's processes start each other.
type Process struct {
	Command string
	// Stoppable is set if a signal should end its context, and not the process.
	Stoppable bool
	Run       func(ctx context.Context, h *Home, args []string) error
}

// Processes lists those of the engine.
func Processes() []Process {
	return []Process{
		{engine.HostCommand, true, func(ctx context.Context, h *Home, _ []string) error { return h.e.RunDetached(ctx, os.Stdin, os.Stdout) }},
		{engine.LandCommand, true, func(ctx context.Context, h *Home, _ []string) error { return h.e.RunLanding(ctx, os.Stdin, os.Stdout) }},
		{"chores", true, func(ctx context.Context, h *Home, _ []string) error { return h.e.RunChores(ctx) }},
		{"spares", true, func(ctx context.Context, h *Home, _ []string) error { return h.e.TendSpares(ctx) }},
		{resource.RunnerCommand, true, func(ctx context.Context, h *Home, args []string) error {
			defer h.e.StartChores()
			return h.e.Broker.Runner(ctx, args, os.Stdin, os.Stdout)
		}},
		{resource.HeirCommand, true, func(ctx context.Context, h *Home, args []string) error {
			return h.e.Broker.Heir(ctx, args, os.Environ())
		}},
		// A signal ends a room's or a race's runner as a kill would, which the next one mends.
		{"room run", false, func(ctx context.Context, h *Home, args []string) error {
			return h.e.Rooms.Run(ctx, room.ID(strings.Join(args, "")))
		}},
		{race.RunCommand, false, func(ctx context.Context, h *Home, args []string) error {
			return racing.Steps{Engine: h.e}.Run(ctx, race.ID(strings.Join(args, "")))
		}},
		{racing.PickCommand, true, func(ctx context.Context, h *Home, _ []string) error {
			defer h.e.StartChores()
			return racing.Steps{Engine: h.e}.RunPick(ctx, os.Stdin, os.Stdout)
		}},
		{session.SuccessorCommand, false, func(ctx context.Context, h *Home, args []string) error {
			var name string
			var owner int
			_, err := fmt.Sscan(strings.Join(args, " "), &name, &owner)
			if id, ok := session.ParseID(name); ok && err == nil {
				return h.e.Sessions.Succeed(ctx, id, owner)
			}
			return fault.Invalid("USAGE", "this command is MultiChat's own").Next("To end a session, use multichat close.")
		}},
	}
}

// Enter must run first in main. It does not return in a process that only serves another: a go-between, a terminal's keeper or an agent's hook.
// It names the tool that this process stands in for, if it was called by a device tool's name or git's.
func Enter() (tool string, isShim bool) {
	proc.Relay()
	terminal.Keep()
	if len(os.Args) > 1 && os.Args[1] == agent.ReportCommand {
		agent.Report(os.Stdin)
		os.Exit(0)
	}
	return session.ShimName(os.Args[0])
}

// Shim runs the real tool, and returns its exit code.
func (h *Home) Shim(ctx context.Context, argv []string) (int, error) {
	if argv[0] == session.GitTool {
		return h.e.GitShim(ctx, argv)
	}
	return h.e.Shim(ctx, argv)
}
