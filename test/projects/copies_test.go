package projects

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"multichat/test/rig"
)

// These need no sh, so they run on any Windows and under Wine.

func TestASubmoduleAndAKeyNeedNoShellOrPrivilege(t *testing.T) {
	s := newStore(t)
	s.Git(s.Repo(s.at("my lib")), "remote", "add", "origin", "https://example.invalid/lib")
	s.Write(s.at(".gitmodules"), "[submodule \"my lib\"]\n\tpath = my lib\n\turl = https://example.invalid/lib\n")
	s.commitAll(s.repo)
	key := s.Write(s.at(".git/git-crypt/keys/default"), "the key")
	w := s.finished()
	s.Run("discard", "--yes", w.ID).OK()
	s.Run("restore", w.ID).OK()
	rig.Equal(t, "the submodule's file", s.Read(filepath.Join(w.Workspace, "my lib/README.md")), "# my lib\n")
	rig.Equal(t, "its remote", s.Git(filepath.Join(w.Workspace, "my lib"), "remote", "get-url", "origin"), "https://example.invalid/lib")

	lent := filepath.Join(s.Git(w.Workspace, "rev-parse", "--absolute-git-dir"), "git-crypt/keys/default")
	theirs, err := os.Stat(key)
	rig.Must(t, err)
	ours, err := os.Stat(lent)
	rig.Must(t, err)
	rig.Equal(t, "the key being one file", os.SameFile(theirs, ours), true)
	rig.Must(t, os.Remove(key)) // as git-crypt lock does
	rig.Equal(t, "the verdict", s.verdict(w.ID), "NO_OWN_COMMITS")
	rig.Equal(t, "the key outlasting a lock", s.Exists(lent), false)
	rig.Equal(t, "what stays", s.onlyCopies(w.ID), "")
}

func TestIncludedFilesAreCopiesWithTheirTimes(t *testing.T) {
	s := newStore(t)
	s.Write(s.at(".worktreeinclude"), "node_modules/\n")
	s.Write(s.at(".gitignore"), "node_modules/\n")
	s.commitAll(s.repo)
	name, built := "node_modules/"+strings.Repeat("a-long-name/", 25)+"index.js", time.Date(2020, 1, 2, 3, 4, 6, 0, time.UTC)
	rig.Must(t, os.Chtimes(s.Write(s.at(name), "the user's"), built, built))
	s.Write(s.at("node_modules/.bin/tool.cmd"), "NODE_PATH="+s.at("node_modules"))
	w := s.finished()
	info, err := os.Stat(filepath.Join(w.Workspace, name))
	rig.Must(t, err)
	rig.Equal(t, "its time", info.ModTime().UTC(), built)
	s.Write(filepath.Join(w.Workspace, name), "the session's")
	rig.Equal(t, "the original", s.Read(s.at(name)), "the user's")
	rig.Equal(t, "the launcher", s.Read(filepath.Join(w.Workspace, "node_modules/.bin/tool.cmd")), "NODE_PATH="+filepath.Join(w.Workspace, "node_modules"))
}

func TestAPackagesLinkOrJunctionLeadsIntoTheWorkspace(t *testing.T) {
	s := newStore(t)
	s.Write(s.at(".worktreeinclude"), "node_modules/\n")
	s.Write(s.at(".gitignore"), "node_modules/\n")
	s.Write(s.at("packages/lib/index.js"), "the user's")
	s.commitAll(s.repo)
	s.LinkFolder(s.at("node_modules/@shop/lib"), s.at("packages/lib"))
	w := s.finished()
	s.Write(filepath.Join(w.Workspace, "packages/lib/index.js"), "the session's")
	rig.Equal(t, "the package", s.Read(filepath.Join(w.Workspace, "node_modules/@shop/lib/index.js")), "the session's")
}
