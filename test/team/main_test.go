// Package team_test tells the stories of sending to agents and waiting for them, with an agent
// of the user's own. Those of the real agents are in test/agents.
package team_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

var own = rig.Program(runtime.GOOS, "./test/team/testdata/own", "own")

type team struct{ *rig.World }

func newTeam(t *testing.T) team {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("the Windows build has a story of its own")
	}
	w := rig.New(t)
	w.Set("agents", []map[string]any{
		{"name": "own", "command": []string{own(t)}, "resume": []string{own(t), "--again"}},
		{"name": "paster", "command": []string{own(t), "--pastes"}},
		{"name": "placed", "command": []string{own(t), "--first", "{prompt}"}, "keep": []string{"OWN_KEY"}},
		{"name": "wrong", "command": []string{own(t), "--wrong"}},
	})
	return team{w.In(w.Repo("shop"))}
}

// A member is a session as status --json has it.
type member struct {
	ID, Task, State, Workspace string
	Slot, Port, PID            int
	NeedsUser                  bool
	Agent                      *struct {
		Name, State, Question, QuestionID string
		ExitCode                          *int
		Queued                            []string
	}
}

func (w team) start(agent string, flags ...string) (m member) {
	w.T.Helper()
	w.Run(append([]string{"session", "--detach", "--json", "--agent", agent}, flags...)...).OK().JSON(&m)
	return m
}

// rested starts an agent, and waits for its prompt.
func (w team) rested(agent string, flags ...string) member {
	w.T.Helper()
	return w.await(w.start(agent, flags...), "IDLE")
}

func (w team) now(of member) member {
	w.T.Helper()
	var status struct{ Sessions []member }
	w.Run("status", "--json").OK().JSON(&status)
	if i := slices.IndexFunc(status.Sessions, func(m member) bool { return m.ID == of.ID }); i >= 0 {
		return status.Sessions[i]
	}
	return member{}
}

func (w team) await(of member, state string) (now member) {
	w.T.Helper()
	defer func() {
		if text, _ := json.Marshal(now); w.T.Failed() {
			w.T.Logf("last seen as %s", text)
		}
	}()
	rig.Eventually(w.T, fmt.Sprintf("CHAT-%d to be %s", of.Slot, state), func() bool {
		now = w.now(of)
		return now.Agent != nil && now.Agent.State == state
	})
	return now
}

// heard is all that the agent was given, a line each.
func (w team) heard(m member) string {
	w.T.Helper()
	return strings.TrimSpace(w.Read(filepath.Join(m.Workspace, "heard.txt")))
}

func (w team) letGo(m member) { w.Write(filepath.Join(m.Workspace, "go"), "") }
