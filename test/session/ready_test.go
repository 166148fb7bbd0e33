//go:build unix

package session

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"multichat/test/rig"
)

func TestIncludedFilesAreCopiedHoweverTheListWasSaved(t *testing.T) {
	w, repo := shop(t)
	w.Commit(repo, ".gitignore", ".env\n*.key\nbuild/\n")
	for _, name := range []string{".env", "clés/dev.key", "clés/prod.key", "build/out.bin", "untracked.txt"} {
		w.Write(name, name)
	}
	const list = ".env\n# keys\nclés/\n*.txt\n!clés/\nclés/dev.key\n"
	windows := strings.ReplaceAll(list, "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	rig.Must(t, err)
	for _, saved := range []string{list, strings.TrimSpace(list), "\ufeff" + windows, wide} {
		w.Write(".worktreeinclude", saved)
		s := w.Session()
		rig.Equal(t, "the copies", s.Do("git -c core.quotePath=false ls-files --others"), ".env\nclés/dev.key")
		rig.Contains(t, s.Banner, "2 ignored files")
	}
}

func TestAnIncludedFileIsNeverALink(t *testing.T) {
	w, repo := shop(t)
	w.Commit(repo, ".gitignore", ".env*\n")
	w.Commit(repo, ".worktreeinclude", ".env*\n")
	w.Write(".env", "user\n")
	rig.Must(t, os.Chmod(w.Path(".env"), 0o600))
	shared := w.Write(filepath.Join(w.Root, "shared.env"), "shared\n")
	rig.Must(t, os.Symlink(shared, w.Path(".env.local")))

	s := w.Session()
	rig.Equal(t, "the copies", s.Do("echo edit | tee -a .env .env.local >/dev/null; cat .env .env.local"), "user\nedit\nshared\nedit")
	rig.Equal(t, "the originals", w.Read(".env")+w.Read(shared), "user\nshared\n")
	rig.Contains(t, s.Do("ls -l .env"), "-rw-------")
}

func TestWithNoListAnIgnoredEnvFileIsPointedOut(t *testing.T) {
	w, repo := shop(t)
	w.Commit(repo, ".gitignore", ".env\nlocal.properties\n")
	rig.Omits(t, w.Session().Banner, ".worktreeinclude")
	w.Write(".env", "TOKEN=1\n")
	w.Write("local.properties", "")
	s := w.Session()
	rig.Contains(t, s.Banner, ".env and local.properties", ".worktreeinclude")
	rig.Equal(t, "a copy being made unasked", w.Exists(filepath.Join(s.Workspace, ".env")), false)
}

func TestSetupAndTeardownRunOnceInTheWorkspace(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*rig.World, *rig.Session){
		"exit":    func(_ *rig.World, s *rig.Session) { s.Exit() },
		"close":   func(w *rig.World, s *rig.Session) { w.Run("close", s.ID, "--yes").OK() },
		"kill -9": func(_ *rig.World, s *rig.Session) { s.Kill() },
	} {
		t.Run(name, func(t *testing.T) {
			w, repo := shop(t)
			calls := filepath.Join(w.Root, "calls")
			project(w, repo, `echo "up $PORT $(pwd -P)" >> `+calls, `echo "down $PORT $(pwd -P)" >> `+calls)
			s := w.Session()
			where := s.Do(`echo "$PORT $(pwd -P)"`)
			rig.Equal(t, "the calls", w.Read(calls), "up "+where+"\n")
			end(w, s)
			w.AwaitSessions(0)
			rig.Equal(t, "the calls", w.Read(calls), "up "+where+"\ndown "+where+"\n")
		})
	}
}

func TestAFailedSetupIsShownAndKeepsTheSession(t *testing.T) {
	w, repo := shop(t)
	project(w, repo, "echo no-$((1+1))-packages >&2; exit 9", "")
	s := w.Session()
	rig.Contains(t, s.Banner, "no-2-packages", "9")
	rig.Equal(t, "its answer", s.Do("echo here"), "here")
}

func TestSetupComesOnlyFromTheUsersSettingsForThatProject(t *testing.T) {
	w, repo := shop(t)
	ran := filepath.Join(w.Root, "ran")
	project(w, repo, "touch "+ran, "")
	w.Commit(repo, "config.json", w.Read(w.SettingsFile()))
	w.Session("--no-worktree")
	w.Session("--project", w.Repo(repo+"-two"))
	w.Set("projects", []string{})
	w.Session()
	rig.Equal(t, "a setup having run", w.Exists(ran), false)
}

func TestTwoSessionsThatChangeOneFileAreWarned(t *testing.T) {
	w, _ := shop(t)
	first, second, third := w.Session(), w.Session(), w.Session()
	first.Do("echo one >> README.md && git commit -qam one")
	second.Do("echo two >> README.md")
	third.Do("echo three > other.txt")
	warned := func(row rig.Row) bool { return len(row.Warnings) > 0 }
	rig.Contains(t, w.AwaitRow(first.ID, warned).Warnings[0], "CHAT-2", "README.md")
	rig.Contains(t, w.AwaitRow(second.ID, warned).Warnings[0], "CHAT-1", "README.md")
	rig.Equal(t, "the third being warned", warned(w.Status().Sessions[2]), false)

	second.Do("git checkout -q README.md")
	w.AwaitRow(first.ID, func(row rig.Row) bool { return !warned(row) })
}

func TestASubfoldersListIsReadFromThatFolder(t *testing.T) {
	w, repo := shop(t)
	w.Commit(repo, ".gitignore", "*.key\nvendor/\n")
	w.Commit(repo, "web/.worktreeinclude", "config/*.key\nlibrary/\n")
	for _, name := range []string{"config/a.key", "web/config/b.key", "web/c.key"} {
		w.Write(name, name)
	}
	w.Repo("web/vendor/library")
	s := w.Session("--project", "web")
	rig.Equal(t, "the copies", w.Git(s.Workspace, "ls-files", "--others"), "web/config/b.key")
	rig.Contains(t, s.Banner, "Left out web/vendor/library/", "a Git repository is not copied")
}
