package resource

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"multichat/engine/environ"
	"multichat/engine/fault"
	"multichat/engine/proc"
	"multichat/engine/session"
	"multichat/locks"
)

// startWait allows for a server that looks for its devices before it answers.
const startWait = 30 * time.Second

// findADB is the real adb on the PATH or in the SDK, and empty if there is none.
func findADB(env []string) string {
	if path, found := session.RealToolOn(environ.Get(env, "PATH"), "adb"); found {
		return path
	}
	for _, name := range []string{"ANDROID_HOME", "ANDROID_SDK_ROOT"} {
		if sdk := environ.Get(env, name); filepath.IsAbs(sdk) {
			if path, err := proc.Find("", filepath.Join(sdk, "platform-tools", "adb")); err == nil {
				return path
			}
		}
	}
	return ""
}

// runADB runs a command of adb's that may start a server, and returns its output.
func (b *Broker) runADB(ctx context.Context, limit time.Duration, program string, env []string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("no answer in %s", limit))
	defer cancel()
	cmd := proc.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = b.sessions.Home.Dir, env // a server that it starts must not keep a worktree open
	cmd.WaitDelay = time.Second                 // nor our pipe
	out, err := cmd.Output()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case exited && len(exit.Stderr) > 0:
		err = errors.New(strings.TrimSpace(string(exit.Stderr)))
	case errors.Is(err, exec.ErrWaitDelay):
		err = nil
	}
	return string(out), err
}

// ownADB is the caller's program if that is adb itself, whose version a server must have.
func (c *caller) ownADB() string {
	if path := c.process.Executable(); bareName(path) == "adb" {
		return path
	}
	return ""
}

// serverEnv is the caller's, which may name keys, without what would make the server a session's.
func (c *caller) serverEnv() []string {
	env := c.process.Environ()
	if len(env) == 0 {
		env = c.relay.env
	}
	return c.relay.proxy.Route.Server.Env(slices.DeleteFunc(slices.Clone(env), func(pair string) bool {
		return pair == "" || strings.HasPrefix(pair, "MULTICHAT_")
	}))
}

func (c *caller) StartServer(ctx context.Context) error {
	env := c.serverEnv()
	program := cmp.Or(c.ownADB(), findADB(env))
	if program == "" {
		return fault.Failed("ADB_FAILED", "adb's server does not run, and there is no adb to start it with").
			Next("Run adb start-server, or put adb on the PATH.")
	}
	c.relay.starting.Lock()
	defer c.relay.starting.Unlock()
	if _, err := c.relay.broker.runADB(ctx, startWait, program, env, "start-server"); err != nil {
		if _, down := c.relay.proxy.Route.Server.Devices(ctx); down != nil { // else another session has just started it
			return fault.Failed("ADB_FAILED", "adb start-server: %w", err).Next("Check that it works outside the session.")
		}
	}
	return nil
}

// SuitServer does not wait, since the call may be one that never does, such as adb devices.
func (c *caller) SuitServer(ctx context.Context, version int) error {
	program, b := c.ownADB(), c.relay.broker
	if program == "" {
		return nil
	}
	out, _ := b.runADB(ctx, adbWait, program, c.serverEnv(), "version")
	var own int
	if _, err := fmt.Sscanf(out, "Android Debug Bridge version 1.0.%d", &own); err != nil || own == version {
		return nil
	}
	request := Request{Session: c.session, Resources: []locks.Resource{locks.ADBDefault}, Command: "adb start-server", Program: "adb", Deadline: time.Now(), relayed: true}
	hold, err := b.take(ctx, request, locks.Ticket{Token: locks.NewToken(), Within: c.within})
	if err != nil {
		return fault.Busy("RESOURCE_BUSY", "adb's server is of version %d and this adb of %d, and a restart would cut off a device in use: %w", version, own, err).
			Next("Try again later, or use the adb that started the server.")
	}
	defer hold.Release()
	return c.StartServer(ctx)
}
