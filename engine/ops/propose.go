package ops

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"runtime"

	"multichat/engine"
	"multichat/engine/classify"
	"multichat/engine/propose"
	"multichat/engine/session"
	"multichat/engine/shell"
	"multichat/engine/state"
	"multichat/engine/workspace"
)

// CheckProposal is what a session's project could be checked with.
type CheckProposal struct {
	Project string          `json:"project"` // the folder to save one for
	Checks  []propose.Check `json:"checks"`  // the likeliest first
}

// ProposeCheck saves nothing and runs nothing.
var ProposeCheck = Define(Spec{}, onSession(func(_ context.Context, e *engine.Engine, id session.ID, _ InSession) (CheckProposal, error) {
	record, err := e.Sessions.Read(id)
	if err != nil {
		return CheckProposal{}, err
	}
	return CheckProposal{record.Workspace.Origin, proposeChecks(record.Workspace)}, nil
}))

// proposeChecks writes for the user's own shell, which is the one that runs a check.
func proposeChecks(w workspace.Workspace) []propose.Check {
	own, _ := shell.Find("") // running the check reports that
	top, dir := w.Path, w.Dir()
	if !w.Worktree || !state.Exists(top) {
		top, dir = cmp.Or(w.Checkout, w.Origin), w.Origin
	}
	inner, _ := state.Within(top, dir)
	return propose.Checks(os.DirFS(top), filepath.ToSlash(filepath.Clean(inner)),
		propose.Shell{Syntax: cmp.Or(own.Syntax, classify.POSIX), Windows: runtime.GOOS == "windows"})
}
