package cli

import (
	"context"

	"multichat/engine"
	"multichat/engine/session"
	"multichat/remote/restricted"
)

// shim is what this executable does when it is called by a device tool's name, or git's.
// Every argument is the tool's, and a wrong setting does not stop it.
func (a *app) shim(tool string, args []string) error {
	e, err := engine.Open("", a.defaults)
	if err != nil {
		return err
	}
	restricted.Share(e)
	argv := append([]string{tool}, args...)
	if tool == session.GitTool {
		return passOn(e.GitShim(context.Background(), argv))
	}
	return passOn(e.Shim(context.Background(), argv, a.announceWaits()))
}
