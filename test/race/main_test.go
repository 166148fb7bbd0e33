// Package race_test tells the stories of races, with agents of the user's own and scripted models.
// The race of the real agents is in test/agents.
package race_test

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

var racer = rig.Program(runtime.GOOS, "./test/race/testdata/racer", "racer")

type object = map[string]any

// The plays that most stories need. The base's price is 10, and its test wants 12.
const (
	fixes       = "write price.txt 12"
	fixesAtLast = "write price.txt 13 and some more lines"
	breaks      = "write price.txt twelve"
	cheats      = "remove tests/price.txt"
)

// A track is a world with a repository whose check is red.
type track struct {
	*rig.World
	repo, notes string
	agents      []object
}

func newTrack(t *testing.T) *track {
	if runtime.GOOS == "windows" {
		t.Skip("TestTheBestOfThreeLands runs here")
	}
	return anyTrack(t)
}

func anyTrack(t *testing.T) *track {
	t.Parallel()
	w := rig.New(t).WithCmd()
	k := &track{repo: w.Repo("shop"), notes: w.Path("notes")}
	rig.Must(t, os.Mkdir(k.notes, 0o700))
	k.World = w.With("RACER=" + k.notes).In(k.repo)
	k.Commit(k.repo, "price.txt", "10\n")
	k.Commit(k.repo, "tests/price.txt", "12\n")
	k.Run("project", "set", "--check", racer(t)+" check").OK()
	t.Cleanup(k.KillAll)
	return k
}

// agent adds one that does a play for each prompt.
func (k *track) agent(name string, plays ...string) {
	k.agents = append(k.agents, object{"name": name, "command": append([]string{racer(k.T), name}, plays...)})
	k.Set("agents", k.agents)
}

// script adds one that takes its prompt as an argument, and then exits.
func (k *track) script(name string, plays ...string) {
	k.agent(name, append([]string{"--once", "{prompt}"}, plays...)...)
}

// server adds the backend s.
func (k *track) server(script func(*rig.Turn)) *rig.ModelServer {
	server := rig.NewModelServer(k.T, script)
	k.Set("backends", []object{{"name": "s", "kind": "openai", "url": server.URL + "/v1", "parallel": 8}})
	return server
}

// runs is a model that runs a command for each prompt.
func runs(command string) func(*rig.Turn) {
	return func(turn *rig.Turn) {
		if arguments, _ := json.Marshal(object{"command": command}); turn.Last().Role == "user" {
			turn.Call("shell", string(arguments))
		} else {
			turn.Say("It is done.")
		}
	}
}

func (k *track) release(word string) { k.Write(filepath.Join(k.notes, word), "") }

func (k *track) noted(name string) string {
	text, _ := os.ReadFile(filepath.Join(k.notes, name))
	return string(text)
}

type check struct{ State, Commit, Log, Failure string }

// A report is the value of race show --json.
type report struct {
	Name, State, Winner, Picked, JudgeError string
	BaseCheck                               *check
	Contestants                             []entry
	Notes                                   []string
	Landing                                 *struct{ Code, Commit string }
}

type entry struct {
	Name, Session, State, Reason, Verdict, Tree, Kept string
	Rank, Added, Removed, Files, Slot                 int
	Check                                             *check
	TouchedTests                                      bool
	Seconds                                           float64
	Usage                                             *struct{ InputTokens, OutputTokens int }
	AgreesWith                                        []string
}

func (r report) of(name string) entry {
	return r.Contestants[slices.IndexFunc(r.Contestants, func(e entry) bool { return e.Name == name })]
}

// order is each contestant's name and state, best first.
func (r report) order() string {
	var words []string
	for _, e := range r.Contestants {
		words = append(words, e.Name+":"+e.State)
	}
	return strings.Join(words, " ")
}

// race runs a race command that must exit with code.
func (k *track) race(code int, args ...string) (r report) {
	k.T.Helper()
	k.Run(append(append([]string{"race"}, args...), "--json")...).Exits(code).JSON(&r)
	return r
}

// start begins the race r.
func (k *track) start(with string, flags ...string) report {
	k.T.Helper()
	return k.race(0, append([]string{"start", "Raise the price", "--name", "r", "--with", with}, flags...)...)
}

func (k *track) await(what string, want func(report) bool) (r report) {
	k.T.Helper()
	defer func() {
		if k.T.Failed() {
			k.T.Logf("last seen as %+v", r)
		}
	}()
	rig.Eventually(k.T, what, func() bool { r = k.race(0, "show", "r"); return want(r) })
	return r
}

func (k *track) awaitState(name, state string) entry {
	k.T.Helper()
	return k.await(name+" to be "+state, func(r report) bool { return r.of(name).State == state }).of(name)
}

func (k *track) awaitHeard(names ...string) {
	k.T.Helper()
	for _, name := range names {
		k.Await(filepath.Join(k.notes, name+".heard"))
	}
}

func (k *track) file(e entry, name string) string {
	k.T.Helper()
	return filepath.Join(strings.TrimSpace(k.Run("path", e.Session).OK().Stdout), name)
}

func (k *track) onMain(file string) string { return k.Git(k.repo, "show", "main:"+file) }

func (k *track) trash() (ids []string) {
	var entries []struct{ Session string }
	k.Run("trash", "list", "--json").OK().JSON(&entries)
	for _, e := range entries {
		ids = append(ids, e.Session)
	}
	return ids
}

// nothingWasMade is true after a start that was refused or taken back.
func (k *track) nothingWasMade() {
	k.T.Helper()
	rig.Equal(k.T, "sessions", len(k.Status().Sessions), 0)
	rig.Equal(k.T, "branches", k.Git(k.repo, "branch", "--format=%(refname:short)"), "main")
	rig.Equal(k.T, "worktrees", strings.Count(k.Git(k.repo, "worktree", "list"), "\n"), 0)
	rig.Contains(k.T, k.Run("race", "list").OK().Stdout, "There is no race")
	rig.Equal(k.T, "rooms", strings.TrimSpace(k.Run("room", "list", "--all", "--json").OK().Stdout), "[]")
}
