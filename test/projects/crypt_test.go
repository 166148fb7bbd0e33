//go:build unix

package projects

import (
	"os"
	"path/filepath"
	"testing"

	"multichat/test/rig"
)

const cryptKey = ".git/git-crypt/keys/default"

func (s store) encrypt(dir, folder string) {
	rig.Need(s.T, "git-crypt")
	s.In(dir).Exec("git-crypt", "init").OK()
	s.Write(filepath.Join(dir, folder, ".gitattributes"), "*.secret filter=git-crypt diff=git-crypt\n")
	s.Write(filepath.Join(dir, folder, "rate.secret"), "rate=2\n")
	s.commitAll(dir)
}

// hasNoSecondKey looks through the whole world for the bytes of the key.
func (s store) hasNoSecondKey(key string) {
	s.T.Helper()
	rig.Equal(s.T, "the copies of the key", s.Exec("find", s.Root, "-type", "f", "-size", "-2", "-exec", "cmp", "-s", key, "{}", ";", "-print").OK().Stdout, key+"\n")
}

func TestAProjectWithSubmodulesAndGitCryptTestsTheSessionsCode(t *testing.T) {
	s := withSubmodules(t)
	s.encrypt(s.repo, ".")
	s.encrypt(s.at(lib), ".")
	s.Write(s.at(deep+"/price.sh"), "price=10\n")
	s.Write(s.at("Makefile"), "test:\n\t@. './"+deep+"/price.sh' && . ./rate.secret && echo $$((price*rate)) && cat '"+lib+"/rate.secret'\n")
	for _, dir := range []string{deep, lib, "."} {
		s.commitAll(s.at(dir))
	}
	s.offline()
	rig.Need(t, "make")
	before := s.usersFiles()

	chat := s.start()
	rig.Omits(t, chat.Banner, "git-crypt", "submodule")
	rig.Equal(t, "the first test", chat.Do("make test"), "20\nrate=2")
	chat.Do(`echo rate=3 > rate.secret && echo price=11 > "` + deep + `/price.sh"`)
	rig.Equal(t, "the test after a change", chat.Do("make test"), "33\nrate=2")
	rig.Equal(t, "the user's test", s.In(s.repo).Exec("make", "test").OK().Stdout, "20\nrate=2\n")
	chat.Do(`git -C "` + deep + `" checkout -q . && git commit -qam Rate`)
	chat.Exit().OK()
	rig.Contains(t, s.Git(s.repo, "cat-file", "blob", chat.Branch+":rate.secret"), "GITCRYPT")
	rig.Contains(t, s.Run("diff", "--stat", chat.ID).OK().Stdout, "rate.secret")

	s.Run("discard", "--yes", chat.ID).OK()
	rig.Contains(t, s.Run("diff", "--stat", chat.ID).OK().Stdout, "1 file changed")
	s.hasNoSecondKey(s.at(cryptKey))
	s.hasNoSecondKey(s.at(".git/modules/the lib/git-crypt/keys/default"))
	again := s.start("--resume", chat.ID)
	rig.Equal(t, "the resumed test", again.Do("touch *.secret */*/*.secret && git status --porcelain && make test"), "30\nrate=2")
	again.Exit().OK()
	rig.Equal(t, "the user's files", s.usersFiles(), before)

	s.Run("merge", chat.ID).OK()
	rig.Equal(t, "the merged file", s.Read(s.at("rate.secret")), "rate=3\n")
	rig.Equal(t, "what stays", s.onlyCopies(chat.ID), "")
	s.hasNoSecondKey(s.at(cryptKey))
}

func TestASpareIsDecryptedToo(t *testing.T) {
	s := newStore(t)
	s.encrypt(s.repo, ".")
	s.Git(s.repo, "submodule", "-q", "add", s.Repo("lib"), "lib")
	s.commitAll(s.repo)
	s.Set("spareWorktrees", "on")
	fresh := s.start()
	var spare os.FileInfo
	rig.Eventually(t, "a spare", func() bool {
		files, _ := filepath.Glob(filepath.Join(s.Home, "workspaces/.spares/*/files/rate.secret"))
		if len(files) == 1 {
			spare, _ = os.Stat(files[0])
		}
		return spare != nil && s.Exec("grep", "-rq", `"rules"`, filepath.Join(s.Home, "state/spares")).Code == 0
	})
	s.Run("chores").OK() // which waits for its maker
	taken := s.start()
	file, err := os.Stat(filepath.Join(taken.Workspace, "rate.secret"))
	rig.Must(t, err)
	rig.Equal(t, "the spare being taken", os.SameFile(file, spare), true)
	const look = "git status --porcelain; ls -AR; cat rate.secret lib/README.md"
	rig.Equal(t, "its files", taken.Do(look), fresh.Do(look))
}

func TestALockedRepositorySaysWhatItLacks(t *testing.T) {
	s := newStore(t)
	s.encrypt(s.repo, "config")
	key := s.Write("saved.key", s.Read(s.at(cryptKey)))
	earlier := s.finished()
	live := s.start()
	s.In(s.repo).Exec("git-crypt", "lock").OK()
	rig.Contains(t, live.Send("echo rate=3 >config/rate.secret; git commit -qam Raise").Output, "clean filter 'git-crypt' failed")
	rig.Equal(t, "its commit", s.head(live.Workspace), s.head(s.repo))
	chat := s.start()
	rig.Contains(t, chat.Banner, "git-crypt is locked", "git-crypt unlock in "+s.repo)
	resumed := s.start("--resume", earlier.ID)
	rig.Contains(t, resumed.Banner, "git-crypt is locked")
	resumed.Exit().OK()
	s.In(s.repo).Exec("git-crypt", "unlock", key).OK()
	rig.Equal(t, "the file", s.Read(filepath.Join(s.finished().Workspace, "config/rate.secret")), "rate=2\n")
	chat.Exit().OK()
	rig.Equal(t, "one that was made locked", s.start("--resume", chat.ID).Do("git status --porcelain; cat config/rate.secret"), "rate=2")
	rig.Equal(t, "the verdict on the earlier one", s.verdict(earlier.ID), "NO_OWN_COMMITS")
}

func TestNothingInASessionDeletesTheUsersKey(t *testing.T) {
	s := newStore(t)
	s.encrypt(s.repo, ".")
	s.Git(s.repo, "worktree", "remove", s.finished().Workspace)
	chat := s.start()
	for _, lock := range []string{"git-crypt lock", "git crypt lock --all"} {
		rig.Contains(t, chat.Send(lock).Output, "CRYPT_SHARED")
	}
	key := s.Read(s.at(cryptKey))
	rig.Contains(t, chat.Do("git-crypt unlock '"+s.at(cryptKey)+"'"), "unlocked already")
	rig.Contains(t, chat.Send("git-crypt keygen ../other.key && git-crypt unlock ../other.key").Output, "CRYPT_SHARED")
	rig.Equal(t, "the user's key", s.Read(s.at(cryptKey)), key)
	rig.Contains(t, chat.Do("git-crypt status -e"), "rate.secret")
	chat.Send(rig.Need(t, "git-crypt") + " lock")
	s.hasNoSecondKey(s.at(cryptKey))
	rig.Contains(t, s.finished().Banner, "git-crypt is locked") // it took the filters out of the shared settings
	rig.Must(t, os.Remove(s.at("rate.secret")))
	s.Git(s.repo, "checkout", "--", "rate.secret")
	s.In(s.repo).Exec("git-crypt", "unlock", cryptKey).OK()
	rig.Equal(t, "the file", s.Read(filepath.Join(s.finished().Workspace, "rate.secret")), "rate=2\n")
}

func TestAKeyThatASessionMadeStaysInTheTrash(t *testing.T) {
	s := newStore(t)
	w := s.finished()
	s.encrypt(w.Workspace, ".")
	s.Git(s.repo, "checkout", "-q", "--detach")
	s.Run("merge", w.ID).OK()
	rig.Equal(t, "what stays", s.onlyCopies(w.ID), "[.git/git-crypt/keys/default]")
}

func TestASecretInTheClearIsNotMerged(t *testing.T) {
	s := newStore(t)
	s.encrypt(s.repo, ".")
	key := s.Write("saved.key", s.Read(s.at(cryptKey)))
	s.In(s.repo).Exec("git-crypt", "lock").OK()
	w := s.finished()
	s.Commit(w.Workspace, "new.secret", "hunter2\n")
	s.Run("merge", w.ID, "--squash").Exits(1, "CRYPT_CLEAR", "new.secret")
	s.In(s.repo).Exec("git-crypt", "unlock", key).OK()
	chat := s.start("--resume", w.ID)
	chat.Do("git add --renormalize new.secret && git commit -qm Encrypt")
	chat.Exit().OK()
	s.Run("merge", w.ID).Exits(1, "CRYPT_CLEAR")
	s.Run("merge", w.ID, "--squash").OK()
	rig.Equal(t, "the file", s.Read(s.at("new.secret")), "hunter2\n")
	rig.Omits(t, s.Git(s.repo, "log", "-p", "--text", "--no-textconv", "main"), "hunter2")
}
