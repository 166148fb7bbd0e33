//go:build unix

package projects

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"multichat/test/rig"
)

// systemPython is Debian's, whose setuptools and pip a virtual environment can borrow with no network.
func systemPython(t *testing.T, w *rig.World) string {
	t.Helper()
	const python = "/usr/bin/python3"
	if _, err := os.Stat(python); err != nil || w.Exec(python, "-c", "import setuptools, wheel, pip, venv").Code != 0 {
		rig.Lacks(t, python+" with setuptools, wheel and pip")
	}
	return python
}

// pythonProject has its package in folder. setuptools writes a path for src, and a finder for a flat layout.
func pythonProject(w *rig.World, folder string) string {
	repo := w.Repo("shop")
	w.Commit(repo, ".gitignore", ".venv/\n*.egg-info/\n__pycache__/\n")
	w.Commit(repo, "pyproject.toml", "[build-system]\nrequires = ['setuptools']\nbuild-backend = 'setuptools.build_meta'\n"+
		"[project]\nname = 'shop'\nversion = '1'\n[project.scripts]\nshop-price = 'shop:show'\n")
	w.Commit(repo, filepath.Join(folder, "shop/__init__.py"), priced("the user's"))
	w.Commit(repo, "tests/test_price.py", "import unittest, shop\nclass T(unittest.TestCase):\n    def test_price(self):\n        self.assertEqual(shop.price, \"the session's\")\n")
	return repo
}

func priced(price string) string { return "price = \"" + price + "\"\ndef show(): print(price)\n" }

const (
	offline    = " --quiet --no-index --no-build-isolation --no-deps"
	pythonTest = "cd tests && python3 -m unittest" // from where the working folder does not supply the package
)

func installEditable(python, venv string) string {
	return python + " -m venv --system-site-packages --without-pip " + venv + " && " + venv + "/bin/python -m pip install" + offline + " -e ."
}

func activated(w *rig.World, venv string) *rig.World {
	return w.With("VIRTUAL_ENV="+venv, "PATH="+venv+"/bin:/usr/bin:"+os.Getenv("PATH"))
}

func TestAnEditableInstallNeverLeadsToTheUsersCode(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ folder, venv string }{"inside": {"src", "shop/.venv"}, "outside": {".", "envs/shop"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t)
			python, repo, venv := systemPython(t, w), pythonProject(w, c.folder), w.Path(c.venv)
			w.In(repo).Exec("sh", "-c", installEditable(python, venv)).OK()
			w = activated(w, venv).In(repo)
			rig.Contains(t, w.Exec("sh", "-c", pythonTest).Stderr, `"the user's" != `)

			for range 2 { // the second is told too
				s := w.Session()
				rig.Contains(t, s.Banner, venv+" is not active here", `--setup "python3 -m venv .venv && .venv/bin/python -m pip install -e ."`)
				rig.Contains(t, s.Send("("+pythonTest+")").Output, "No module named 'shop'")
				rig.Equal(t, "VIRTUAL_ENV", s.Do("echo ${VIRTUAL_ENV-unset}"), "unset")
				w.Run("exec", s.ID, "--", "shop-price").Exits(2, "PROGRAM_NOT_FOUND")
				s.Exit()
			}
			hosted := w.Run("session", "--", "shop-price")
			rig.Contains(t, hosted.Stdout+hosted.Stderr, "PROGRAM_NOT_FOUND", "the workspace has none", "give its full path")
			rig.Omits(t, hosted.Stdout, "the user's")

			w.Run("project", "set", "--setup", "true").OK()
			rig.Contains(t, w.Feed("", "session").OK().Stdout, "is not active here")

			w.Run("project", "set", "--setup", installEditable(python, ".venv")).OK()
			s := w.Session()
			rig.Omits(t, s.Banner, "lacks", "not active")
			w.Write(filepath.Join(s.Workspace, c.folder, "shop/__init__.py"), priced("the session's"))
			rig.Contains(t, s.Do("("+pythonTest+")"), "OK")
			rig.Equal(t, "its script", strings.TrimSpace(w.Run("exec", s.ID, "--", "shop-price").OK().Stdout), "the session's")
			rig.Equal(t, "the user's script", strings.TrimSpace(w.Exec(venv+"/bin/shop-price").OK().Stdout), "the user's")
			s.Exit()
		})
	}
}

func TestAPythonThatCannotBeLeftImportsTheWorkspace(t *testing.T) {
	t.Parallel()
	const renamed = "[tool.setuptools]\npackages = ['shop']\npackage-dir = {shop = 'impl'}\n"
	for name, c := range map[string]struct{ folder, settings, flags string }{
		"flat": {folder: "shop"}, "renamed": {"impl", renamed, ""}, "strict": {"impl", renamed, " --config-settings editable_mode=strict"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t)
			python, repo := systemPython(t, w), pythonProject(w, ".")
			if c.settings != "" {
				w.Git(repo, "mv", "shop", c.folder)
				w.Commit(repo, "pyproject.toml", w.Read(filepath.Join(repo, "pyproject.toml"))+c.settings)
			}
			w = w.With("PATH=" + w.User + "/.local/bin:/usr/bin:" + os.Getenv("PATH")).In(repo)
			w.With("PIP_BREAK_SYSTEM_PACKAGES=1").Exec("sh", "-c", python+" -m pip install --user"+offline+c.flags+" -e .").OK()
			rig.Contains(t, w.Exec("sh", "-c", pythonTest).Stderr, `"the user's" != `)
			s := w.Session()
			w.Write(filepath.Join(s.Workspace, c.folder, "__init__.py"), "from .prices import price\n")
			w.Write(filepath.Join(s.Workspace, c.folder, "prices.py"), priced("the session's"))
			rig.Contains(t, s.Do(pythonTest), "OK")
			s.Exit()
		})
	}
}

func TestASuggestedEnvironmentIsNotCommitted(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	python, repo := systemPython(t, w), w.Repo("shop")
	w.In(repo).Exec(python, "-m", "venv", "--without-pip", ".venv").OK()
	s := activated(w, filepath.Join(repo, ".venv")).Session("--project", repo)
	_, advice, _ := strings.Cut(s.Banner, "To install here, run: ")
	command, _, _ := strings.Cut(advice, "\n")
	s.Do(strings.Replace(command, "-m venv", "-m venv --without-pip", 1))
	rig.Equal(t, "its Python", s.Do("hash -r; command -v python3; git status --porcelain"), filepath.Join(s.Workspace, ".venv/bin/python3"))
	s.Exit()
}
