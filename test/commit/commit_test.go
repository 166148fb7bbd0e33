package commit_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"multichat/test/rig"
)

func TestCommitTakesAllOfTheWork(t *testing.T) {
	w := mainShop(t).finished("--task", "Fix the login")
	w.write("app.txt", "changed\n")
	w.write("new dir/-é.txt", "new\n")
	w.write("cache.db", "ignored\n")
	rig.Must(t, os.Remove(w.at("README.md")))
	c := w.commit()
	rig.Equal(t, "the files", c.files(), "deleted README.md, modified app.txt, added new dir/-é.txt")
	rig.Equal(t, "the outcome", c.Changed && c.Session == w.ID && c.Branch == w.Branch, true)
	rig.Equal(t, "the message", w.message(), "Fix the login")
	rig.Equal(t, "the author", w.git("log", "-1", "--format=%an %ae"), w.Git(w.repo, "log", "-1", "--format=%an %ae"))
	rig.Equal(t, "what is left", w.status()+c.left(), "")

	rig.Equal(t, "a second commit", w.commit().Changed, false)
	rig.Contains(t, w.Run("commit", w.ID).OK().Stdout, "Nothing to commit")
	w.Run("merge", w.ID).OK()
}

func TestTheMessageStaysAsItWasGiven(t *testing.T) {
	w := newShop(t).finished()
	w.git("config", "commit.cleanup", "strip")
	for _, message := range []string{"--amend", "#12 is fixed\n\n# and more", "$(touch x) `é` \"q\""} {
		w.write("app.txt", message)
		w.commit("-m", message)
		rig.Equal(t, "the message", w.message(), message)
	}
	w.write("app.txt", "piped\n")
	w.Feed("From a pipe\r\n\r\nWith a body\r\n", "commit", w.ID, "-m", "-").OK()
	rig.Equal(t, "the piped message", w.message(), "From a pipe\n\nWith a body")
	w.write("app.txt", "no task\n")
	w.commit()
	rig.Equal(t, "the message with no task", w.message(), "Change app.txt")
}

func TestWhatIsStagedAndUndoneLeavesNoDirt(t *testing.T) {
	w := newShop(t).finished()
	w.write("app.txt", "staged\n")
	w.git("add", "app.txt")
	w.write("app.txt", lines)
	rig.Equal(t, "changed", w.commit().Changed, false)
	rig.Equal(t, "what is left", w.status(), "")
}

func TestAFailingHookShowsItsOutputAndChangesNothing(t *testing.T) {
	s := newShop(t)
	w := s.finished()
	w.write("staged.txt", "staged\n")
	w.git("add", "staged.txt")
	w.write("staged.txt", "and edited\n")
	w.write("new.txt", "new\n")
	s.hook("pre-commit", `echo "lint of $(git diff --cached --name-only | xargs)"; printf '\033]0;title\007in %s\n' "$MULTICHAT_SESSION_ID" >&2; exit 1`)
	w.refuses(1, "commit", "COMMIT_FAILED", "lint of new.txt staged.txt", "\nin "+w.ID)
	s.hook("pre-commit", "true")
	s.hook("commit-msg", `grep -q '^fix:' "$1" || { echo "no type"; exit 1; }`)
	w.refuses(1, "commit", "no type")
	rig.Equal(t, "the files", w.commit("-m", "fix: it").files(), "added new.txt, added staged.txt")
}

func TestHooksThatRewriteFiles(t *testing.T) {
	s := newShop(t)
	w := s.finished()
	w.write("app.txt", "ugly\n")
	s.hook("pre-commit", `grep -q pretty app.txt || { echo pretty > app.txt; exit 1; }`)
	w.Run("commit", w.ID).Exits(1, "changed meanwhile", "app.txt")
	w.commit()
	rig.Equal(t, "the second try", w.git("show", "HEAD:app.txt"), "pretty")

	w.write("app.txt", "ugly\n")
	s.hook("pre-commit", `echo prettier > app.txt; echo made > made.txt; git add app.txt made.txt; echo late > late.txt`)
	c := w.commit()
	rig.Equal(t, "the files", c.files(), "modified app.txt, added made.txt")
	rig.Equal(t, "what is left", w.status(), "?? late.txt")
	rig.Contains(t, c.left(), "late.txt: ", "hook")
}

func TestCopiedFilesStayOutAndHooksOutsideRun(t *testing.T) {
	s := newShop(t)
	s.Commit(s.repo, ".worktreeinclude", ".env\n")
	s.Write(filepath.Join(s.repo, ".env"), "SECRET=1\n")
	s.Script(s.Path("team-hooks", "commit-msg"), `echo "Checked-In: $PORT" >> "$1"`)
	s.Git(s.repo, "config", "core.hooksPath", "../team-hooks")
	live := s.Session("--project", s.repo)
	w := work{s, live.Header}
	rig.Equal(t, "the copy", w.read(".env"), "SECRET=1\n")
	w.write(".gitignore", "!.env\n")
	rig.Equal(t, "the files", w.commit().files(), "modified .gitignore")
	rig.Contains(t, w.message(), "Checked-In: ")

	w.git("add", "-f", ".env")
	w.write("app.txt", "changed\n")
	rig.Contains(t, live.Do("multichat commit"), "Committed 1 file", ".env: it was copied")
	rig.Omits(t, w.git("log", "--name-only")+w.git("ls-files"), ".env")
	rig.Equal(t, "the copy", w.read(".env"), "SECRET=1\n")
}

func TestWhatGitWouldLeaveOutIsNamed(t *testing.T) {
	s := newShop(t)
	s.addSubmodule()
	w := s.finished()
	w.git("update-index", "--skip-worktree", "README.md")
	w.write("README.md", "my own\n")
	w.git("clone", "-q", s.repo, "clone")
	w.git("init", "-q", "empty")
	w.write("lib/dirty.txt", "dirty\n")
	w.write("app.txt", "changed\n")
	for _, want := range []string{"modified app.txt", ""} {
		c := w.commit()
		rig.Equal(t, "the files", c.files(), want)
		rig.Contains(t, c.left(), "README.md: it is marked skip-worktree", "clone: it is a repository", "empty: it is a repository", "lib: the submodule has uncommitted")
	}
	rig.Equal(t, "the hidden edit", w.git("ls-files", "-v", "README.md")+" "+w.read("README.md"), "S README.md my own\n")
	w.Commit(w.at("lib"), "dirty.txt", "committed\n")
	rig.Equal(t, "a submodule that moved on", w.commit().files(), "modified lib")
}

func TestCommitSigns(t *testing.T) {
	s := newShop(t)
	key := s.Path("key")
	s.Exec(rig.Need(t, "ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", key).OK()
	w := s.finished()
	w.git("config", "gpg.format", "ssh")
	w.git("config", "commit.gpgSign", "true")
	w.git("config", "user.signingKey", key+".missing")
	w.write("app.txt", "changed\n")
	w.refuses(1, "commit", "COMMIT_FAILED")
	w.git("config", "user.signingKey", key)
	w.commit()
	s.Commit(s.repo, "other.txt", "other\n")
	w.Run("sync", w.ID).OK()
	rig.Equal(t, "signatures", strings.Count(w.git("cat-file", "commit", "HEAD")+w.git("cat-file", "commit", "HEAD^"), "BEGIN SSH SIGNATURE"), 2)
}

func TestRefusals(t *testing.T) {
	s := newShop(t)
	w := s.finished()
	s.Commit(w.Workspace, "app.txt", "the session's\n")
	s.Commit(s.repo, "app.txt", "main's\n")
	w.write("new.txt", "new\n")
	both := func(code int, words ...string) {
		t.Helper()
		w.refuses(code, "commit", words...)
		w.refuses(code, "sync --ask", words...)
	}

	w.Write(w.admin("index.lock"), "")
	both(3, "CHECKOUT_BUSY", "index.lock")
	rig.Must(t, os.Remove(w.admin("index.lock")))

	w.git("config", "user.name", "")
	nameless := work{shop{s.With("GIT_AUTHOR_NAME=", "GIT_COMMITTER_NAME="), s.repo}, w.Header}
	nameless.refuses(1, "commit", "NO_IDENTITY", "user.name")
	nameless.refuses(1, "sync --ask", "NO_IDENTITY")
	w.git("config", "--unset", "user.name")

	w.stop("rebase", "main")
	both(1, "A git rebase is under way", "Finish or abort")
	w.git("rebase", "--abort")

	w.git("switch", "-q", "--detach")
	both(1, "detached HEAD")

	inPlace := s.finished("--no-worktree")
	inPlace.write("mine.txt", "the user's\n")
	inPlace.refuses(2, "commit", "NO_WORKTREE")
	inPlace.refuses(2, "sync", "NO_WORKTREE")
}

func TestCommitConcludesAMergeOnceItIsResolved(t *testing.T) {
	s := newShop(t)
	const fixture = "<<<<<<< on purpose\n" + lines
	s.Commit(s.repo, "fixture.txt", fixture)
	s.Commit(s.repo, "logo.png", "\x00old")
	w := s.finished()
	for file, texts := range map[string][2]string{
		"app.txt": {"ours\n", "theirs\n"}, "logo.png": {"\x00ours", "\x00theirs"},
		"fixture.txt": {strings.Replace(fixture, "2", "two", 1), strings.Replace(fixture, "8", "eight", 1)},
	} {
		s.Commit(w.Workspace, file, texts[0])
		s.Commit(s.repo, file, texts[1])
	}
	w.stop("merge", "main")
	w.refuses(1, "commit", "CONFLICTS_UNRESOLVED", "in:\n  app.txt\n  logo.png\n")
	w.git("add", "app.txt", "logo.png")
	w.refuses(1, "commit", "in:\n  app.txt\n")
	w.write("app.txt", "ours\n")
	rig.Equal(t, "a merge", w.commit().Merge, true)
	rig.Equal(t, "its second parent", w.git("rev-parse", "HEAD^2"), w.git("rev-parse", "main"))
	rig.Equal(t, "its message", w.message(), "Merge branch 'main' into "+w.Branch)
	rig.Equal(t, "what is left", w.status(), "")
	w.Run("merge", w.ID).OK()
}
