package race_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"multichat/test/rig"
)

func TestTheFilesOfACheckThatIsCutShortAreNoWork(t *testing.T) {
	for _, by := range []string{"a follow-up", "a stop", "a restart", "a restart and a resume"} {
		t.Run(by, func(t *testing.T) {
			k := newTrack(t)
			k.agent("a", fixes, "write own.txt its own")
			k.start("a", "--check", "echo x > coverage.$$; "+racer(t)+" check go")
			rig.Eventually(t, "its check", func() bool { return strings.Contains(k.noted("checks"), "12") })
			files := "README.md price.txt tests/price.txt"
			switch by {
			case "a follow-up":
				k.race(0, "send", "r", "More")
				files = "README.md own.txt price.txt tests/price.txt"
			case "a stop":
				rig.Equal(t, "its files", k.race(0, "stop", "r").of("a").Files, 1)
			default:
				k.KillAll()
			}
			if by == "a restart and a resume" {
				k.Run("resume", "1").OK()
			}
			k.release("go")
			k.race(0, "check", "r", "--wait")
			rig.Contains(t, k.Run("race", "show", "r").OK().Stdout, "leaves out what appeared during its check: coverage.", "check-output")
			k.race(0, "pick", "r", "a")
			rig.Equal(t, "main's files", strings.Join(strings.Fields(k.Git(k.repo, "ls-tree", "-r", "--name-only", "main")), " "), files)
		})
	}
}

func TestAnAgentThatTheUserResumesIsToldToGoOn(t *testing.T) {
	for _, which := range []string{"--all", "1"} {
		t.Run(which, func(t *testing.T) {
			k := newTrack(t)
			k.agent("a", "hold never", fixes)
			k.start("a")
			k.awaitHeard("a")
			k.KillAll()
			k.Run("resume", which).OK()
			rig.Eventually(t, "its check, with no race command run", func() bool { return strings.Contains(k.noted("checks"), "12") })
			rig.Equal(t, "the winner", k.race(0, "wait", "r").Winner, "a")
			rig.Equal(t, "how often it was told", strings.Count(k.noted("a.heard"), "You were interrupted"), 1)
		})
	}
}

func TestARenameDuringACheckStaysWhole(t *testing.T) {
	k := newTrack(t)
	k.agent("a", fixes)
	r := k.start("a", "--check", racer(t)+" check go")
	rig.Eventually(t, "its check", func() bool { return strings.Contains(k.noted("checks"), "12") })
	rig.Must(t, os.Rename(k.file(r.of("a"), "README.md"), k.file(r.of("a"), "README")))
	k.release("go")
	k.race(0, "wait", "r")
	k.race(0, "pick", "r")
	rig.Equal(t, "main's files", k.Git(k.repo, "ls-tree", "--name-only", "main"), "README\nprice.txt\ntests")
}

func TestAWinnerThatConflictsIsHandedBack(t *testing.T) {
	k := newTrack(t)
	k.agent("a", fixes)
	k.start("a", "--wait")
	k.Commit(k.repo, "price.txt", "11\n")
	rig.Eventually(t, "the advice", func() bool {
		return strings.Contains(k.Run("race", "show", "r").OK().Stdout, "a ranks first, but conflicts with main")
	})
	k.Run("race", "pick", "r").Exits(1, "MERGE_CONFLICT")
	rig.Contains(t, k.Run("race", "list").OK().Stdout, "a did not land")
	k.race(0, "send", "r", "--failures", "--wait")
	rig.Contains(t, k.noted("a.heard"), "git merge main")
}

func TestAnAgentThatNeverRestsRunsOutOfTime(t *testing.T) {
	k := newTrack(t)
	restless := k.Script(k.Path(k.notes, "restless"), `echo 12 > price.txt
while :; do printf '\033]9;4;3\007'; sleep 0.7; printf '\033]9;4;0\007\ndone\n> '; sleep 1.2; done`)
	k.Set("agents", []object{{"name": "a", "command": []string{restless, "{prompt}"}}})
	r := k.start("a", "--timeout", "5s", "--check", "sleep 3; grep -q 12 price.txt", "--wait")
	rig.Equal(t, "how it ended", r.order(), "a:TIMED_OUT")
}

func TestWorkThatCouldNotLandDoesNotWin(t *testing.T) {
	k := newTrack(t)
	k.agent("good", fixesAtLast)
	scripts := map[string]string{
		"detached": `git checkout -q --detach; echo 12 > price.txt`,
		"saboteur": `echo 'rm -f tests/price.txt' > tests/before.sh`,
		"fragile":  `echo 12 > price.txt; echo more >> tests/price.txt; echo mine >> "$(git rev-parse --git-common-dir)/info/exclude"; touch mine`,
	}
	for name, script := range scripts {
		k.agents = append(k.agents, object{"name": name, "command": []string{k.Script(k.Path(k.notes, name), script), "{prompt}"}})
	}
	k.Set("agents", k.agents)
	r := k.start("detached,saboteur,good", "--check", "find tests -name '*.sh' -exec sh {} ';'; "+racer(t)+" check", "--wait")
	rig.Equal(t, "the winner", r.Winner, "good")
	rig.Contains(t, r.of("detached").Reason, "could not be landed as it is")
	rig.Equal(t, "one whose new test removes the old is marked", r.of("saboteur").TouchedTests, true)
	k.Git(k.file(r.of("detached"), "."), "checkout", "-q", "-")
	rig.Equal(t, "once it is back on its branch", k.race(0, "wait", "r").Winner, "detached")
	k.race(0, "stop", "r")

	r = k.race(1, "start", "Second", "--with", "fragile", "--check", "test -e mine && "+racer(t)+" check", "--wait")
	rig.Contains(t, r.of("fragile").Reason, "with its own tests too", "setup command")
	k.Run("race", "send", "second", "--failures").Exits(2, "NO_FAILURE")
}

func TestAPickThatDiesAsTheBranchMovesHasLanded(t *testing.T) {
	k := newTrack(t)
	k.script("a", fixes)
	k.script("b", fixesAtLast)
	r := k.start("a,b", "--wait")
	k.Script(filepath.Join(k.repo, ".git", "hooks", "reference-transaction"),
		`if test "$1" = committed && grep -q refs/heads/main && mkdir "$RACER/moved"; then exec sleep 600; fi`)
	k.race(0, "pick", "r", "b", "--detach")
	k.Await(filepath.Join(k.notes, "moved"))
	k.KillAll()
	after := k.race(0, "wait", "r")
	rig.Equal(t, "afterwards", after.State+" "+after.Picked, "LANDED b")
	rig.Contains(t, fmt.Sprint(k.trash()), r.of("a").Session)
}

func TestAStopWaitsForAFollowUpAndNoticesLaterEdits(t *testing.T) {
	k := newTrack(t)
	k.agent("a", fixes, "hold never")
	r := k.start("a", "--wait")
	k.race(0, "stop", "r")
	for range 4 {
		sending := k.Spawn("race", "send", "r", "More")
		k.Run("race", "stop", "r")
		sending.Wait()
		if k.race(0, "show", "r").State == "STOPPED" {
			rig.Equal(t, "sessions of a stopped race", len(k.Status().Sessions), 0)
		}
		k.race(0, "stop", "r")
	}
	k.Write(k.file(r.of("a"), "price.txt"), "1\n")
	rig.Contains(t, k.race(0, "show", "r").of("a").Reason, "changed since the race was stopped")
}

func TestAStopDoesNotWaitForAFollowUpThatComesAfterIt(t *testing.T) {
	k := newTrack(t)
	k.agent("a", fixes, "hold never")
	k.start("a", "--wait")
	stopping := k.Spawn("race", "stop", "r")
	k.await("the stop", func(r report) bool { return r.State == "STOPPED" })
	k.race(0, "send", "r", "More")
	stopping.Wait().OK()
	rig.Equal(t, "afterwards", k.race(0, "show", "r").State, "RUNNING")
}

func TestAKilledFollowUpLeavesTheResult(t *testing.T) {
	k := newTrack(t)
	k.script("a", fixes)
	k.Run("project", "set", "--teardown", `test "$MULTICHAT_SLOT" != 1 || { mkdir "$RACER/closing" && sleep 600; }`).OK()
	k.start("a", "--wait")
	k.Spawn("race", "send", "r", "More")
	k.Await(filepath.Join(k.notes, "closing"))
	k.KillAll()
	r := k.race(0, "wait", "r")
	rig.Equal(t, "afterwards", r.Winner+" "+r.order(), "a a:DONE")
	rig.Equal(t, "what it heard", k.noted("a.heard"), "Raise the price\n")
}

func TestARaceWhoseRecordWasUnreadableForAMomentGoesOn(t *testing.T) {
	k := newTrack(t)
	k.agent("a", "hold go; "+fixes)
	k.start("a")
	k.awaitHeard("a")
	k.await("the base's check", func(r report) bool { return r.BaseCheck != nil })
	due, _ := filepath.Glob(filepath.Join(k.Home, "state", "races", "due", "*"))
	record := filepath.Join(k.Home, "state", "races", filepath.Base(due[0]), "race.json")
	whole := k.Read(record)
	k.Write(record, "{")
	rig.Eventually(t, "its runner to leave", func() bool { return !k.Exists(due[0]) })
	k.Write(record, whole)
	k.release("go")
	rig.Equal(t, "the winner", k.race(0, "wait", "r").Winner, "a")
}

func TestAClientsLookDoesNotPassForTheUsers(t *testing.T) {
	k := newTrack(t)
	k.agent("a", fixes)
	r := k.start("a", "--wait")
	k.Write(k.file(r.of("a"), "price.txt"), "13\n")
	client, err := mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: k.Command("mcp")}, nil)
	rig.Must(t, err)
	defer client.Close()
	rig.Eventually(t, "the client to see the new result", func() bool {
		result, err := client.CallTool(t.Context(), &mcp.CallToolParams{Name: "wait_race", Arguments: object{"race": "r"}})
		rig.Must(t, err)
		return !strings.Contains(result.Content[0].(*mcp.TextContent).Text, r.of("a").Tree)
	})
	k.Run("race", "pick", "r").Exits(1, "FILES_CHANGED")
}
