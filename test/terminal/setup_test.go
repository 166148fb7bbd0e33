//go:build unix

package terminal_test

import (
	"path/filepath"
	"testing"

	"multichat/test/rig"
)

func TestAfterAFailedSetupTheProgramWaitsForTheUser(t *testing.T) {
	s := newStage(t)
	mended, ran := filepath.Join(s.Root, "mended"), filepath.Join(s.Root, "ran")
	s.Set("projects", []map[string]string{{"path": s.repo, "setup": "echo try-$((1+1)); [ -e " + mended + " ] || exit 7"}})
	program := []string{"sh", "-c", `touch "$0"; echo "running in $MULTICHAT_SLOT"; read line`, ran}
	asking := func() string {
		id := s.detached(program...).ID
		s.AwaitRow(id, func(row rig.Row) bool { return string(row.NeedsUser) == "true" })
		return id
	}
	first, second, third := asking(), asking(), asking()
	rig.Contains(t, s.Run("status").Stdout, "CHAT-1 needs you", "setup failed with exit 7")
	var status struct{ Sessions []struct{ SetupExitCode int } }
	s.Run("status", "--json").JSON(&status)
	rig.Equal(t, "the code in status", status.Sessions[0].SetupExitCode, 7)

	term := s.Terminal(100, 20, "attach", third)
	term.Await("exit 7", "Press r")
	term.Type("q")
	s.AwaitSessions(2)
	rig.Contains(t, s.Run("history").Stdout, "setup failed with exit 7")
	s.Feed("", append([]string{"session", "--"}, program...)...).Exits(7, "was not started")
	rig.Equal(t, "the program having run", s.Exists(ran), false)

	term = s.Terminal(100, 20, "attach", second)
	term.Await("Press r")
	term.Type("s")
	term.Await("running in 2")

	s.Write(mended, "")
	term = s.Terminal(100, 20, "attach", first)
	term.Await("Press r")
	term.Type("r")
	term.Await("running in 1")
	s.AwaitRow(first, func(row rig.Row) bool { return string(row.NeedsUser) == "false" && len(row.Warnings) == 0 })
}

func TestAResumedSessionRunsAFailedSetupAgain(t *testing.T) {
	s := newStage(t)
	s.Set("projects", []map[string]string{{"path": s.repo, "setup": "exit 7"}})
	chat := s.Session()
	rig.Contains(t, s.Run("status").Stdout, "setup failed with exit 7")
	chat.Exit()
	s.Run("session", "--resume", chat.ID, "--", "true").Exits(7)
}
