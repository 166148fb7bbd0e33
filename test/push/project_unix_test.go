//go:build unix

package push_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"multichat/test/rig"
)

func (s shop) prePush(body string) { s.Script(filepath.Join(s.repo, ".git/hooks/pre-push"), body) }

func TestHooksRunAndMaySayNo(t *testing.T) {
	s := newShop(t)
	chat := s.Session("--project", s.repo)
	w := work{s, chat.Header, s.Commit(chat.Workspace, "a", "a")}
	w.prePush(`echo "tests failed in $MULTICHAT_SESSION_ID on $PORT in $PWD"; printf '\033]0;title\007' >&2; cat >&2; exit 1`)
	w.refused("PUSH_FAILED", "tests failed in "+w.ID+" on "+strconv.Itoa(w.Port)+" in "+w.Workspace, "refs/heads/"+w.Branch)
	rig.Omits(t, w.push().Stderr, "\033")

	w.prePush(`multichat rename "$MULTICHAT_SESSION_ID" checked`) // the session is not kept busy meanwhile
	receive := w.Script(filepath.Join(w.origin, "hooks/pre-receive"), "echo names must begin with fix/; exit 1")
	w.refused("PUSH_REJECTED", "pre-receive hook declined", "names must begin with fix/")
	rig.Must(t, os.Remove(receive))
	rig.Contains(t, chat.Do("git branch -m fix/a && multichat push"), "Pushed fix/a to origin")
}

func TestAStoppedPushTakesItsHookWithIt(t *testing.T) {
	w := newShop(t).finished()
	before, file := w.refs(w.origin), rig.Quote(w.Path("hook"))
	w.prePush("echo $$ >" + file + ".new; mv " + file + ".new " + file + "; exec sleep 600")
	push := w.Spawn("push", w.ID)
	w.Await("hook")
	push.AskToStop()
	push.Wait().Exits(1, "INTERRUPTED")
	pid, err := strconv.Atoi(strings.TrimSpace(w.Read("hook")))
	rig.Must(t, err)
	rig.Eventually(t, "the hook to end", func() bool { return syscall.Kill(pid, 0) != nil })
	rig.Equal(t, "origin's refs", w.refs(w.origin), before)
}

func TestLargeFilesGoAlong(t *testing.T) {
	rig.Need(t, "git-lfs")
	s := newShop(t)
	s.Git(s.repo, "lfs", "install")
	s.Git(s.repo, "remote", "set-url", "origin", "file://"+s.origin)
	s.Commit(s.repo, ".gitattributes", "*.bin filter=lfs\n")
	w := s.finished()
	w.Commit(w.Workspace, "model.bin", "weights\n")
	w.push().OK()
	rig.Contains(t, w.Git(w.origin, "cat-file", "blob", w.Branch+":model.bin"), "oid sha256:")
	rig.Equal(t, "a colleague's file", w.Read(filepath.Join(w.Clone("file://"+w.origin, "theirs", "-b", w.Branch), "model.bin")), "weights\n")
}

func TestWhatShouldBeEncryptedIsNotPushed(t *testing.T) {
	rig.Need(t, "git-crypt")
	s := newShop(t)
	s.In(s.repo).Exec("git-crypt", "init").OK()
	s.Commit(s.repo, ".gitattributes", "*.secret filter=git-crypt diff=git-crypt\n")
	w := s.finished()
	stageClear := func(text string) {
		w.Write(w.at("key.secret"), text)
		w.git("update-index", "--add", "--cacheinfo", "100644,"+w.git("hash-object", "-w", "--no-filters", "key.secret")+",key.secret")
	}
	commitAsItIs := func() { w.git("-c", "filter.git-crypt.clean=cat", "commit", "-qm", "Add the key") }
	stageClear("hunter2")
	commitAsItIs()
	w.Commit(w.Workspace, "key.secret", "hunter3")
	w.refused("CRYPT_CLEAR", "key.secret", "git reset --soft")
	w.git("reset", "-q", "--soft", "main")
	w.git("add", "--renormalize", ".")
	w.git("commit", "-qm", "Add the key")
	w.push().OK()
	rig.Contains(t, w.Git(w.origin, "cat-file", "blob", w.Branch+":key.secret"), "GITCRYPT")

	w.Commit(w.repo, "other.txt", "other")
	w.git("merge", "-q", "--no-commit", "main")
	stageClear("hunter4")
	commitAsItIs()
	w.refused("CRYPT_CLEAR", "key.secret")
}

func TestASubmodulesUnpushedCommitIsNamedAndNotPushed(t *testing.T) {
	s := newShop(t)
	library := s.Clone(s.Repo("library"), "library.git", "--bare")
	s.Git(s.repo, "submodule", "-q", "add", library, "lib")
	s.Git(s.repo, "commit", "-qm", "Add the library")
	w := s.finished()
	before, pinned := w.refs(library), w.Commit(w.at("lib"), "fix.txt", "fix")
	w.git("commit", "-qam", "Move the library")
	w.config("push.recurseSubmodules", "on-demand")
	w.refused("PUSH_FAILED", "pins the submodule lib at "+pinned[:10])
	w.config("push.recurseSubmodules", "no")
	notes := w.pushed().Notes
	rig.Equal(t, "the library's refs", w.refs(library), before)

	_, command, _ := strings.Cut(notes[len(notes)-1], "until you push that: ")
	w.Exec("sh", "-c", command).OK()
	rig.Contains(t, w.refs(library), pinned)
	rig.Omits(t, w.push().OK().Stdout, "submodule")
}
