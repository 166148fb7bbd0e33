//go:build unix

// Package layouts takes sessions through repositories of every shape, and checks
// that nothing outside a workspace changes and that included files stay uncommitted.
package layouts

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// A site is a world with a project in it.
type site struct {
	*rig.World
	project  string // as the user names it
	checkout string // the user's own files; empty if there are none
	gitDir   string // the folder that all worktrees share

	inherited []string // variables that only multichat gets
}

// newSite has a repository called origin, to make the project from.
func newSite(t *testing.T) *site {
	t.Parallel()
	w := rig.New(t)
	w.Set("autoCleanSafeWorktrees", false)
	origin := w.Repo("origin")
	w.Write("origin/docs/guide.txt", "guide\n")
	w.Git(origin, "add", "docs")
	w.Commit(origin, "lib/code.txt", "code\n")
	return &site{World: w}
}

// plain is a site whose project is an ordinary clone.
func plain(t *testing.T) *site {
	s := newSite(t)
	s.clone()
	return s
}

func (s *site) clone(flags ...string) {
	s.project = s.Clone("file://"+s.Path("origin"), "shop", flags...)
	s.checkout, s.gitDir = s.project, s.Path("shop/.git")
}

// config sets KEY=VALUE pairs in the repository's own file.
func (s *site) config(settings ...string) { s.configIn(filepath.Join(s.gitDir, "config"), settings...) }

func (s *site) configIn(file string, settings ...string) {
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		s.Git(s.Root, "config", "--file", file, key, value)
	}
}

func (s *site) global() string { return filepath.Join(s.User, ".gitconfig") }

func (s *site) useNewGit() {
	s.World = s.With("PATH=" + filepath.Dir(rig.NeedNewGit(s.T)) + ":" + os.Getenv("PATH"))
}

func (s *site) start(args ...string) *rig.Session {
	s.T.Helper()
	return s.Session(append([]string{"--project", s.project}, args...)...)
}

// A snapshot describes each file outside MultiChat's own folders, and each ref, by name.
type snapshot map[string]string

var (
	// own is what a session may have in the user's Git folder. A reftable holds
	// all refs together, so those are compared by name.
	own = regexp.MustCompile(`^(worktrees/[a-z0-9-]+-[0-9a-f]{8,}|(logs/)?refs/(heads/chat|multichat)|multichat-trash|reftable)(/|$)`)
	// object may be added, but never changed or removed.
	object = regexp.MustCompile(`^objects/([0-9a-f]{2}/[0-9a-f]+|pack/pack-[0-9a-f]+\.(pack|idx|rev|promisor))$`)
)

func (s *site) snapshot() snapshot {
	s.T.Helper()
	found := snapshot{}
	rig.Must(s.T, filepath.WalkDir(s.Root, func(path string, entry fs.DirEntry, err error) error {
		inner, inGit := strings.CutPrefix(path, s.gitDir+"/")
		if path == s.Home || path == filepath.Join(s.User, ".local") || inGit && own.MatchString(inner) {
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		if err != nil || inGit && entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		target, _ := os.Readlink(path)
		found[path] = info.Mode().String() + target
		if info.Mode().IsRegular() {
			found[path] += fmt.Sprintf(" %.8x", sha256.Sum256([]byte(s.Read(path))))
			// Git touches an object or a shared index to show that it is in use.
			if !strings.Contains(path, "/objects/") && !strings.HasPrefix(entry.Name(), "sharedindex.") {
				found[path] += " " + info.ModTime().String()
			}
		}
		return nil
	}))
	for line := range strings.Lines(s.Git(s.Root, "--git-dir", s.gitDir, "for-each-ref", "--format=%(refname) %(objectname)")) {
		if ref, sha, _ := strings.Cut(strings.TrimSpace(line), " "); !own.MatchString(ref) {
			found[ref] = sha
		}
	}
	return found
}

// changes names what differs from the snapshot, but for new objects.
func (s *site) changes(before snapshot) (names []string) {
	s.T.Helper()
	after := s.snapshot()
	all := maps.Clone(before)
	maps.Copy(all, after)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		isNewObject := before[name] == "" && object.MatchString(strings.TrimPrefix(name, s.gitDir+"/"))
		if before[name] != after[name] && !isNewObject {
			names = append(names, name)
		}
	}
	return names
}

func (s *site) unchanged(step string, before snapshot) {
	s.T.Helper()
	if names := s.changes(before); len(names) > 0 {
		s.T.Fatalf("%s changed:\n%s", step, strings.Join(names, "\n"))
	}
}
