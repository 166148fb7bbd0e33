package engine

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"

	"multichat/engine/proc"
	"multichat/engine/resource"
	"multichat/engine/session"
	"multichat/engine/shell"
	"multichat/gitops"
)

// GitShim runs the real git for a session, unless that would take a stash entry
// which is not the session's. It returns git's exit code.
func (e *Engine) GitShim(ctx context.Context, argv []string) (code int, err error) {
	id, _ := e.Sessions.Current()
	record, err := e.Sessions.Read(id)
	path, found := session.RealTool(argv[0])
	var use shell.StashUse
	if found = found && err == nil; found {
		git := gitops.At(".")
		if dir := os.Getenv("GIT_DIR"); dir != "" {
			git = git.WithEnv("GIT_DIR=" + dir)
		}
		use, found = shell.FindStashUse(ctx, record, e.Sessions.Folder(id), git, argv[1:])
	}
	if !found || use.Reads() {
		return e.Shim(ctx, argv)
	}
	// No other session may change the entries' places between the check and the call.
	release, err := e.Home.Lock(ctx, fmt.Sprintf("stash-%.8x", sha256.Sum256([]byte(record.Workspace.Repository))))
	if err != nil {
		return 0, err
	}
	defer release()
	cmd := proc.Command(path, argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	err = use.Do(ctx, func() (err error) {
		code, err = e.Broker.Run(ctx, resource.Request{Session: id}, cmd)
		return err
	})
	return code, err
}
