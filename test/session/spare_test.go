//go:build unix

package session

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"multichat/test/rig"
)

// withSpare returns a repository that has a spare ready, and that spare's folder.
func withSpare(t *testing.T) (w *rig.World, repo, spare string) { return withSpareOf(rig.New(t)) }

func withSpareOf(w *rig.World) (_ *rig.World, repo, spare string) {
	w.Set("spareWorktrees", "on")
	repo = w.Repo("shop")
	w.Script(filepath.Join(repo, "bin", "run"), "true")
	w.Write(filepath.Join(repo, strings.Repeat("long", 40), "large"), strings.Repeat("x", 300<<10))
	rig.Must(w.T, os.Symlink("README.md", filepath.Join(repo, "link")))
	w.Write(filepath.Join(repo, "old.txt"), "old\n")
	w.Git(repo, "add", "-A")
	w.Commit(repo, "src/a.txt", "one\ntwo\n")
	w.Feed("", "session", "--project", repo).OK()
	return w, repo, awaitSpare(w)
}

func awaitSpare(w *rig.World) string {
	rig.Eventually(w.T, "a spare", func() bool { return strings.Contains(w.Run("cleanup").OK().Stdout, "A checkout is ready") })
	found, _ := filepath.Glob(filepath.Join(w.Home, "workspaces", ".spares", "*", "files"))
	return found[0]
}

func describeTree(t *testing.T, root string) string {
	var text strings.Builder
	rig.Must(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error {
		info, err := entry.Info()
		if content, _ := os.ReadFile(path); err == nil && entry.Name() != ".git" {
			fmt.Fprintf(&text, "%s %s %q\n", strings.TrimPrefix(path, root), info.Mode(), content)
		}
		return err
	}))
	return text.String()
}

func TestASpareEqualsAFreshCheckoutOrIsDropped(t *testing.T) {
	for name, c := range map[string]struct {
		meanwhile func(w *rig.World, repo string)
		taken     bool
	}{
		"nothing has changed": {func(*rig.World, string) {}, true},
		"the base has moved": {func(w *rig.World, repo string) {
			w.Git(repo, "rm", "-q", "-r", "old.txt", "bin")
			w.Commit(repo, "new/b.txt", "b\n")
		}, true},
		"a branch got an upstream": {func(w *rig.World, repo string) { w.Git(repo, "config", "branch.main.remote", "origin") }, true},
		".gitattributes":           {func(w *rig.World, repo string) { w.Commit(repo, "src/.gitattributes", "*.txt eol=crlf\n") }, false},
		"info/attributes":          {func(w *rig.World, repo string) { w.Write(filepath.Join(repo, ".git/info/attributes"), "* eol=crlf\n") }, false},
		"the user's attributes":    {func(w *rig.World, _ string) { w.Write(filepath.Join(w.User, ".config/git/attributes"), "* eol=crlf\n") }, false},
		"the configuration":        {func(w *rig.World, repo string) { w.Git(repo, "config", "--global", "core.autocrlf", "true") }, false},
		"a sparse checkout":        {func(w *rig.World, repo string) { w.Git(repo, "sparse-checkout", "set", "src") }, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, repo, spare := withSpare(t)
			rig.Equal(t, "worktrees that Git lists", strings.Count(w.Git(repo, "worktree", "list"), "\n"), 1)
			before, err := os.Open(filepath.Join(spare, "src", "a.txt"))
			rig.Must(t, err)
			defer before.Close()
			c.meanwhile(w, repo)
			hookLog := w.Path("hook.log")
			w.Script(filepath.Join(repo, ".git/hooks/post-checkout"), `echo "$PWD $*" >> `+rig.Quote(hookLog))

			s := w.Session("--project", repo)
			head := w.Git(repo, "rev-parse", "HEAD")
			rig.Equal(t, "the hook's runs", w.Read(hookLog), fmt.Sprintf("%s %040d %s 1\n", s.Workspace, 0, head))
			was, _ := before.Stat()
			is, _ := os.Stat(filepath.Join(s.Workspace, "src", "a.txt"))
			rig.Equal(t, "taken", os.SameFile(was, is), c.taken)
			w.Git(repo, "worktree", "add", "-q", "--detach", w.Path("fresh"))
			rig.Equal(t, "files", describeTree(t, s.Workspace), describeTree(t, w.Path("fresh")))
			rig.Equal(t, "status", w.Git(s.Workspace, "status", "--porcelain", "--branch", "--ignored"), "## "+s.Branch)
			rig.Equal(t, "HEAD", w.Git(s.Workspace, "rev-parse", "HEAD"), head)
		})
	}
}

// Git must trust each copy as it is: diff-files names a file whose inode or times the index has wrong.
func TestARacesCopiesOfASpareEqualAFreshCheckout(t *testing.T) {
	for _, c := range []struct{ name, index, format string }{{"version 2", "2", "sha1"}, {"version 4", "4", "sha1"}, {"SHA-256", "3", "sha256"}} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			w, repo, _ := withSpareOf(rig.New(t).With("GIT_INDEX_VERSION="+c.index, "GIT_DEFAULT_HASH="+c.format))
			w.Set("agents", []map[string]any{{"name": "a", "command": "sleep 600"}})
			w.Git(repo, "worktree", "add", "-q", "--detach", w.Path("fresh"))
			w.Run("race", "start", "Copy", "--project", repo, "--with", "a,a,a").OK()
			checkedOut, _ := os.Stat(w.Path("fresh", "old.txt"))
			for _, row := range w.AwaitSessions(3) {
				rig.Equal(t, "what Git would read again", w.Git(row.Workspace, "diff-files", "--name-only"), "")
				rig.Equal(t, "files", describeTree(t, row.Workspace), describeTree(t, w.Path("fresh")))
				own, _ := os.Stat(filepath.Join(row.Workspace, "old.txt"))
				rig.Equal(t, "it is the spare's, and no later checkout", own.ModTime().Before(checkedOut.ModTime()), true)
				w.Write(filepath.Join(row.Workspace, "old.txt"), "new\n")
				rig.Equal(t, "an edit", w.Git(row.Workspace, "status", "--porcelain"), "M old.txt")
				w.Git(row.Workspace, "fsck", "--no-progress")
			}
			copies, _ := filepath.Glob(filepath.Join(w.Home, "workspaces", ".spares", "*-*"))
			rig.Equal(t, "copies that are left", len(copies), 0)
			w.Run("race", "stop", "copy").OK()
			awaitSpare(w)
		})
	}
}

func TestARaceCopiesNoSpareThatWasWrittenIn(t *testing.T) {
	t.Parallel()
	w, repo, spare := withSpare(t)
	w.Set("agents", []map[string]any{{"name": "a", "command": "sleep 600"}})
	w.Write(filepath.Join(spare, "old.txt"), "own\n")
	w.Run("race", "start", "Copy", "--project", repo, "--with", "a,a").OK()
	for _, row := range w.AwaitSessions(2) {
		rig.Equal(t, "its file", w.Read(filepath.Join(row.Workspace, "old.txt")), "old\n")
	}
	w.Run("race", "stop", "copy").OK()
}

func TestASpareThatWasWrittenInIsKeptAndNotHandedOut(t *testing.T) {
	for _, file := range []string{"src/a.txt", "notes.txt"} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			w, repo, spare := withSpare(t)
			w.Write(filepath.Join(spare, file), "mine")
			s := w.Session("--project", repo)
			rig.Equal(t, "status", w.Git(s.Workspace, "status", "--porcelain"), "")
			kept, _ := filepath.Glob(filepath.Join(w.Home, "workspaces", "edited-spare-*"))
			rig.Equal(t, "what was written", w.Read(filepath.Join(kept[0], file)), "mine")
			rig.Contains(t, w.Run("cleanup").OK().Stdout, kept[0])
		})
	}
}

func TestASpareIsReplacedWhenTakenAndExpires(t *testing.T) {
	t.Parallel()
	w, repo, _ := withSpare(t)
	w.Feed("echo used > src/a.txt\n", "session", "--project", repo).OK()
	spare := awaitSpare(w)
	rig.Equal(t, "the next spare", w.Read(filepath.Join(spare, "src", "a.txt")), "one\ntwo\n")

	records, _ := filepath.Glob(filepath.Join(w.Home, "state", "spares", "*.json"))
	before, after, _ := strings.Cut(w.Read(records[0]), `"asked": "`)
	w.Write(records[0], before+`"asked": "2001`+after[4:])
	rig.Eventually(t, "the spare to expire", func() bool {
		w.Run("capacity", "8").OK()
		return !w.Exists(spare)
	})
	rig.Omits(t, w.Run("cleanup").OK().Stdout, "Spare")
}

func TestASlowCheckoutGetsASpareByDefault(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Set("spareWorktrees", "auto")
	repo := w.Repo("shop")
	w.Commit(repo, ".gitattributes", "*.md filter=slow\n")
	w.Git(repo, "config", "filter.slow.smudge", "sleep 0.5; cat")
	w.Feed("", "session", "--project", repo).OK()
	awaitSpare(w)
}
