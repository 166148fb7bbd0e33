//go:build unix

package projects

import (
	"os"
	"path/filepath"
	"testing"

	"multichat/test/rig"
)

func TestNoIncludedLinkLeadsOutOfTheWorkspace(t *testing.T) {
	s := newStore(t)
	s.Write(s.at("src/code"), "code\n")
	s.link("tracked", s.at("src"))
	s.Write(s.at(".worktreeinclude"), "node_modules/\n.env\n")
	s.Write(s.at(".gitignore"), "node_modules/\n.env*\ndist/\n")
	s.commitAll(s.repo)
	s.Write(s.at(".env.real"), "token\n")
	s.Write(s.at("dist/cli.js"), "the user's build\n")
	s.Write("outside/file", "outside\n")
	rig.Must(t, os.Symlink(s.repo, s.Path("alias")))
	inside := map[string]string{
		"relative": "../src/code", "absolute": s.at("src/code"), "round": "../../my shop/src/code", "aliased": s.Path("alias/src/code"),
		"chained": "folder/code",
	}
	for name, target := range inside {
		s.link("node_modules/"+name, target)
	}
	for name, target := range map[string]string{
		"folder": s.at("src"), "root": "..", "loop": "loop", "unbuilt": "../dist/cli.js",
		"linked": s.Path("outside"), "above": "../..", "by-tracked": "../tracked", "far-file": s.Path("outside/file"),
	} {
		s.link("node_modules/"+name, target)
	}
	s.link(".env", ".env.real")
	before := s.usersFiles()

	chat := s.start()
	for name := range inside {
		end, err := filepath.EvalSymlinks(filepath.Join(chat.Workspace, "node_modules", name))
		rig.Must(t, err)
		rig.Equal(t, "the end of "+name, end, filepath.Join(chat.Workspace, "src/code"))
	}
	rig.Contains(t, chat.Banner, "Left out 3 links to a folder outside the repository", "node_modules/above", "node_modules/linked", "node_modules/by-tracked",
		"lacks the target of 1 copied link (node_modules/unbuilt)")
	rig.Equal(t, "the files", chat.Do("mkdir dist && echo built > dist/cli.js && cat .env node_modules/far-file node_modules/unbuilt"), "token\noutside\nbuilt")
	chat.Do("for file in .env node_modules/* node_modules/*/code; do [ ! -f $file ] || echo edit >> $file; done")
	rig.Equal(t, "the user's files", s.usersFiles(), before)
	rig.Equal(t, "the file outside", s.Read("outside/file"), "outside\n")

	child := s.finished("--project", chat.Workspace)
	end, err := filepath.EvalSymlinks(filepath.Join(child.Workspace, "node_modules/absolute"))
	rig.Must(t, err)
	rig.Equal(t, "the end in a session's session", end, filepath.Join(child.Workspace, "src/code"))
}

func TestAnIncludedPythonEnvironmentIsLeftOut(t *testing.T) {
	s := newStore(t)
	s.Write(s.at(".gitignore"), "venv/\nenvs/\n.venv\n.env\n")
	s.Write(s.at(".worktreeinclude"), "venv/\nenvs/\n.venv\n.env\n")
	s.Write(s.at("pyproject.toml"), "")
	s.commitAll(s.repo)
	s.Write(s.at(".env"), "")
	s.Exec(rig.Need(t, "python3"), "-m", "venv", "--without-pip", s.at("venv")).OK()
	s.Write(s.at("envs/ml/conda-meta/history"), "")
	s.Write(s.at("envs/ml/lib/shop.pth"), s.repo)
	s.link(".venv", filepath.Dir(s.Write("shared/pyvenv.cfg", "")))
	for range 2 {
		chat := s.start()
		rig.Contains(t, chat.Banner, "Copied 1 ignored file", "Left out the Python environment envs/ml, venv, .venv", "--setup \"conda env create")
		rig.Equal(t, "the copies", chat.Do("git ls-files --others"), ".env")
	}
	rig.Must(t, os.RemoveAll(s.at("envs")))
	rig.Contains(t, s.start().Banner, `--setup "python3 -m venv venv && venv/bin/python -m pip install -e ."`)
	s.Run("project", "set", s.repo, "--setup", "true").OK()
	rig.Omits(t, s.start().Banner, "--setup")
}

func TestWhatCannotComeAlongIsNamed(t *testing.T) {
	s := newStore(t)
	s.Write("shared/file", "")
	for link, target := range map[string]string{"back": s.at("README.md"), "beside": "../shared", "fine": "README.md"} {
		rig.Must(t, os.Symlink(target, s.at(link)))
	}
	s.Write(s.at(".gitignore"), "deps/\n")
	s.Write(s.at(".worktreeinclude"), "deps/\n")
	s.commitAll(s.repo)
	s.Git(s.repo, "clone", "-q", s.Repo("dep"), "deps/dep")
	w := s.finished()
	rig.Contains(t, w.Banner, "leads into your checkout (back)", "to nothing (beside)", "Left out deps/dep/")
	rig.Equal(t, "an empty folder in its place", s.Exists(filepath.Join(w.Workspace, "deps/dep")), false)
	s.Exec("sh", "-c", commandAfter(t, w.Banner, "clone yours, as in:")).OK()
	rig.Equal(t, "the clone", s.Exists(filepath.Join(w.Workspace, "deps/dep/README.md")), true)
}
