package engine

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"multichat/engine/adb"
	"multichat/engine/agent"
	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/resource"
	"multichat/engine/session"
	"multichat/locks"
)

// Shim runs the real tool that argv[0] names on this process's streams, under
// the locks that a session would take for that call, and returns its exit code.
func (e *Engine) Shim(ctx context.Context, argv []string) (int, error) {
	path, found := session.RealTool(argv[0])
	if !found {
		return 0, fault.Invalid("PROGRAM_NOT_FOUND", "the real %s is no longer on the PATH", argv[0]).Next("Put its folder back on the PATH.")
	}
	// The emulator looks for its libraries beside the path that it was run by.
	if target, err := filepath.EvalSymlinks(path); err == nil && strings.EqualFold(filepath.Base(target), filepath.Base(path)) {
		path = target
	}
	cmd := proc.Command(path, agent.Apart(ctx, path, argv)[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if argv[0] == "adb" {
		cmd.Env = e.adbEnv(ctx, argv[1:])
	}
	var needs []locks.Resource
	var err error
	if argv[0] == session.CryptTool {
		if done, err := e.guardCrypt(ctx, argv[1:]); done || err != nil {
			return 0, err
		}
	} else if argv[0] != session.GitTool && argv[0] != agent.Shimmed {
		needs, err = e.Broker.Including(ctx, nil, argv, os.Environ())
	}
	if err != nil {
		return 0, err
	}
	if len(needs) == 0 {
		become(cmd)
	}
	request := resource.Request{Session: e.Broker.Caller(), Resources: needs, Command: plain.Command(argv), Waiting: resource.Announce(os.Stderr)}
	return e.Broker.Run(ctx, request, cmd)
}

// adbEnv leads past a relay that has gone, or whose port may be anyone's by now. The shim has the lock in any case.
func (e *Engine) adbEnv(ctx context.Context, args []string) []string {
	if env := os.Environ(); e.Broker.Caller() != "" && adb.RouteIsOpen(ctx, env) {
		return adb.ForCall(args, env)
	}
	return adb.Direct(os.Environ())
}
