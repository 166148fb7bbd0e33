package projects

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"multichat/test/rig"
)

// A store is a world with one project, and no automatic cleanup.
type store struct {
	*rig.World
	repo string
}

func newStore(t *testing.T) store {
	t.Parallel()
	w := rig.New(t)
	w.Set("autoCleanSafeWorktrees", false)
	return store{w.WithCmd(), w.Repo("my shop")}
}

func (s store) at(name string) string { return filepath.Join(s.repo, name) }

func (s store) commitAll(dir string) {
	s.T.Helper()
	s.Git(dir, "add", "--all")
	s.Git(dir, "commit", "-qm", "Change")
}

func (s store) start(args ...string) *rig.Session {
	s.T.Helper()
	return s.Session(append([]string{"--project", s.repo}, args...)...)
}

// finished is a session that has ended, for a test to work in from outside.
func (s store) finished(args ...string) rig.Header {
	s.T.Helper()
	return rig.ParseHeader(s.Feed("", append([]string{"session", "--project", s.repo}, args...)...).OK().Stdout)
}

func (s store) verdict(id string) string {
	s.T.Helper()
	var items []struct{ Code string }
	s.Run("cleanup", "--json", id).OK().JSON(&items)
	return items[0].Code
}

// onlyCopies removes a SAFE worktree whose time in the trash is up at once, and names what keeps it there.
func (s store) onlyCopies(id string) string {
	s.T.Helper()
	s.Set("trashDays", 0)
	var items []struct {
		Reason  string
		Removed bool
	}
	if s.Run("cleanup", "--apply", "--json", id).OK().JSON(&items); !items[0].Removed {
		s.T.Fatalf("it was kept: %s", items[0].Reason)
	}
	var entries []struct {
		Session, Problem string
		OnlyCopies       []string
	}
	s.Run("trash", "list", "--json").OK().JSON(&entries)
	for _, e := range entries {
		if e.Session == id {
			return fmt.Sprint(e.OnlyCopies, e.Problem)
		}
	}
	return ""
}

// contents describes the files in a folder, but for those in its folders of these names.
func (s store) contents(dir string, but ...string) string {
	s.T.Helper()
	var text strings.Builder
	rig.Must(s.T, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		for _, name := range but {
			if path == filepath.Join(dir, name) {
				return fs.SkipDir
			}
		}
		if err == nil && entry.Type().IsRegular() {
			fmt.Fprintf(&text, "%s %.4x\n", path[len(dir):], sha256.Sum256([]byte(s.Read(path))))
		}
		return err
	}))
	return text.String()
}

// usersFiles is the checkout with its submodules' repositories and its settings.
func (s store) usersFiles() string {
	s.T.Helper()
	return s.contents(s.repo, ".git/worktrees", ".git/refs", ".git/logs", ".git/objects", ".git/multichat-trash")
}

func (s store) link(name, target string) {
	s.T.Helper()
	rig.Must(s.T, os.MkdirAll(filepath.Dir(s.at(name)), 0o755))
	rig.Must(s.T, os.Symlink(target, s.at(name)))
}

// commandAfter is the rest of the line on which a note has these words.
func commandAfter(t *testing.T, text, words string) string {
	t.Helper()
	_, rest, found := strings.Cut(text, words)
	if !found {
		t.Fatalf("%q is missing from:\n%s", words, text)
	}
	command, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(command)
}

// outlast lets a trash entry's time run out.
func (s store) outlast(id string) {
	s.T.Helper()
	entry := filepath.Join(s.Home, "state", "trash", id+".json")
	s.Write(entry, regexp.MustCompile(`"\d{4}(-\d\d-\d\dT)`).ReplaceAllString(s.Read(entry), `"2020$1`))
	s.Run("chores").OK()
}
