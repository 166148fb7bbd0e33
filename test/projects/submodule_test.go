//go:build unix

package projects

import (
	"os"
	"path/filepath"
	"testing"

	"multichat/test/rig"
)

const (
	lib  = "third party/lib"
	deep = lib + "/deep"
)

// withSubmodules gives the project a submodule that has one of its own, both by relative URLs.
func withSubmodules(t *testing.T) store {
	s := newStore(t)
	s.Repo("deep")
	s.Git(s.Repo("lib"), "submodule", "-q", "add", "../deep", "deep")
	s.commitAll(s.Path("lib"))
	s.Git(s.repo, "submodule", "-q", "add", "--name", "the lib", "../lib", lib)
	s.Git(s.repo, "submodule", "-q", "update", "--init", "--recursive")
	s.commitAll(s.repo)
	return s
}

// offline takes the submodules' remotes away.
func (s store) offline() {
	for _, name := range []string{"lib", "deep"} {
		rig.Must(s.T, os.Rename(s.Path(name), s.Path(name+".away")))
	}
}

func (s store) head(dir string) string { s.T.Helper(); return s.Git(dir, "rev-parse", "HEAD") }

// filled checks that a worktree has both submodules, each with all of its history and its real remote.
func (s store) filled(workspace string) {
	s.T.Helper()
	rig.Equal(s.T, "the changes", s.Git(workspace, "status", "--porcelain", "--ignore-submodules=none"), "")
	for _, place := range []string{lib, deep} {
		dir, name := filepath.Join(workspace, place), filepath.Base(place)
		rig.Equal(s.T, "its root", s.Git(dir, "rev-parse", "--show-toplevel"), dir)
		rig.Equal(s.T, "its file", s.Read(filepath.Join(dir, "README.md")), "# "+name+"\n")
		rig.Equal(s.T, "its remote", s.Git(dir, "remote", "get-url", "origin"), s.Path(name))
		s.Git(dir, "fsck", "--full")
	}
}

func TestSubmodulesAreFilledFromTheUsersCopies(t *testing.T) {
	for name, reshape := range map[string]func(store){
		"absorbed": func(store) {},
		"with .git folders, that borrow objects": func(s store) {
			rig.Must(s.T, os.RemoveAll(s.at(".git/modules")))
			rig.Must(s.T, os.RemoveAll(s.at(lib)))
			s.Clone(s.Path("lib"), s.at(lib), "--reference", s.Clone(s.Path("lib"), "cache"), "--no-local")
			s.Clone(s.Path("deep"), s.at(deep))
		},
		"shallow, in reftables": func(s store) {
			rig.Must(s.T, os.RemoveAll(s.at(".git/modules")))
			rig.Must(s.T, os.RemoveAll(s.at(lib)))
			s.Git(s.repo, "config", "submodule.the lib.url", "file://"+s.Path("lib"))
			s.Git(s.repo, "submodule", "-q", "update", "--init", "--recursive", "--depth=1", "--ref-format=reftable")
			s.Git(s.at(lib), "remote", "set-url", "origin", s.Path("lib"))
			s.Git(s.at(deep), "remote", "set-url", "origin", s.Path("deep"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := withSubmodules(t)
			if name == "shallow, in reftables" {
				s.World = s.With("PATH=" + filepath.Dir(rig.NeedNewGit(t)) + ":" + os.Getenv("PATH"))
			}
			reshape(s)
			s.offline()
			before := s.usersFiles()
			w := s.finished()
			rig.Omits(t, w.Banner, "submodule")
			rig.Equal(t, "the verdict", s.verdict(w.ID), "NO_OWN_COMMITS")
			rig.Equal(t, "the diff", s.Run("diff", w.ID).OK().Stdout, "")
			rig.Equal(t, "the user's files", s.usersFiles(), before)

			for _, gone := range []string{s.at(".git/modules"), s.at(lib), s.Path("cache")} { // worse than any gc
				rig.Must(t, os.RemoveAll(gone))
			}
			s.filled(w.Workspace)
			s.Git(w.Workspace, "submodule", "update", "--recursive")
			rig.Equal(t, "what stays", s.onlyCopies(w.ID), "")
		})
	}
}

func TestTheBaseDecidesASubmodulesCommit(t *testing.T) {
	s := withSubmodules(t)
	s.Git(s.at(lib), "checkout", "-q", "--detach")
	pinned := s.Commit(s.at(lib), "local.txt", "never pushed\n")
	s.commitAll(s.repo)
	s.Git(s.at(lib), "checkout", "-q", "main")
	s.Write(s.at(lib+"/README.md"), "the user's edit\n")
	w := s.finished()
	s.filled(w.Workspace)
	rig.Equal(t, "its commit", s.head(filepath.Join(w.Workspace, lib)), pinned)
	rig.Equal(t, "what stays", s.onlyCopies(w.ID), "")

	w = s.finished()
	s.Git(s.at(lib), "reflog", "expire", "--expire=now", "--all")
	s.Git(s.at(lib), "gc", "-q", "--prune=now")
	s.filled(w.Workspace)
	rig.Equal(t, "the verdict on the last copy", s.verdict(w.ID), "SUBMODULE_WORK")
}

func TestASubmoduleThatCannotBeFilledIsNamedWithItsCommand(t *testing.T) {
	s := withSubmodules(t)
	newer := s.Commit(s.Path("lib"), "new.txt", "new\n")
	s.Git(s.repo, "update-index", "--cacheinfo", "160000,"+newer+","+lib)
	s.Git(s.repo, "commit", "-qm", "As after a pull")
	chat := s.start()
	rig.Equal(t, "a fetch", s.In(s.at(lib)).Exec("git", "cat-file", "-e", newer).Code == 0, false)
	rig.Contains(t, chat.Banner, "The submodule "+lib+" is empty", newer[:7])
	chat.Do("cd / && " + commandAfter(t, chat.Banner, "To fetch it:"))
	s.filled(chat.Workspace)

	s.Git(s.at(lib), "submodule", "-q", "deinit", "deep")
	chat = s.start("--from", "HEAD~")
	rig.Contains(t, chat.Banner, "1 submodule empty, as in your checkout ("+deep+")")
	chat.Do(commandAfter(t, chat.Banner, "To fetch:"))
	s.filled(chat.Workspace)
}

func TestAPartialCloneDownloadsNothingForASubmodule(t *testing.T) {
	s := newStore(t)
	origin := s.Repo("lib")
	s.Git(origin, "config", "uploadpack.allowFilter", "true")
	s.Git(s.repo, "submodule", "-q", "add", "file://"+origin, "lib")
	s.commitAll(s.repo)
	s.Commit(origin, "README.md", "newer\n")
	rig.Must(t, os.RemoveAll(s.at(".git/modules")))
	rig.Must(t, os.RemoveAll(s.at("lib")))
	s.Clone("file://"+origin, s.at("lib"), "--filter=blob:none")
	chat := s.start()
	rig.Contains(t, chat.Banner, "The submodule lib is empty")
	rig.Equal(t, "what is left", chat.Do("ls -A lib; git status --porcelain"), "")
	rig.Contains(t, chat.Do(commandAfter(t, chat.Banner, "To fetch it:")+" && cat lib/README.md"), "# lib")
}

func TestASubmodulesLargeFilesComeFromTheUsersCopy(t *testing.T) {
	rig.Need(t, "git-lfs")
	s := newStore(t)
	s.Git(".", "lfs", "install", "--skip-repo")
	origin := s.Repo("lib")
	s.Commit(origin, ".gitattributes", "*.bin filter=lfs\n")
	s.Commit(origin, "model.bin", "weights\n")
	s.Git(s.repo, "submodule", "-q", "add", "file://"+origin, "lib")
	s.commitAll(s.repo)
	rig.Must(t, os.RemoveAll(origin))
	w := s.finished()
	rig.Equal(t, "the file", s.Read(filepath.Join(w.Workspace, "lib/model.bin")), "weights\n")

	commit := s.Commit(filepath.Join(w.Workspace, "lib"), "new.bin", "more weights\n")
	s.commitAll(w.Workspace)
	s.Git(s.at("lib"), "fetch", "-q", filepath.Join(w.Workspace, "lib"), commit+":refs/heads/taken") // which brings only the file's name
	s.Git(s.repo, "merge", "-q", w.Branch)
	rig.Equal(t, "the verdict", s.verdict(w.ID), "SUBMODULE_WORK")
	follow := commandAfter(t, s.Run("merge", w.ID).OK().Stdout, "To follow:")
	rig.Equal(t, "what stays", s.onlyCopies(w.ID), "")
	s.Exec("sh", "-c", follow).OK()
	rig.Equal(t, "the merged file", s.Read(s.at("lib/new.bin")), "more weights\n")
}

func TestWorkInASubmoduleIsShownKeptAndMerged(t *testing.T) {
	s := withSubmodules(t)
	s.offline()
	w := s.finished()
	ours := func(place string) string { return filepath.Join(w.Workspace, place) }
	s.Write(ours(deep+"/new.txt"), "deep work\n")
	rig.Equal(t, "the verdict on an edit", s.verdict(w.ID), "DIRTY")
	rig.Contains(t, s.Run("diff", "--stat", w.ID).OK().Stdout, "In "+deep+"/:", "new.txt")
	patch := s.Write("work.patch", s.Run("diff", w.ID).OK().Stdout)
	s.Git(s.repo, "apply", patch)
	rig.Equal(t, "the applied file", s.Read(s.at(deep+"/new.txt")), "deep work\n")
	rig.Must(t, os.Remove(s.at(deep+"/new.txt")))

	s.Run("discard", "--yes", w.ID).OK()
	rig.Equal(t, "the diff in the trash", s.Run("diff", w.ID).OK().Stdout, s.Read(patch))
	s.Write(ours("in the way"), "") // so that it comes back to another folder
	chat := s.start("--resume", w.ID)
	rig.Equal(t, "the folder is the same", chat.Workspace == w.Workspace, false)
	w = chat.Header
	chat.Do(`for dir in "` + deep + `" "` + lib + `" .; do git -C "$dir" add --all && git -C "$dir" commit -qm Work; done`)
	chat.Exit().OK()
	s.filled(w.Workspace)
	rig.Equal(t, "the verdict on commits", s.verdict(w.ID), "SUBMODULE_WORK")
	rig.Contains(t, s.Run("diff", w.ID).OK().Stdout, "+deep work")

	for _, from := range [][]string{{"--project", w.Workspace}, {"--from", w.Branch}} {
		child := s.finished(from...)
		s.filled(child.Workspace)
		rig.Equal(t, "the parent's work", s.Read(filepath.Join(child.Workspace, deep, "new.txt")), "deep work\n")
		s.Run("discard", "--yes", child.ID).OK()
	}

	merged := s.Run("merge", w.ID).OK().Stdout
	rig.Contains(t, merged, "pins the submodule "+lib+" at", "pins the submodule "+deep+" at", "push it before you push main")
	rig.Equal(t, "what stays", s.onlyCopies(w.ID), "")
	s.Git(s.at(deep), "gc", "-q", "--prune=now")
	s.Exec("sh", "-c", commandAfter(t, merged, "To follow:")).OK()
	s.filled(s.repo)
	rig.Equal(t, "the merged file", s.Read(s.at(deep+"/new.txt")), "deep work\n")
}

func TestAMergeNamesACommitThatOnlyTheSessionHas(t *testing.T) {
	s := newStore(t)
	w := s.finished()
	s.Git(w.Workspace, "submodule", "-q", "add", s.Repo("lib"), "lib")
	commit := s.Commit(filepath.Join(w.Workspace, "lib"), "new.txt", "new\n")
	s.commitAll(w.Workspace)
	merged := s.Run("merge", w.ID).OK().Stdout
	rig.Equal(t, "the verdict", s.verdict(w.ID), "SUBMODULE_WORK")
	s.Exec("sh", "-c", commandAfter(t, merged, "until you push that:")).OK()
	s.Git(s.repo, "submodule", "-q", "update", "--init")
	rig.Equal(t, "the user's commit", s.head(s.at("lib")), commit)
	rig.Equal(t, "what stays", s.onlyCopies(w.ID), "")
}

func TestTheTrashKeepsACommitThatTheUsersCopyHasLost(t *testing.T) {
	s := withSubmodules(t)
	w := s.finished()
	s.Commit(filepath.Join(w.Workspace, lib), "new.txt", "new\n")
	s.commitAll(w.Workspace)
	s.Git(s.repo, "merge", "-q", w.Branch)
	rig.Equal(t, "the verdict after git merge", s.verdict(w.ID), "SUBMODULE_WORK")
	rig.Contains(t, s.Run("merge", w.ID).OK().Stdout, "Nothing to merge", "on the branch "+w.Branch)
	s.Run("cleanup", "--apply").OK()
	s.Git(s.at(lib), "branch", "-D", w.Branch)
	s.outlast(w.ID)
	rig.Contains(t, s.Run("trash", "list").OK().Stdout, "the only copy of the lib/")
}

func TestAMergeBringsWhatAnEarlierCommitPins(t *testing.T) {
	s := withSubmodules(t)
	w := s.finished()
	ours := filepath.Join(w.Workspace, lib)
	start := s.head(ours)
	var pinned []string
	for _, name := range []string{"first.txt", "second.txt"} {
		s.Git(ours, "checkout", "-q", start)
		pinned = append(pinned, s.Commit(ours, name, name))
		s.commitAll(w.Workspace)
	}
	rig.Contains(t, s.Run("cleanup").OK().Stdout, "has a commit ("+pinned[1][:7])
	rig.Contains(t, s.Run("merge", w.ID).OK().Stdout, "An earlier commit of main pins the submodule "+lib+" at "+pinned[0][:7])
	for _, commit := range pinned {
		rig.Contains(t, s.Git(s.at(lib), "branch", "--contains", commit), w.Branch)
	}
	rig.Equal(t, "what stays", s.onlyCopies(w.ID), "")
}

func TestOtherSessionsCanFollowAMergedSubmodule(t *testing.T) {
	s := withSubmodules(t)
	s.offline()
	first, other := s.finished(), s.start()
	ours := filepath.Join(first.Workspace, lib)
	s.Git(ours, "checkout", "-q", "-b", "fix")
	commit := s.Commit(ours, "fix.txt", "fixed\n")
	s.commitAll(first.Workspace)
	s.Run("merge", first.ID).OK()
	rig.Equal(t, "the verdict", s.verdict(first.ID), "INTEGRATED")
	other.Do("git merge -q main && git submodule update")
	rig.Equal(t, "the other's commit", s.head(filepath.Join(other.Workspace, lib)), commit)
	other.Exit().OK()
	rig.Equal(t, "what stays of the other", s.onlyCopies(other.ID), "")
}
