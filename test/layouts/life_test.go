//go:build unix

package layouts

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gofrs/flock"

	"multichat/test/rig"
)

// chatsGit is how the chat runs Git here: what its own commands do on the side is not in question.
const chatsGit = `git() { command git -c gc.auto=0 -c maintenance.auto=false -c core.fsmonitor=false -c rerere.enabled=false "$@"; }`

// A life is a session beside a user who has work of their own.
type life struct {
	*site
	w        *rig.World // in which multichat runs
	before   snapshot
	chat     *rig.Session
	isSparse bool
}

// begin lays the repository out, and has one session work in it.
func begin(t *testing.T, layout trait, habits []trait) life {
	s := newSite(t)
	layout.apply(s)
	if s.checkout != "" {
		s.Write(filepath.Join(s.checkout, "staged.txt"), "the user's\n")
		s.Git(s.checkout, "add", "--sparse", "staged.txt")
		s.Write(filepath.Join(s.checkout, ".env"), "the user's\n")
		s.Write(filepath.Join(s.checkout, ".worktreeinclude"), ".env\n")
		s.Write(filepath.Join(s.gitDir, "info", "exclude"), ".env\n")
	}
	for _, checkout := range []string{s.checkout, s.Path("shop")} {
		if file := filepath.Join(checkout, "README.md"); checkout != "" && s.Exists(file) {
			s.Write(file, "the user's edit\n")
		}
	}
	s.Git(s.Root, "--git-dir", s.gitDir, "pack-refs", "--all")
	s.Script(filepath.Join(s.gitDir, "hooks", "post-checkout"), `test -z "$REFUSE"`)
	for _, habit := range habits {
		habit.apply(s)
	}
	before := s.snapshot()
	w := s.With(s.inherited...)

	chat := w.Session("--project", s.project)
	s.worksAlone(chat)
	chat.Do("echo one > lib/one.txt && git add -A && git commit -qm One && echo two > lib/two.txt && git add -A && echo three > lib/three.txt")
	rig.Eventually(t, "status to show the work", func() bool { return strings.Contains(w.Run("status").OK().Stdout, "2 new, ahead 1") })
	s.showsTheWork(w, chat.ID)
	chat.Exit().OK()
	s.unchanged("a session", before)
	return life{s, w, before, chat, layout.name == "sparse"}
}

// goOn takes the session, and the repository, through all else that can happen.
func (l life) goOn() {
	t, s, w, before, chat := l.T, l.site, l.w, l.before, l.chat
	w.With("REFUSE=1").Run("session", "--project", s.project).Exits(1, "WORKTREE_FAILED")
	s.unchanged("a failed start", before)

	if !l.isSparse { // which gets no spare
		w.Set("spareWorktrees", "on")
		w.Feed("", "session", "--project", s.project).OK()
		spare, err := os.Stat(s.awaitSpare())
		rig.Must(t, err)
		second := w.Session("--project", s.project)
		w.Set("spareWorktrees", "off")
		taken, err := os.Stat(second.Workspace)
		rig.Must(t, err)
		rig.Equal(t, "the spare being taken", os.SameFile(spare, taken), true)
		s.worksAlone(second)
		second.Exit().OK()
		rig.Contains(t, w.Run("cleanup", "--apply", "--json", second.ID).OK().Stdout, "NO_OWN_COMMITS")
		rig.Equal(t, "the cleaned worktree being there", s.Exists(second.Workspace), false)
		s.unchanged("a spare and its cleanup", before)
	}

	w.Run("discard", "--yes", chat.ID).OK()
	s.showsTheWork(w, chat.ID)
	s.unchanged("a discard", before)

	s.Write(filepath.Join(chat.Workspace, "in-the-way"), "") // so that it comes back under another name
	w.Run("restore", chat.ID).OK()
	chat = w.Session("--resume", chat.ID)
	chat.Do(chatsGit + "; cd $MULTICHAT_WORKSPACE && git add -A && git commit -qm More")
	s.worksAlone(chat)
	chat.Exit().OK()
	s.unchanged("a restore and a resume", before)

	w.Run("discard", "--yes", chat.ID).OK()
	w.Run("trash", "empty", "--yes").OK()
	s.unchanged("emptying the trash", before)
	rig.Omits(t, s.Git(s.Root, "--git-dir", s.gitDir, "for-each-ref"), "refs/multichat/rescue", chat.Branch)

	if s.checkout != "" {
		s.merges(w, before)
	}
}

// worksAlone has the chat run the commands that would wreck another checkout.
func (s *site) worksAlone(chat *rig.Session) {
	s.T.Helper()
	got := chat.Do(chatsGit + "; cd $MULTICHAT_WORKSPACE && git rev-parse --show-toplevel && git status --porcelain && cat lib/code.txt" +
		" && echo oops > README.md && git reset -q --hard --no-recurse-submodules && git clean -qfd && head -c2 README.md")
	rig.Equal(s.T, "what Git finds in the workspace", got, chat.Workspace+"\ncode\n#")
}

func (s *site) showsTheWork(w *rig.World, id string) {
	s.T.Helper()
	patch := w.Run("diff", id).OK().Stdout
	rig.Contains(s.T, patch, "+one", "+two", "+three")
	rig.Equal(s.T, "the files in the diff", strings.Count(patch, "diff --git"), 3)
}

// awaitSpare returns the folder of the spare, once that is ready and nobody has its lock.
func (s *site) awaitSpare() string {
	s.T.Helper()
	rig.Eventually(s.T, "a spare", func() bool {
		records, _ := filepath.Glob(filepath.Join(s.Home, "state", "spares", "*.json"))
		return slices.ContainsFunc(records, func(record string) bool {
			text, _ := os.ReadFile(record)
			return strings.Contains(string(text), `"rules"`)
		})
	})
	held, _ := filepath.Glob(filepath.Join(s.Home, "state", "locks", "spare-*"))
	lock := flock.New(held[0])
	rig.Must(s.T, errors.Join(lock.RLock(), lock.Unlock()))
	files, _ := filepath.Glob(filepath.Join(s.Home, "workspaces", ".spares", "*", "files"))
	return files[0]
}

// merges checks that a merge brings the session's file to the user's checkout, and no file to anywhere else.
func (s *site) merges(w *rig.World, before snapshot) {
	s.T.Helper()
	chat := w.Session("--project", s.project)
	chat.Do(chatsGit + "; cd $MULTICHAT_WORKSPACE && echo new > lib/new.txt && git add -A && git commit -qm New")
	chat.Exit().OK()
	w.Run("merge", chat.ID).OK()
	files := slices.DeleteFunc(s.changes(before), func(name string) bool {
		return strings.HasPrefix(name, s.gitDir+"/") || name == chat.CanonicalRef
	})
	rig.Equal(s.T, "what the merge changed", strings.Join(files, "\n"), filepath.Join(s.checkout, "lib", "new.txt"))
}
