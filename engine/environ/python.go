package environ

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"multichat/engine/state"
)

// A Python leads to a checkout by more than its place: an editable install
// writes the path of the sources among its packages.

func isVirtual(dir string) bool { return state.Exists(filepath.Join(dir, "pyvenv.cfg")) }

// InVirtual is the virtual environment that a program belongs to, if any.
func InVirtual(program string) (string, bool) {
	dir := filepath.Dir(filepath.Dir(program))
	return dir, isVirtual(dir)
}

// A source is where an editable install finds code: a folder of packages, or with a name that one package or module.
type source struct{ name, path string }

// followPython looks at each Python that the variables name. A virtual one with sources in a moved folder gets a move of
// its own. Any other cannot be done without. Those are returned as shared, with their sources' new places, to go before them.
func (m *Mover) followPython(env []string, ownPython string) (shared []string, sources []source) {
	for _, prefix := range m.prefixes(env) {
		for _, s := range editableSources(prefix) {
			switch moved := (source{s.name, m.Path(s.path)}); {
			case moved == s:
			case isVirtual(prefix):
				m.add(Move{prefix, ownPython})
			case !slices.Contains(sources, moved):
				shared, sources = append(shared, prefix), append(sources, moved)
			}
		}
	}
	return shared, sources
}

// prefixes lists where a Python may be: around each folder of the PATH, and in a virtual environment that any variable names.
func (m *Mover) prefixes(env []string) (prefixes []string) {
	add := func(path, prefix string) {
		if !slices.Contains(prefixes, prefix) && m.Path(path) == path {
			prefixes = append(prefixes, prefix)
		}
	}
	for _, dir := range filepath.SplitList(Get(env, "PATH")) {
		prefix := filepath.Clean(dir)
		if runtime.GOOS != "windows" || slices.Contains([]string{"scripts", "shims"}, strings.ToLower(filepath.Base(prefix))) {
			prefix = filepath.Dir(prefix)
		}
		if isNear(dir) {
			add(dir, prefix)
		}
	}
	for _, pair := range env {
		if _, value, _ := strings.Cut(pair, "="); !isNear(value) || m.stat(value) == nil {
			continue
		} else if isVirtual(value) {
			add(value, filepath.Clean(value))
		} else if prefix, ok := InVirtual(value); ok {
			add(value, prefix)
		}
	}
	return prefixes
}

// packageFolders are where Pythons keep their packages, from a prefix: its own, and those
// behind the shims and links of pyenv, asdf, mise, pipx and uv.
func packageFolders() []string {
	if runtime.GOOS == "windows" {
		return []string{"Lib/site-packages", "site-packages", "versions/*/Lib/site-packages", "installs/python/*/Lib/site-packages"}
	}
	folders := []string{"lib/python*/*-packages"}
	for _, pythons := range []string{"versions", "installs/python", "pipx/venvs", "share/pipx/venvs", "share/uv/tools"} {
		folders = append(folders, pythons+"/*/lib/python*/site-packages")
	}
	return folders
}

// editableSources is the folders from which the Python at prefix imports, besides its own.
func editableSources(prefix string) (sources []source) {
	root := os.DirFS(prefix)
	for _, pattern := range packageFolders() {
		folders, _ := fs.Glob(root, pattern)
		for _, folder := range folders {
			names, _ := state.List(filepath.Join(prefix, folder))
			for _, name := range names {
				isFinder := strings.HasPrefix(name, "__editable__") && strings.HasSuffix(name, "_finder.py")
				if !isFinder && !strings.HasSuffix(name, ".pth") {
					continue
				}
				text, _ := fs.ReadFile(root, folder+"/"+name) // Python could not read it either
				sources = append(sources, sourcesIn(string(text), isFinder)...)
			}
		}
	}
	return sources
}

func sourcesIn(text string, isFinder bool) (sources []source) {
	for line := range strings.Lines(text) {
		switch line = strings.TrimSpace(line); {
		case isFinder && strings.HasPrefix(line, "MAPPING"): // setuptools' table from each package to its place
			for _, match := range regexp.MustCompile(`'([\w.]+)': (?:'([^']+)'|"([^"]+)")`).FindAllStringSubmatch(line, -1) {
				sources = append(sources, source{match[1], strings.ReplaceAll(match[2]+match[3], `\\`, `\`)})
			}
		case isFinder || !filepath.IsAbs(line):
		case strings.HasPrefix(filepath.Base(line), "__editable__."):
			sources = append(sources, linkedSources(line)...)
		default:
			sources = append(sources, source{path: line})
		}
	}
	return sources
}

// linkedSources reads setuptools' strict form: a folder in the checkout, with a link to each file.
func linkedSources(dir string) []source {
	sources := []source{{path: dir}}
	names, _ := state.List(dir)
	for _, name := range names {
		if file, err := os.Readlink(filepath.Join(dir, name, "__init__.py")); err == nil {
			sources = append(sources, source{name, filepath.Dir(file)})
		} else if file, err := os.Readlink(filepath.Join(dir, name)); err == nil && strings.HasSuffix(name, ".py") {
			sources = append(sources, source{strings.TrimSuffix(name, ".py"), strings.TrimSuffix(file, ".py")})
		}
	}
	return sources
}

// condaMarks say that a conda environment is active. conda fails if only some are set.
var condaMarks = []string{"CONDA_PREFIX", "CONDA_DEFAULT_ENV", "CONDA_SHLVL"}

// WithoutActivePython keeps installers from a Python environment outside workspace, if they would take it. It stays on the PATH.
func WithoutActivePython(env []string, workspace string, wouldTake func() bool) []string {
	for _, marks := range [][]string{{"VIRTUAL_ENV"}, condaMarks} {
		active := Get(env, marks[0])
		if _, isOwn := state.Within(workspace, active); active != "" && !isOwn && wouldTake() {
			env = Without(env, marks...)
		}
	}
	return env
}
