package agent

import (
	"context"
	"slices"
	"strings"
	"time"

	"multichat/engine/proc"
)

// Shimmed is the agent whose sessions would share one server, and with it one port, even where a
// user starts it by hand in a session's shell. So there it has a shim, which calls Apart.
const Shimmed = "codex"

const noDaemon = "--no-daemon"

// Apart is the command line that keeps the program at path to its own session.
func Apart(ctx context.Context, path string, args []string) []string {
	run := Run{Args: args}
	if args[0] != Shimmed || !codex().converses(args) || run.Has(noDaemon) || run.Has("--remote") {
		return args
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	// A version from before the server would refuse the flag.
	if help, _ := proc.CommandContext(ctx, path, "--help").Output(); !slices.Contains(strings.Fields(string(help)), noDaemon) {
		return args
	}
	run.Add(noDaemon)
	return run.Args
}
