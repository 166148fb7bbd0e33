package landing

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"multichat/test/rig"
)

// A worker is a session, and all that it has written.
type worker struct {
	*rig.Session
	own   string // a file that only it has
	files map[string]string
}

// MULTICHAT_TEST_SEED and MULTICHAT_TEST_ROUNDS make another or a longer run.
func TestRandomSessionsLandThroughConflictsKillsAndTheUsersCommits(t *testing.T) {
	s := newShop(t)
	seed, _ := strconv.ParseUint(os.Getenv("MULTICHAT_TEST_SEED"), 10, 64)
	rounds, _ := strconv.Atoi(os.Getenv("MULTICHAT_TEST_ROUNDS"))
	rounds = cmp.Or(rounds, 3)
	t.Logf("seed %d", seed)
	dice := rand.New(rand.NewPCG(seed, 18))
	s.Commit(s.repo, "shared.txt", strings.Repeat("a line\n\nkept\n\n", 3))
	s.Git(".", "init", "-q", s.Path("..", "oracle"))
	var usersCommits []string
	seen := map[string]int{}
	for round := range rounds {
		workers := s.startWorkers(dice, round)
		usersCommits = append(usersCommits, s.Commit(s.repo, "shared.txt", withLine(s.Read("shared.txt"), dice.IntN(3), fmt.Sprint("the user's ", round))))
		s.awaitForecast(workers)
		usersCommits = append(usersCommits, s.storm(dice, workers, round)...)
		for _, w := range workers {
			seen[s.settle(w)]++
		}
		s.isTidy()
	}
	t.Log(seen)
	for _, commit := range usersCommits {
		s.Git(s.repo, "merge-base", "--is-ancestor", commit, "main")
	}
	var moves int
	for line := range strings.Lines(s.Git(s.repo, "reflog", "--format=%H %gs", "main")) {
		if commit, why, _ := strings.Cut(line, " "); strings.HasPrefix(why, "multichat land") {
			moves++
			rig.Equal(t, "what is undefined in "+commit, s.undefinedIn(commit), "")
			rig.Equal(t, "a check passed "+commit, slices.ContainsFunc(s.runs("passed"), func(r run) bool { return r.Commit == commit }), true)
		}
	}
	if moves == 0 || seed == 0 && rounds >= 3 && len(seen) != 3 {
		t.Errorf("main moved %d times, and the outcomes were %v: the run proves too little", moves, seen)
	}
	s.Git(s.repo, "fsck", "--no-dangling")
}

func withLine(text string, n int, line string) string {
	lines := strings.Split(text, "\n")
	lines[4*n] = line
	return strings.Join(lines, "\n")
}

// startWorkers gives each some work that passes the check alone. Some leave it uncommitted.
func (s shop) startWorkers(dice *rand.Rand, round int) (workers []worker) {
	// Each round has a name that nothing calls yet, for one session to rename and another to call.
	name := fmt.Sprint("name", round)
	s.Commit(s.repo, name+".def", name+"\n")
	for i := range 6 {
		task := fmt.Sprintf("r%d-w%d", round, i)
		w := worker{s.Session("--task", task), task + ".txt", map[string]string{}}
		w.files[w.own] = task
		switch kind := dice.IntN(5); {
		case i == 0 || kind == 0:
			w.files[name+".def"] = task + "\n"
		case i == 1 || kind == 1:
			w.files[task+".use"] = name + "\n"
		case kind < 4:
			w.files["shared.txt"] = withLine(s.Read("shared.txt"), dice.IntN(3), task)
		}
		for _, file := range slices.Sorted(maps.Keys(w.files)) {
			if dice.IntN(2) == 0 {
				s.Commit(w.Workspace, file, w.files[file])
			} else {
				s.Write(filepath.Join(w.Workspace, file), w.files[file])
			}
		}
		workers = append(workers, w)
	}
	return workers
}

// conflictsByGit commits each one's files in another repository, and has git merge there. The result is by session, then by the other side.
func (s shop) conflictsByGit(workers []worker) map[string]map[string]string {
	oracle := s.Path("..", "oracle")
	s.Git(oracle, "fetch", "-q", s.repo, "+refs/heads/*:refs/theirs/*")
	tips := map[string]string{"refs/heads/main": s.main()}
	for _, w := range workers {
		s.Git(oracle, "checkout", "-q", "--detach", "refs/theirs/"+w.Branch)
		for file, text := range w.files {
			s.Write(filepath.Join(oracle, file), text)
		}
		s.Git(oracle, "add", "-A")
		s.Git(oracle, "commit", "-q", "--allow-empty", "-m", "as it is")
		tips[w.ID] = s.Git(oracle, "rev-parse", "HEAD")
	}
	all := map[string]map[string]string{}
	for _, w := range workers {
		all[w.ID] = map[string]string{}
		for other, tip := range tips {
			s.Git(oracle, "reset", "-q", "--hard", tips[w.ID])
			if s.In(oracle).Exec("git", "merge", "-q", "--no-edit", tip).Code != 0 {
				all[w.ID][other] = s.Git(oracle, "diff", "--name-only", "--diff-filter=U")
			}
		}
	}
	s.Git(oracle, "reset", "-q", "--hard")
	return all
}

func (s shop) awaitForecast(workers []worker) map[string]map[string]string {
	s.T.Helper()
	want, got := s.conflictsByGit(workers), map[string]map[string]string{}
	defer func() {
		if s.T.Failed() {
			s.T.Logf("foreseen: %v\nGit: %v", got, want)
		}
	}()
	rig.Eventually(s.T, "the conflicts that Git finds", func() bool {
		var status struct{ Sessions []row }
		s.Run("status", "--json").OK().JSON(&status)
		for _, r := range status.Sessions {
			if want[r.ID] == nil {
				continue
			}
			got[r.ID] = map[string]string{}
			for _, c := range r.Conflicts {
				if len(workers) > 1 || strings.HasPrefix(c.With, "refs/") {
					got[r.ID][c.With] = strings.Join(c.Files, "\n")
				}
			}
		}
		return fmt.Sprint(got) == fmt.Sprint(want)
	})
	return want
}

// storm lands all from several processes, kills some of those, and commits to main meanwhile. It returns those commits.
func (s shop) storm(dice *rand.Rand, workers []worker, round int) (commits []string) {
	var all sync.WaitGroup
	order := dice.Perm(len(workers))
	for len(order) > 0 {
		args, n := []string{"land", "--commit"}, min(1+dice.IntN(3), len(order))
		for _, i := range order[:n] {
			args = append(args, workers[i].ID)
		}
		if order = order[n:]; dice.IntN(3) == 0 {
			args = append(args, "--squash")
		}
		p, fate, delay := s.Spawn(args...), dice.IntN(3), time.Duration(dice.IntN(1500))*time.Millisecond
		all.Go(func() {
			if fate == 0 { // just after a check has passed, which is when the branch moves
				for passed := len(s.runs("passed")); p.Running() && len(s.runs("passed")) == passed; {
					time.Sleep(5 * time.Millisecond)
				}
				delay /= 8
			}
			if fate < 2 {
				time.Sleep(delay)
				p.Kill()
			}
			p.Wait()
		})
	}
	for i := range 3 {
		time.Sleep(time.Duration(dice.IntN(700)) * time.Millisecond)
		file := fmt.Sprintf("user-%d-%d.txt", round, i)
		s.Write(file, file)
		rig.Eventually(s.T, "the user's commit", func() bool {
			s.Run("status") // which takes back a move that was killed, and its locks
			return s.Exec("git", "add", file).Code == 0 && s.Exec("git", "commit", "-q", "-m", file, "--", file).Code == 0
		})
		commits = append(commits, s.Git(s.repo, "log", "-1", "--format=%H", "main", "--", file))
	}
	all.Wait()
	return commits
}

// settle lands what the storm left, holds the outcome to the model, and says what it was.
func (s shop) settle(w worker) (code string) {
	s.T.Helper()
	var conflict string
	if s.row(w.Session).ID != "" && !s.Exists(w.own) {
		conflict = s.awaitForecast([]worker{w})[w.ID]["refs/heads/main"]
	}
	l := outcome(s.Run("land", "--json", "--commit", w.ID))[0]
	if l.Landed || l.Code == "IN_TRASH" {
		rig.Equal(s.T, "the foreseen conflict of one that landed", conflict, "")
		rig.Equal(s.T, "its work on main", s.Git(s.repo, "show", "main:"+w.own), w.files[w.own])
		rig.Equal(s.T, "why it is kept", l.Kept, "")
		return "landed"
	}
	rig.Equal(s.T, "the code of "+l.Error, l.Code, map[bool]string{true: "MERGE_CONFLICT", false: "LAND_CHECK_FAILED"}[conflict != ""])
	rig.Contains(s.T, l.Error, strings.Fields(conflict)...)
	rig.Equal(s.T, "some of it is on main", s.Exists(w.own), false)
	for file, text := range w.files {
		rig.Equal(s.T, "its "+file, s.Read(filepath.Join(w.Workspace, file)), text)
	}
	if conflict == "" {
		s.Git(w.Workspace, "merge", "-q", "--no-edit", "main")
		rig.Equal(s.T, "its merge is red by the model", s.undefinedIn(w.Branch) != "", true)
	}
	w.Exit()
	s.Run("discard", w.ID, "--yes").OK()
	return l.Code
}

// undefinedIn judges a commit by its files, with no help from the check.
func (s shop) undefinedIn(commit string) string {
	words := func(pattern string) []string {
		return strings.Fields(s.Exec("git", "grep", "-h", ".", commit, "--", pattern).Stdout)
	}
	defined := words("*.def")
	return strings.Join(slices.DeleteFunc(words("*.use"), func(word string) bool { return slices.Contains(defined, word) }), " ")
}
