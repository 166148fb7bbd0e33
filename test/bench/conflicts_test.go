//go:build linux

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"multichat/test/rig"
)

// BenchmarkConflicts edits one of 32 sessions, each with work in a file of its own, so that it conflicts with main and then no longer.
func BenchmarkConflicts(b *testing.B) {
	w := rig.New(b)
	w.Set("maxSlots", 32)
	w.Set("autoCleanSafeWorktrees", false)
	repo := largeRepo(w)
	for range 32 {
		dial(b, w, repo)
	}
	files, err := filepath.Glob(filepath.Join(repo, "src", "net", "http", "*.go"))
	rig.Must(b, err)
	rows := w.AwaitSessions(32)
	fileOf := func(dir string, i int) string { return filepath.Join(dir, strings.TrimPrefix(files[i], repo)) }
	for i, row := range rows {
		w.Git(row.Workspace, "status") // as any agent does; until then Git reads each file that is as new as the index
		w.Write(fileOf(row.Workspace, i), w.Read(files[i])+"// work\n")
	}
	edited, text := rows[0], w.Read(files[0])
	w.Git(edited.Workspace, "commit", "-qam", "Work")
	w.Commit(repo, strings.TrimPrefix(files[0], repo+"/"), "// main\n"+text)
	for _, row := range rows {
		w.AwaitRow(row.ID, func(row rig.Row) bool { return strings.Contains(string(row.Git), "behind 1") })
	}

	entry, round := filepath.Join(w.Home, "state", "slots", edited.ID+".json"), 0
	git := func(args ...string) func() time.Duration {
		return running(b, func() *exec.Cmd { return w.In(edited.Workspace).Program("git", args...) })
	}
	edit := func(top string, conflicts bool) func() time.Duration {
		return func() time.Duration {
			time.Sleep(time.Second) // a session rests after a look
			round++
			return timed(func() {
				w.Write(fileOf(edited.Workspace, 0), fmt.Sprintf("%s%s// work\n// round %d\n", top, text, round))
				for deadline := time.Now().Add(rig.Patience); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
					// What status reads, without the cost of starting it.
					if shown, _ := os.ReadFile(entry); strings.Contains(string(shown), `"target"`) == conflicts {
						return
					}
				}
				b.Fatal("the edit was not seen")
			})()
		}
	}
	took := medians(21, edit("// mine\n", true), edit("", false), func() time.Duration {
		return git("merge-tree", "--write-tree", "main", edited.Branch)() + git("--no-optional-locks", "status", "--porcelain")()
	})
	const baseline = "`git merge-tree` and `git status`"
	compare(b, "From an edit in one of 32 changed sessions of 15,000 files to its conflict", took[0], baseline, took[2], 3)
	compare(b, "The same, for an edit that ends the conflict", took[1], baseline, took[2], 3)
}
