//go:build linux

package agents

import (
	"fmt"
	"testing"
)

// Left alone, the first Codex starts a daemon that runs the commands of all the others.
func TestTwoCodexSessionsShareNothing(t *testing.T) {
	t.Parallel()
	stage := newStage(t, codex)
	first := stage.ready("--", "codex")
	second := stage.ready("--agent", "codex")
	for _, s := range []*session{first, second} {
		s.send("which port? run:port-$PORT")
		s.allow(s.asks("touch port-")).OK()
		s.reaches(done, needsYou, working)
		if own := fmt.Sprintf("%s/port-%d", s.Workspace, s.Port); !s.Exists(own) {
			t.Errorf("%s was not made, but %s", own, s.Git(s.Workspace, "status", "--porcelain"))
		}
	}

	second.send("outlive it hold:closed")
	stage.heard("outlive it hold:closed")
	stage.Run("close", first.ID, "--yes").OK()
	stage.model.Release("closed")
	second.reaches(done, working)
	second.ask("still there?")
}
