// Package diff_test tells the stories of multichat diff and the diff page, with the real binary and real Git.
package diff_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// A shop is a world with one repository, and no automatic cleanup.
type shop struct {
	*rig.World
	repo string
}

func newShop(t *testing.T) shop {
	if testing.Short() {
		t.Skip("not among the main tests")
	}
	t.Parallel()
	w := rig.New(t)
	w.Set("autoCleanSafeWorktrees", false)
	w.Set("refreshSeconds", 0.2)
	repo := w.Repo("shop")
	w.Commit(repo, "app.txt", app())
	return shop{w.WithCmd().In(repo), repo}
}

// app is forty lines, with each of the edits in place of the line that it starts as.
func app(edits ...string) string {
	var text strings.Builder
	for n := 1; n <= 40; n++ {
		line := fmt.Sprintf("line %02d", n)
		if i := slices.IndexFunc(edits, func(edit string) bool { return strings.HasPrefix(edit, line) }); i >= 0 {
			line = edits[i]
		}
		text.WriteString(line + "\n")
	}
	return text.String()
}

// work is a session whose worktree a test goes on to change.
type work struct {
	shop
	ID, Workspace, Branch string
}

func (s shop) finished(args ...string) work {
	s.T.Helper()
	h := rig.ParseHeader(s.Feed("", append([]string{"session"}, args...)...).OK().Stdout)
	return work{s, h.ID, h.Workspace, h.Branch}
}

func (w work) git(args ...string) string { w.T.Helper(); return w.Git(w.Workspace, args...) }
func (w work) write(file, text string)   { w.T.Helper(); w.Write(filepath.Join(w.Workspace, file), text) }
func (w work) commit(file, text string)  { w.T.Helper(); w.Commit(w.Workspace, file, text) }

// stops runs a git command that is meant to end in a conflict.
func (w work) stops(args ...string) {
	w.T.Helper()
	w.In(w.Workspace).Exec("git", args...).Exits(1)
}

// shows holds a diff to exactly these removed and added lines.
func (w work) shows(when, want string, other ...string) {
	w.T.Helper()
	var changed []string
	for line := range strings.Lines(w.Run(append([]string{"diff", w.ID}, other...)...).OK().Stdout) {
		if strings.ContainsAny(line[:1], "+-") && !strings.HasPrefix(line, "+++ ") && !strings.HasPrefix(line, "--- ") {
			changed = append(changed, strings.TrimSpace(line))
		}
	}
	rig.Equal(w.T, "the diff "+when, strings.Join(changed, ", "), want)
}
