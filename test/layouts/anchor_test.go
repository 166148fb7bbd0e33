//go:build unix

package layouts

import (
	"os"
	"path/filepath"
	"testing"

	"multichat/test/rig"
)

func TestSettingsThatArriveLaterDoNotLeadGitAstray(t *testing.T) {
	for name, c := range map[string]struct{ trashed, bare bool }{"resume": {}, "restore": {trashed: true}, "resume, bare": {bare: true}} {
		t.Run(name, func(t *testing.T) {
			s := plain(t)
			chat := s.start()
			chat.Exit().OK()
			if c.trashed {
				s.Run("discard", "--yes", chat.ID).OK()
			}
			s.Write("shop/README.md", "the user's edit\n")
			if s.config("core.worktree="+s.project, perWorktree); c.bare {
				s.Git(s.project, "config", "--unset", "core.worktree")
				s.config("core.bare=true")
			}
			before := s.snapshot()
			if c.trashed {
				s.Run("restore", chat.ID).OK()
				rig.Equal(t, "the files that Git finds", s.Git(chat.Workspace, "rev-parse", "--show-toplevel"), chat.Workspace)
			}
			s.worksAlone(s.Session("--resume", chat.ID))
			s.unchanged("resuming", before)
		})
	}
}

func TestTurningTheExtensionOnLeavesALiveSessionAlone(t *testing.T) {
	s := newSite(t)
	s.submodule() // which always has a core.worktree
	chat := s.start()
	s.config(perWorktree)
	s.Write(s.project+"/README.md", "the user's edit\n")
	before := s.snapshot()
	s.worksAlone(chat)
	s.unchanged("the chat's Git", before)
}

func TestALiveSessionFollowsANewCoreWorktree(t *testing.T) {
	s := plain(t)
	chat := s.start()
	s.config(perWorktree, "core.worktree="+s.project)
	rig.Eventually(t, "Git to find the workspace", func() bool { return s.Git(chat.Workspace, "rev-parse", "--show-toplevel") == chat.Workspace })
}

// An earlier release left such a worktree: its checkout went to the user's folder.
func TestAWorktreeThatWasNeverFilledIsFilledOnResume(t *testing.T) {
	s := plain(t)
	chat := s.start()
	chat.Do("rm -r lib docs && echo mine > README.md && echo notes > notes.txt")
	chat.Exit().OK()
	s.config("core.worktree="+s.project, perWorktree)
	s.Write("shop/lib/code.txt", "the user's edit\n")
	before := s.snapshot()

	s.Run("cleanup", "--apply", chat.ID)
	chat = s.Session("--resume", chat.ID)
	rig.Contains(t, chat.Banner, "core.worktree", "2 tracked files", "lib/code.txt")
	rig.Equal(t, "the changes", chat.Do("cat README.md; git status --porcelain"), "mine\n M README.md\n?? notes.txt")
	s.unchanged("resuming", before)
}

func TestAStartIsRefusedWhereGitWouldStillGoAstray(t *testing.T) {
	s := plain(t)
	s.config("core.worktree="+s.project, perWorktree)
	s.Write("shop/README.md", "the user's edit\n")
	// A Git that does not heed the worktree's own settings.
	deaf := s.Script("bin/git", `case "$*" in *--replace-all*) exit 0;; esac; exec `+rig.Quote(rig.Need(t, "git"))+` "$@"`)
	before := s.snapshot()
	s.With("PATH="+filepath.Dir(deaf)+":"+os.Getenv("PATH")).Run("session", "--project", s.project).Exits(1, "WORKTREE_FAILED", "work on the files in "+s.project)
	s.unchanged("a refusal", before)
	rig.Omits(t, s.Git(s.project, "worktree", "list")+s.Git(s.project, "branch"), "chat/")
}
