package proc

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"multichat/engine/state"
)

const relayVariable = "MULTICHAT_RELAY"

// Again is a command that runs this same executable.
func Again(args ...string) *exec.Cmd {
	path, err := os.Executable()
	return &exec.Cmd{Path: path, Args: append([]string{"multichat"}, args...), Err: err}
}

// AgainFor is Again for work on a home. It runs in the home's state, since the
// caller's folder may be a worktree that is due for removal.
func AgainFor(home state.Home, env []string, args ...string) *exec.Cmd {
	cmd := Again(args...)
	cmd.Dir, cmd.Env = home.State, slices.Concat(env, home.Env())
	return cmd
}

// Detach starts a command made by Again so that it is nobody's descendant and
// in nobody's group: it outlives this process, its terminal and its SSH login.
// The command's streams must be files or nil, and there is nothing to wait for.
func Detach(cmd *exec.Cmd) error {
	env := slices.DeleteFunc(cmd.Environ(), func(pair string) bool { return strings.HasPrefix(pair, markPrefix) })
	cmd.Env = slices.Concat(env, []string{relayVariable + "=1"})
	started, err := startApart(cmd)
	if err == nil {
		err = started.Wait()
	}
	if err != nil {
		return fmt.Errorf("starting a detached process: %w", err)
	}
	return nil
}

// Relay is Detach's other half, and must run first in main. In the go-between
// it starts the real process and exits, which cuts the line of descent.
func Relay() {
	askConsoles()
	serveConsoles()
	if os.Getenv(relayVariable) == "" {
		return
	}
	_ = os.Unsetenv(relayVariable)
	cmd := Again(os.Args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if _, err := startApart(cmd); err != nil {
		fmt.Fprintln(os.Stderr, "multichat:", err)
		os.Exit(1)
	}
	os.Exit(0)
}
