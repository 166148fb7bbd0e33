//go:build unix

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

func (s store) start(args ...string) *rig.Session {
	s.T.Helper()
	return s.Session(append([]string{"--project", s.repo}, args...)...)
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
