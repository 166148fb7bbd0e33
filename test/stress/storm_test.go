//go:build linux

package stress

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"multichat/test/rig"
)

const (
	chats = 32
	// stuck is how long one step may take. Many may be queued before it, on a busy machine.
	stuck = 4 * rig.Patience
)

var witnessProgram = rig.Program("", "./test/stress/testdata/witness", "witness")

// A storm is one world under load and faults, with an account of what it was promised.
type storm struct {
	*rig.World
	other     *rig.World // a second home of the same user
	disk      *disk
	repos     []string
	witnesses string // a folder that is not on the disk
	witness   string // the start of a command line
	mark      string // in the environment of the processes that may be struck

	calm  context.Context // ends with the faults
	steps atomic.Int64

	mu       sync.Mutex
	sessions map[string]*promise
	prompts  []string
	damaged  map[string]bool // paths
	doomed   map[int]bool    // the processes that were picked for a kill
	tally    map[string]int
	samples  map[string]string // one message for each tally of a refusal
}

// A promise is what one session has acknowledged.
type promise struct {
	id, repo string
	files    map[string]string
	commits  []string
	inGit    []string // the files that a commit is known to hold
	merged   int      // how many of those a merge is known to have taken in
	live     *chat    // until its owner is known to be going
}

func TestStorm(t *testing.T) {
	s := &storm{
		witnesses: t.TempDir(), mark: fmt.Sprint("STORM=", os.Getpid()),
		sessions: map[string]*promise{}, damaged: map[string]bool{}, doomed: map[int]bool{}, tally: map[string]int{}, samples: map[string]string{},
	}
	s.witness = rig.Quote(witnessProgram(t)) + " " + rig.Quote(s.witnesses)
	s.disk = newDisk(t)
	s.World = rig.New(t).With(s.mark)
	s.furnish()
	users := s.usersThings()
	t.Run("the disk fills", func(t *testing.T) {
		if s.disk == nil {
			t.Skip("needs " + privilege)
		}
	})

	s.blow()
	defer s.report()
	s.settle()

	s.checkWitnesses()
	s.checkNothingRanOn()
	s.checkNothingIsHalfDone()
	s.checkPromises()
	s.checkMerges()
	s.checkExpiry()
	s.checkRoom()
	s.checkUsersThings(users)
	s.probeIdentity()
	s.probeQueue()
	s.probeCost()
	s.probeAllSlots()
	s.probeFormat()
}

func (s *storm) furnish() {
	for _, name := range []string{"shop", "blog"} {
		repo := s.Repo(name)
		for i := range 8 {
			s.Write(filepath.Join(repo, "src", fmt.Sprint(i, ".txt")), strings.Repeat(name+"\n", i+1))
		}
		s.Git(repo, "add", ".")
		s.Commit(repo, ".gitignore", "*.local\n")
		s.Git(repo, "branch", "trunk") // merges go there, so nothing has a reason to touch the main checkout
		s.repos = append(s.repos, repo)
	}
	// One trunk is checked out, and the other repository has the setting that sends a checkout astray.
	s.Git(s.repos[0], "worktree", "add", "-q", s.trunk(), "trunk")
	s.Git(s.repos[1], "config", "core.worktree", s.repos[1])
	s.Git(s.repos[1], "config", "extensions.worktreeConfig", "true")
	models := rig.NewModelServer(s.T, func(turn *rig.Turn) {
		turn.Stream("re: ")
		time.Sleep(400 * time.Millisecond) // for a kill to land in mid-answer
		turn.Say(turn.Last().Content)
	})
	s.Set("backends", []map[string]any{{"name": "s", "kind": "openai", "url": models.URL + "/v1", "parallel": 2}})
	s.Set("projects", []map[string]any{{"path": s.repos[1], "teardown": "true"}})
	s.Set("maxSlots", chats)
	s.Set("cleanupScanSeconds", 2)
	s.Set("spareWorktrees", "on")
	s.Set("stopGraceSeconds", 0.4) // no witness goes when it is asked to
	s.other = s.With("MULTICHAT_HOME=" + s.Path("other"))
	s.Write(s.Path("other", "config.json"), s.Read(s.SettingsFile()))
	s.Run("room", "create", "r", "--model", "s/alpha", "--model", "s/beta").OK()
}

func (s *storm) trunk() string { return s.Path("trunk") }

// blow runs the work and the faults side by side, until the kills are done.
func (s *storm) blow() {
	var stop context.CancelFunc
	s.calm, stop = context.WithCancel(context.Background())
	var workers sync.WaitGroup
	defer workers.Wait()
	defer stop()
	jobs := []func(*rand.Rand){s.visit, s.visit, s.tidy, s.tidy, s.tidy, s.tidy, s.resize, s.prompt, s.closeLeases, s.watchSlots, s.watchRecords}
	for range chats {
		jobs = append(jobs, s.converse)
	}
	for i, job := range jobs {
		workers.Go(func() {
			for dice := rand.New(rand.NewPCG(*seed, uint64(i+1))); s.calm.Err() == nil; {
				job(dice)
			}
		})
	}
	s.strike(rand.New(rand.NewPCG(*seed, 0)))
}

// rest paces the work, and is no wait for anything.
func (s *storm) rest(dice *rand.Rand, longest time.Duration) {
	select {
	case <-time.After(time.Duration(dice.Int64N(int64(longest)))):
	case <-s.calm.Done():
	}
}

func (s *storm) breach(invariant int, format string, args ...any) {
	s.T.Helper()
	s.T.Errorf("invariant %d: %s", invariant, fmt.Sprintf(format, args...))
}

func (s *storm) locked(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (s *storm) count(what string) { s.locked(func() { s.tally[what]++ }) }

// try runs a command that may be refused or killed, and reports whether it succeeded.
func (s *storm) try(into any, args ...string) bool {
	var stdout, stderr bytes.Buffer
	cmd := s.Command(args...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &stdout, &stderr, time.Second
	if err := cmd.Start(); err != nil {
		s.T.Error(err)
		return false
	}
	defer time.AfterFunc(stuck, func() {
		s.breach(3, "%q is stuck", args)
		_ = cmd.Process.Kill()
	}).Stop()
	_ = cmd.Wait() // the exit code tells
	s.steps.Add(1)
	s.hear(stderr.String())
	code := cmd.ProcessState.ExitCode()
	if code > 0 && stdout.Len()+stderr.Len() == 0 {
		s.T.Errorf("%q exited %d without a word", args, code)
	}
	if code > 0 && slices.Contains([]string{"status", "history"}, args[0]) {
		s.breach(6, "%q failed: %s", args, &stderr)
	}
	if code == 0 && into != nil {
		return json.Unmarshal(stdout.Bytes(), into) == nil
	}
	if code == 0 {
		s.count("done: " + args[0])
	}
	return code == 0
}

var refusal = regexp.MustCompile(`multichat: ([A-Z_]+): .*`)

// hear looks at what the product has said.
func (s *storm) hear(text string) {
	if strings.Contains(text, "goroutine ") {
		s.T.Errorf("a crash:\n%s", text)
	}
	for _, match := range refusal.FindAllStringSubmatch(text, -1) {
		s.locked(func() {
			s.tally["refused: "+match[1]]++
			s.samples["refused: "+match[1]] = match[0]
		})
	}
}

func (s *storm) report() {
	var text strings.Builder
	for _, what := range slices.Sorted(maps.Keys(s.tally)) {
		fmt.Fprintf(&text, "\n%6d  %s  %.230s", s.tally[what], what, s.samples[what])
	}
	s.T.Logf("seed %d, %d kills, %d sessions, %d steps:%s", *seed, *kills, len(s.sessions), s.steps.Load(), &text)
}

func pick[T any](dice *rand.Rand, from []T) T { return from[dice.IntN(len(from))] }

func (s *storm) state(parts ...string) string {
	return filepath.Join(s.Home, "state", filepath.Join(parts...))
}

func glob(parts ...string) []string {
	paths, _ := filepath.Glob(filepath.Join(parts...)) // the patterns are sound
	return paths
}
