//go:build linux

package bench

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"multichat/test/rig"
)

func BenchmarkRaceStart(b *testing.B) {
	w := rig.New(b)
	w.Set("spareWorktrees", "auto")
	w.Set("agents", []map[string]any{{"name": "a", "command": []string{"sleep", "600"}}})
	repo, made := largeRepo(w), 0
	plain := func() (took time.Duration) {
		syscall.Sync() // so that nobody pays for the last one's writes
		for range 4 {
			made++
			took += running(b, func() *exec.Cmd {
				return w.In(repo).Program("git", "worktree", "add", "-q", "-b", fmt.Sprint("plain", made), w.Path(fmt.Sprint("plain", made)))
			})()
		}
		return took
	}
	took := medians(5, plain, func() time.Duration {
		name := fmt.Sprint("race", made)
		defer rig.Eventually(b, "the next spare", func() bool {
			records, _ := filepath.Glob(filepath.Join(w.Home, "state", "spares", "*.json"))
			return len(records) == 1 && strings.Contains(w.Read(records[0]), `"rules"`)
		})
		defer func() { w.Run("race", "stop", name).OK() }()
		syscall.Sync()
		return running(b, func() *exec.Cmd {
			return w.Command("race", "start", name, "--project", repo, "--with", "a,a,a,a")
		})()
	})
	compare(b, "Four contestants ready in a repository of 15,000 files, with one spare", took[1], "four `git worktree add` in a row", took[0], 0.45)
}

func BenchmarkRace(b *testing.B) {
	w := rig.New(b)
	w.Set("agents", []map[string]any{{"name": "a", "command": []string{w.Script("agent", `sleep 5; echo "$PORT" >work`), "{prompt}"}}})
	w, made := w.In(w.Repo("shop")), 0
	race := func(with string) func() time.Duration {
		return func() time.Duration {
			made++
			name := fmt.Sprint("race", made)
			defer func() { w.Run("race", "stop", name).OK() }()
			return running(b, func() *exec.Cmd {
				return w.Command("race", "start", name, "--with", with, "--check", "sleep 5; test -e work", "--wait")
			})()
		}
	}
	took := medians(3, race("a"), race("a,a,a,a"))
	compare(b, "A race of four, whose work and check each take 5 s", took[1], "a race of one", took[0], 1.3)
}
