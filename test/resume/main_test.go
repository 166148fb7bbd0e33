// Package resume tests carrying on after a restart, and the ways of naming sessions.
package resume

import (
	"os"
	"slices"
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// A shop is a world whose working folder is a repository, and whose agent "worker" only waits.
type shop struct{ *rig.World }

func newShop(t *testing.T) shop {
	if testing.Short() {
		t.Skip("not among the main tests")
	}
	return mainShop(t)
}

// mainShop is newShop for the tests of a short run, as under Wine.
func mainShop(t *testing.T) shop {
	t.Parallel()
	w := rig.New(t).WithCmd()
	w.Set("autoCleanSafeWorktrees", false)
	s := shop{w.In(w.Repo("shop"))}
	s.setWorker(rig.OnWindows([]string{"ping", "-n", "600", "127.0.0.1"}, []string{"sleep", "600"})...)
	return s
}

func (s shop) setWorker(command ...string) {
	s.Set("agents", []map[string]any{{"name": "worker", "command": command}})
}

// A report is a session in any of the commands' JSON.
type report struct {
	ID, Session, Task, AgentName, Kind, Workspace, Branch string
	Reason, Resume, Code, Error                           string
	Slot, Port                                            int
	Interrupted, Resumed, Removed, Released, Dismissed    bool
	Notes                                                 []string
	Git                                                   struct{ Summary string }
}

func (r report) notes() string { return strings.Join(r.Notes, "\n") }

func list(result rig.Result) (all []report) {
	result.JSON(&all)
	return all
}

func tasks(all []report) string {
	names := make([]string, len(all))
	for i, r := range all {
		names[i] = r.Task
	}
	return strings.Join(names, ", ")
}

// agent starts the worker.
func (s shop) agent(task string, flags ...string) (started report) {
	s.T.Helper()
	s.Run(slices.Concat([]string{"session", "--detach", "--json", "--agent", "worker", "--task", task}, flags)...).OK().JSON(&started)
	return started
}

// finished is a chat's session that has left a file uncommitted.
func (s shop) finished(task string) *rig.Session {
	s.T.Helper()
	chat := s.Session("--task", task)
	s.Write(s.Path(chat.Workspace, "draft"), task)
	chat.Exit().OK()
	return chat
}

// cutOff ends the owners of all live sessions, and lets no other process of MultiChat's look meanwhile.
func (s shop) cutOff(signal os.Signal) {
	s.T.Helper()
	rows := s.Status().Sessions
	for _, row := range rows {
		owner, err := os.FindProcess(row.PID)
		rig.Must(s.T, err)
		rig.Must(s.T, owner.Signal(signal))
		_ = owner.Release()
	}
	rig.Eventually(s.T, "the owners to go", func() bool {
		return !slices.ContainsFunc(rows, func(row rig.Row) bool { return rig.Alive(row.PID) })
	})
}

// reboot is cutOff, and a first look afterwards.
func (s shop) reboot() {
	s.T.Helper()
	s.cutOff(os.Kill)
	s.AwaitSessions(0)
}

func (s shop) interrupted() []report {
	s.T.Helper()
	var status struct{ Interrupted []report }
	s.Run("status", "--json", "--interrupted").OK().JSON(&status)
	return status.Interrupted
}

func (s shop) history() []report {
	s.T.Helper()
	return list(s.Run("history", "--json").OK())
}

func (s shop) resume(args ...string) rig.Result {
	s.T.Helper()
	return s.Run(append([]string{"resume", "--json"}, args...)...)
}
