//go:build unix

package projects

import (
	"os"
	"path/filepath"
	"testing"

	"multichat/test/rig"
)

func TestASessionsCommitsRunTheHooks(t *testing.T) {
	for _, c := range []struct {
		name, folder, setting, ignore string
		isOwn                         bool // the session has a version of its own
	}{
		{name: "where lefthook and pre-commit put them", folder: ".git/hooks"},
		{name: "there, by a relative setting", folder: ".git/hooks", setting: ".git/hooks"},
		{name: "beside the checkout", folder: "../hooks", setting: "../hooks"},
		{name: "neither tracked nor ignored", folder: "hooks", setting: "hooks"},
		{name: "ignored", folder: "tools/my hooks", setting: "./tools/my hooks/", ignore: "/tools/", isOwn: true},
		{name: "ignored, by a full path", folder: "hooks", setting: "/", ignore: "hooks/", isOwn: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newStore(t)
			s.Commit(s.repo, ".gitignore", c.ignore+"\n")
			s.Commit(s.repo, "app/code", "")
			hook := s.Script(s.at(c.folder+"/pre-commit"), "echo the hook ran")
			if c.setting == "/" {
				c.setting = filepath.Dir(hook)
			}
			if c.setting != "" {
				s.Git(s.repo, "config", "core.hooksPath", c.setting)
			}
			chat := s.start("--project", s.at("app"))
			const commit = "git commit -q --allow-empty -m Work"
			rig.Equal(t, "the commit's words", chat.Do(commit), "the hook ran")
			rig.Equal(t, "the changes", chat.Do("git status --porcelain"), "")
			child := s.start("--project", chat.Workspace)
			rig.Equal(t, "the words in a session's session", child.Do(commit), "the hook ran")
			if c.isOwn {
				s.Script(hook, "echo the user has changed it")
				rig.Equal(t, "the words after that", chat.Do(commit), "the hook ran")
			}
			chat.Exit().OK()
			s.Run("merge", chat.ID).OK()
			rig.Equal(t, "what stays", s.onlyCopies(chat.ID), "")
		})
	}
}

func TestAnEditedHookIsAnOnlyCopy(t *testing.T) {
	s := newStore(t)
	s.Commit(s.repo, ".gitignore", "hooks/\n")
	s.Script(s.at("hooks/pre-commit"), "true")
	s.Git(s.repo, "config", "core.hooksPath", "hooks")
	w := s.finished()
	rig.Must(t, os.RemoveAll(filepath.Join(w.Workspace, "hooks")))
	s.finished("--resume", w.ID)
	rig.Equal(t, "the hook being back", s.Exists(filepath.Join(w.Workspace, "hooks/pre-commit")), true)
	s.Script(filepath.Join(w.Workspace, "hooks/pre-commit"), "make lint")
	rig.Equal(t, "what stays", s.onlyCopies(w.ID), "[hooks/pre-commit]")
}

func TestASubmodulesCommitsRunItsHooks(t *testing.T) {
	s := withSubmodules(t)
	s.Script(filepath.Join(s.Git(s.at(deep), "rev-parse", "--absolute-git-dir"), "hooks/pre-commit"), "echo deep hook")
	s.Script(s.at(lib+"/.hooks/pre-commit"), "echo lib hook")
	s.Write(s.at(lib+"/.hooks/.gitignore"), "*")
	s.Git(s.at(lib), "config", "core.hooksPath", ".hooks")
	chat := s.start()
	rig.Must(t, os.RemoveAll(s.at(lib+"/.hooks")))
	rig.Equal(t, "the hooks' words", chat.Do(`git submodule -q foreach --recursive git commit -q --allow-empty -m Work`), "lib hook\ndeep hook")
}
