package workspace

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"multichat/engine/state"
	"multichat/gitops"
)

// A Lack is something that a project needs and Git does not bring.
type Lack struct {
	What string
	// Setup is the command that makes it, or Include the line of .worktreeinclude that copies it.
	Setup, Include string
	Python         bool // it is a virtual environment
	takesActive    bool // its installer writes into whichever Python environment is active
}

// An installer is known by its lock file. Its command comes from here, and never from the project.
type installer struct {
	lock, installs string
	command        string
	elsewhere      string // the command for a folder below
}

// installers has none that keeps its packages for all projects, as Go and Cargo do. The first for each folder wins.
var installers = []installer{
	{"pnpm-lock.yaml", "node_modules", "pnpm install --frozen-lockfile", "pnpm --dir %s install --frozen-lockfile"},
	{"yarn.lock", "node_modules", "yarn install", "yarn --cwd %s install"},
	{"bun.lock", "node_modules", "bun install --frozen-lockfile", "bun install --frozen-lockfile --cwd %s"},
	{"bun.lockb", "node_modules", "bun install --frozen-lockfile", "bun install --frozen-lockfile --cwd %s"},
	{"package-lock.json", "node_modules", "npm ci", "npm ci --prefix %s"},
	{"npm-shrinkwrap.json", "node_modules", "npm ci", "npm ci --prefix %s"},
	{"uv.lock", ".venv", "uv sync", "uv sync --project %s"},
	{"poetry.lock", ".venv", "poetry install", "poetry -C %s install"},
	{"pdm.lock", ".venv", "pdm sync", "pdm sync -p %s"},
	{"Pipfile.lock", ".venv", "pipenv sync --dev", ""},
	{"composer.lock", "vendor", "composer install", "composer install -d %s"},
	{"Gemfile.lock", "vendor/bundle", "bundle install", "bundle install --gemfile %s/Gemfile"},
	{"mix.lock", "deps", "mix deps.get", ""},
	{"pubspec.lock", ".dart_tool", "dart pub get", "dart pub get -C %s"},
	{"Podfile.lock", "Pods", "pod install", "pod install --project-directory=%s"},
}

// Lacks is what a new worktree of the project would need. For a worktree, it leaves out what that has.
// python is where it should have a virtual environment, if the starter had one.
func (w Workspace) Lacks(ctx context.Context, python string) []Lack {
	if w.Checkout == "" {
		return nil
	}
	lacks := w.lackedPackages()
	if !slices.ContainsFunc(lacks, func(l Lack) bool { return l.Python }) {
		lacks = append(lacks, w.lackedPython(ctx, python)...)
	}
	return append(lacks, w.lackedFiles(ctx)...)
}

func (w Workspace) has(path string) bool { return w.Worktree && state.Exists(path) }

func (w Workspace) lackedPackages() (lacks []Lack) {
	const mostFolders = 64 // a project with more keeps its lock files at its root
	dir := w.Dir()
	folders := []string{dir}
	if w.Subfolder != "" {
		folders = append(folders, w.Path) // installers look upwards by themselves
	}
	above := len(folders)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() && isPlainName(entry.Name()) && !slices.Contains([]string{"node_modules", "vendor"}, entry.Name()) && len(folders) < mostFolders {
			folders = append(folders, filepath.Join(dir, entry.Name()))
		}
	}
	var settled []string // what a folder above has seen to
	for i, folder := range folders {
		names, _ := state.List(folder)
		here := slices.Clone(settled)
		for _, in := range installers {
			if !slices.Contains(names, in.lock) || slices.Contains(here, in.installs) {
				continue
			}
			here = append(here, in.installs)
			lock, command := in.lock, in.command
			if i >= above {
				lock, command = path.Join(filepath.Base(folder), lock), strings.ReplaceAll(in.elsewhere, "%s", filepath.Base(folder))
			}
			if command != "" && !w.has(filepath.Join(folder, in.installs)) {
				lacks = append(lacks, Lack{What: "the packages of " + lock, Setup: command, Python: in.installs == ".venv", takesActive: in.installs == ".venv" && in.lock != "uv.lock"})
			}
		}
		if i < above {
			settled = here
		}
	}
	return lacks
}

// InstallsIntoActivePython reports whether the project's installer would point the user's active environment at a workspace.
func (w Workspace) InstallsIntoActivePython() bool {
	w.Worktree = false // so that nothing counts as there already
	return slices.ContainsFunc(w.lackedPackages(), func(lack Lack) bool { return lack.takesActive })
}

// isPlainName is true of a name that is only a name in every shell.
func isPlainName(name string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyz0123456789"
	name = strings.ToLower(name)
	return strings.Trim(name, letters+"._-") == "" && strings.IndexAny(name, letters) == 0
}

func (w Workspace) lackedPython(ctx context.Context, own string) []Lack {
	dir := w.Dir()
	for _, name := range []string{".venv", "venv"} {
		if own == "" && state.Exists(filepath.Join(w.Origin, name, "pyvenv.cfg")) {
			own = filepath.Join(dir, name)
		}
	}
	if own == "" || w.has(own) {
		return nil
	}
	place, err := filepath.Rel(dir, own)
	if err != nil || slices.ContainsFunc(strings.Split(place, string(filepath.Separator)), func(part string) bool {
		return part != ".." && !isPlainName(strings.TrimPrefix(part, "."))
	}) {
		place = ".venv"
	}
	if isConda(filepath.Join(w.Origin, place)) {
		return []Lack{{What: "a conda environment of its own", Setup: "conda env create --file environment.yml --prefix ./" + filepath.ToSlash(place), Python: true}}
	}
	rules := filepath.Join(place, ".gitignore")
	program, inside, ignoring := "python3", filepath.Join(place, "bin", "python"), "echo '*' >"+rules
	if runtime.GOOS == "windows" {
		program, inside, ignoring = "python", `.\`+filepath.Join(place, "Scripts", "python"), "Set-Content "+rules+" '*'"
	}
	steps := []string{fmt.Sprintf("%s -m venv %s", program, place)}
	if ignored, _ := gitops.Ours(dir).Ignored(ctx, []string{filepath.ToSlash(rules)}); len(ignored) == 0 { // or git add -A would commit it
		steps = append(steps, ignoring)
	}
	home := filepath.Dir(place) // of the package, in a repository of several
	if state.Exists(filepath.Join(dir, home, "requirements.txt")) {
		steps = append(steps, inside+" -m pip install -r "+filepath.Join(home, "requirements.txt"))
	}
	if state.Exists(filepath.Join(dir, home, "pyproject.toml")) || state.Exists(filepath.Join(dir, home, "setup.py")) {
		steps = append(steps, inside+" -m pip install -e "+strings.TrimSuffix("./"+filepath.ToSlash(home), "/."))
	}
	return []Lack{{What: "a Python virtual environment of its own", Setup: inTurn(steps), Python: true}}
}

// Setup is the one command that makes all that can be made.
func Setup(lacks []Lack) string {
	var steps []string
	for _, lack := range lacks {
		if lack.Setup != "" {
			steps = append(steps, lack.Setup)
		}
	}
	return inTurn(steps)
}

// inTurn joins commands for the user's shell. Windows PowerShell has no &&.
func inTurn(commands []string) string {
	if runtime.GOOS == "windows" {
		return strings.Join(commands, "; ")
	}
	return strings.Join(commands, " && ")
}

// lackedFiles is the ignored files that most projects cannot build without, unless the project has its list.
func (w Workspace) lackedFiles(ctx context.Context) (lacks []Lack) {
	inner, _ := state.Within(w.Checkout, w.Origin)
	var present []string
	for _, folder := range slices.Compact([]string{".", filepath.ToSlash(filepath.Clean(inner))}) {
		if state.Exists(filepath.Join(w.Checkout, folder, includeFile)) {
			return nil
		}
		for _, name := range []string{".env", ".env.local", "local.properties", "android/local.properties"} {
			name = path.Join(folder, name)
			if info, err := os.Stat(filepath.Join(w.Checkout, name)); err == nil && !info.IsDir() && !w.has(filepath.Join(w.Path, name)) {
				present = append(present, name)
			}
		}
	}
	ignored, _ := gitops.At(w.Checkout).Ignored(ctx, present) // it is only advice
	for _, name := range ignored {
		lacks = append(lacks, Lack{What: name, Include: name})
	}
	return lacks
}
