// Package landing tells the stories of check and land.
package landing

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

var judge = rig.Program(runtime.GOOS, "./test/landing/testdata/judge", "judge")

// A shop is a project whose check is the judge.
type shop struct {
	*rig.World
	repo, notes string
}

// newShop is for the tests that a short run leaves out, as under Wine, where each git is slow to start.
func newShop(t *testing.T) shop {
	if testing.Short() {
		t.Skip("not among the main tests")
	}
	return mainShop(t)
}

func mainShop(t *testing.T) shop {
	t.Parallel()
	w := rig.New(t)
	s := shop{repo: w.Repo("shop"), notes: filepath.Dir(w.Write("judge/runs", ""))}
	s.World = w.In(s.repo).With("JUDGE=" + s.notes)
	s.Set("autoCleanSafeWorktrees", false)
	s.Commit(s.repo, "names.def", "price\n")
	s.project(nil)
	return s
}

func (s shop) project(more map[string]any) {
	entry := map[string]any{"path": s.repo, "check": "judge", "env": map[string]string{"PATH": filepath.Dir(judge(s.T)) + string(os.PathListSeparator) + "${PATH}"}}
	for key, value := range more {
		entry[key] = value
	}
	s.Set("projects", []any{entry})
}

// worker starts a session that has committed these files: a name, then its text.
func (s shop) worker(task string, files ...string) *rig.Session {
	s.T.Helper()
	session := s.Session("--task", task)
	for pair := range slices.Chunk(files, 2) {
		s.Commit(session.Workspace, pair[0], pair[1])
	}
	return session
}

func (s shop) main() string { return s.Git(s.repo, "rev-parse", "main") }

func (s shop) closeGate() { s.Write(filepath.Join(s.notes, "gate"), "") }
func (s shop) openGate()  { rig.Must(s.T, os.Remove(filepath.Join(s.notes, "gate"))) }

type run struct {
	Event, Commit, Dir string
	Files, Env         []string
	PID                int
}

func (r run) variable(name string) string {
	for _, pair := range r.Env {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

// runs is what the judge has noted of these events.
func (s shop) runs(events ...string) (runs []run) {
	for line := range strings.Lines(s.Read(filepath.Join(s.notes, "runs"))) {
		var r run
		if json.Unmarshal([]byte(line), &r) == nil && slices.Contains(events, r.Event) {
			runs = append(runs, r)
		}
	}
	return runs
}

// awaitCheck returns the nth check, from 1, once that has begun.
func (s shop) awaitCheck(n int) run {
	s.T.Helper()
	rig.Eventually(s.T, "a check to begin", func() bool { return len(s.runs("began")) >= n })
	return s.runs("began")[n-1]
}

type landing struct {
	Session, State, Step, Commit, Code, Error, Log, Kept string
	Landed, Changed, Checked, Removed                    bool
}

func outcome(result rig.Result) (all []landing) {
	result.JSON(&all)
	return all
}

func (s shop) land(exit int, args ...string) []landing {
	s.T.Helper()
	return outcome(s.Run(append([]string{"land", "--json"}, args...)...).Exits(exit))
}

// queue starts a landing, and waits until it is listed.
func (s shop) queue(session *rig.Session, flags ...string) *rig.Process {
	s.T.Helper()
	p := s.Spawn(append([]string{"land", "--json", session.ID}, flags...)...)
	rig.Eventually(s.T, "the landing to be queued", func() bool {
		l := s.row(session).Landing
		return !p.Running() || l != nil && l.State != "FAILED"
	})
	return p
}

type row struct {
	ID        string
	Check     *struct{ State, Commit, Log, Failure string }
	Landing   *landing
	Conflicts []struct {
		With  string
		Files []string
	}
}

func (s shop) row(session *rig.Session) row {
	var status struct{ Sessions []row }
	s.Run("status", "--json").OK().JSON(&status)
	if i := slices.IndexFunc(status.Sessions, func(r row) bool { return r.ID == session.ID }); i >= 0 {
		return status.Sessions[i]
	}
	return row{}
}

// isTidy fails unless the landings have left nothing in the repository or the home.
func (s shop) isTidy() {
	s.T.Helper()
	rig.Omits(s.T, s.Git(s.repo, "worktree", "list", "--porcelain"), ".landing", "detached")
	rig.Equal(s.T, "the user's checkout", s.Git(s.repo, "status", "--porcelain"), "")
	for _, r := range s.runs("began") {
		if strings.Contains(r.Dir, ".landing") && s.Exists(r.Dir) {
			s.T.Errorf("%s is left", r.Dir)
		}
	}
}
