//go:build unix

package layouts

import (
	"os"
	"path/filepath"
	"testing"

	"multichat/test/rig"
)

func TestAHookThatVisitsAnotherCheckoutFindsThatOne(t *testing.T) {
	s := plain(t)
	tools := s.Repo("tools")
	s.Script("shop/.git/hooks/post-checkout", "git -C "+tools+" checkout-index --all --force; git -C "+tools+" ls-files > seen")
	chat := s.start()
	rig.Equal(t, "what the hook saw", chat.Do("cat seen"), "README.md")
	rig.Equal(t, "the other checkout", s.Git(tools, "status", "--porcelain"), "")
}

func TestHooksOfEitherKindRunOnceIfTheyMay(t *testing.T) {
	s := plain(t)
	s.useNewGit()
	hook := s.Write("shop/.git/hooks/post-checkout", "#!/bin/sh\necho file >> calls\n")
	rig.Equal(t, "a hook that is not executable having run", s.Exists(s.start().Workspace+"/calls"), false)

	s.Script(hook, "echo file >> calls")
	s.config("hook.note.event=post-checkout", "hook.note.command=echo setting >> calls; :")
	s.Git(s.project, "worktree", "add", "-q", s.Path("by-git"))
	rig.Equal(t, "the calls", s.Read(s.start().Workspace+"/calls"), s.Read("by-git/calls"))
}

func TestRemovingABranchThatIsAnAliasLeavesTheOtherBranch(t *testing.T) {
	s := plain(t)
	s.Git(s.project, "branch", "release")
	before := s.snapshot()
	chat := s.start()
	chat.Do("git symbolic-ref refs/heads/" + chat.Branch + " refs/heads/release")
	chat.Exit().OK()
	s.Run("discard", "--yes", chat.ID).OK()
	s.unchanged("the discard", before)
}

func TestASpareIsKeptIfWrittenInThoughItsRepositoryIsGone(t *testing.T) {
	for name, kept := range map[string]int{"untouched": 0, "written in": 1} {
		t.Run(name, func(t *testing.T) {
			s := plain(t)
			s.Set("spareWorktrees", "on")
			s.start().Exit().OK()
			spare := s.awaitSpare()
			if kept > 0 {
				s.Write(spare+"/lib/code.txt", "work\n")
			}
			rig.Must(t, os.Rename(s.project, s.Path("moved")))
			s.Set("spareWorktrees", "off")
			s.Session("--project", s.Path("origin"))
			rig.Eventually(t, "the spare to go", func() bool { return !s.Exists(spare) })
			edits, _ := filepath.Glob(filepath.Join(s.Home, "workspaces", "edited-spare-*", "lib", "code.txt"))
			rig.Equal(t, "the spares that were kept", len(edits), kept)
		})
	}
}
