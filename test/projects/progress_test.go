//go:build unix

package projects

import (
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestASlowStartShowsItsProgress(t *testing.T) {
	s := withSubmodules(t)
	gate := s.Path("gate")
	s.Commit(s.at(lib), ".gitattributes", "README.md filter=slow\n")
	s.commitAll(s.repo)
	s.Git(s.at(lib), "config", "filter.slow.smudge", "until [ -e "+gate+" ]; do sleep 0.05; done; cat")
	s.Set("replyAfterSeconds", 1)
	const step = "filling submodules: 0 of 1"

	chat := s.SpawnSession("--project", s.repo)
	reply := chat.Read()
	for !strings.Contains(reply.Status, step) {
		rig.Equal(t, "the output so far", reply.Output, "")
		if reply = chat.Send(":wait"); reply.State != "RUNNING" {
			t.Fatalf("it did not wait: %s", reply.Text)
		}
	}
	rig.Contains(t, s.Run("status").OK().Stdout, step)
	attended := s.Terminal(120, 20, "session", "--project", s.repo)
	detached := s.Terminal(120, 20, "session", "--project", s.repo, "--detach", "--", "sh", "-c", "exit")
	attended.Await("RUNNING START", step)
	detached.Await(step)

	s.Write(gate, "")
	rig.Contains(t, chat.Finish(reply).Output, "Workspace:")
	rig.Equal(t, "the detached start's exit code", detached.Wait(), 0)
	rig.Omits(t, detached.Await("Running in"), step)
	attended.Await("READY")
	attended.Enter("exit")
	attended.Wait()
}
