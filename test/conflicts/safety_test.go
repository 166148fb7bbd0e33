package conflicts

import (
	"bytes"
	"compress/zlib"
	"crypto/rand"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"multichat/test/rig"
)

// list names the files under a folder.
func (s shop) list(folder string) (files []string) {
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error { // a session may remove one meanwhile
		if err == nil && !entry.IsDir() {
			files = append(files, filepath.ToSlash(path[len(folder)+1:]))
		}
		return nil
	})
	return files
}

func (s shop) contents(folder string) string {
	var all strings.Builder
	for _, name := range s.list(folder) {
		data, _ := os.ReadFile(filepath.Join(folder, name))
		if object, err := zlib.NewReader(bytes.NewReader(data)); err == nil {
			data, _ = io.ReadAll(object)
		}
		fmt.Fprintf(&all, "%s: %s\n", name, data)
	}
	return all.String()
}

func (s shop) store() string { return s.Path(s.Home, "state", "forecasts") }

func TestNothingIsWrittenToTheRepository(t *testing.T) {
	rig.Need(t, "git-lfs")
	s := newShop(t)
	s.Git(s.repo, "lfs", "install", "--local")
	s.Commit(s.repo, ".gitattributes", "*.bin filter=lfs diff=lfs merge=lfs -text\n")
	s.Commit(s.repo, "logo.bin", "old")
	one, two := s.start(), s.start()
	s.edit(s.repo, 20, "main")
	s.commit(s.repo)
	s.seen(one)
	s.seen(two)
	before := s.contents(s.repo)
	for i, session := range []*rig.Session{one, two} {
		s.edit(session.Workspace, 1, session.ID)
		s.Write(s.Path(session.Workspace, "logo.bin"), fmt.Sprint("ne", i))
	}
	s.await(one.ID, two.ID+": logo.bin page.txt", foreseen)
	rig.Equal(t, "whether the repository is as it was", s.contents(s.repo) == before, true)
}

func TestSecretsAreStoredOnlyEncrypted(t *testing.T) {
	rig.Need(t, "git-crypt")
	s := newShop(t)
	s.In(s.repo).Exec("git-crypt", "init").OK()
	s.Commit(s.repo, ".gitattributes", "*.key filter=git-crypt diff=git-crypt\n")
	s.Commit(s.repo, "api.key", "first\n")
	one, two := s.start(), s.start()
	s.Write(s.Path(one.Workspace, "api.key"), "hunter1\n")
	s.Write(s.Path(two.Workspace, "api.key"), "hunter2\n")
	s.await(one.ID, two.ID+": api.key", foreseen)

	s.Write(s.Path(one.Workspace, "late.pem"), "hunter3\n")
	s.Write(s.Path(one.Workspace, ".env"), "hunter4\n")
	s.seen(one)
	s.Write(s.Path(one.Workspace, ".gitattributes"), "*.key filter=git-crypt\n*.pem filter=git-crypt\n")
	s.Write(s.Path(one.Workspace, ".gitignore"), ".env\n")
	s.seen(one)
	rig.Contains(t, s.contents(s.store()), "GITCRYPT")
	rig.Omits(t, s.contents(s.store()), "hunter")
}

func TestMergeDriversDecideAndWriteInNoCheckout(t *testing.T) {
	s := newShop(t)
	s.Script(s.Path(s.repo, "tools/keep.sh"), `echo ran >driver.log`)
	s.Git(s.repo, "config", "merge.keep.driver", "sh tools/keep.sh %A")
	s.Git(s.repo, "config", "merge.lost.driver", "no-such-driver %A")
	s.Write(s.Path(s.repo, "docs/.gitattributes"), "log.txt merge=union\nkept.txt merge=keep\nlost.txt merge=lost\n")
	s.commit(s.repo)
	session := s.start()
	for _, dir := range []string{session.Workspace, s.repo} {
		s.Write(s.Path(dir, "docs/log.txt"), dir+"\n")
		s.Write(s.Path(dir, "docs/kept.txt"), dir+"\n")
		s.edit(dir, 1, dir)
	}
	s.commit(s.repo)
	s.await(session.ID, main+": page.txt", foreseen)
	rig.Equal(t, "the driver's file in a checkout", s.Exists(s.Path(s.repo, "driver.log")) || s.Exists(s.Path(session.Workspace, "driver.log")), false)

	s.Commit(s.repo, "docs/lost.txt", "main\n")
	s.Write(s.Path(session.Workspace, "docs/lost.txt"), "mine\n")
	s.await(session.ID, "not all conflicts are known: a merge driver could not be started outside the checkout", warnings)
}

func TestTooMuchIsLeftOutAndSaidSo(t *testing.T) {
	s := newShop(t)
	one, two := s.start(), s.start()
	s.edit(one.Workspace, 1, "one")
	s.edit(two.Workspace, 1, "two")
	unknown := func(r row) string { return r.ConflictsUnknown }
	huge := s.Write(s.Path(one.Workspace, "huge.iso"), "")
	rig.Must(t, os.Truncate(huge, 17<<20))
	r := s.await(one.ID, "too much is uncommitted to read huge.iso", unknown)
	rig.Equal(t, "the tree", r.Git.Tree, "")
	s.await(one.ID, two.ID+": page.txt", foreseen)
	rig.Must(t, os.Remove(huge))

	for i := range 2001 {
		s.Write(s.Path("many", fmt.Sprintf("%04d", i)), fmt.Sprint(i))
	}
	rig.Must(t, os.Rename(s.Path("many"), s.Path(one.Workspace, "many")))
	s.await(one.ID, "too much is uncommitted to read many/0000 and 2000 more", unknown)
	s.await(one.ID, two.ID+": page.txt", foreseen)
	rig.Equal(t, "whether few files are stored", len(s.list(s.store())) < 100, true)
	s.Write(s.Path(one.Workspace, ".gitignore"), "many/\n")
	s.seen(one)
}

func TestTheStoreDoesNotGrowWithEdits(t *testing.T) {
	s := newShop(t)
	session := s.start()
	noise := make([]byte, 2<<20)
	for range 9 {
		_, _ = rand.Read(noise)
		s.Write(s.Path(session.Workspace, "noise"), string(noise))
		s.seen(session)
	}
	rig.Equal(t, "whether it holds under 14 of the 18 MB", len(s.contents(s.store())) < 14<<20, true)
	session.Kill()
	s.AwaitSessions(0)
	rig.Equal(t, "what is left after a kill", strings.Join(s.list(s.store()), " "), "changed")
}
