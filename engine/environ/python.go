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

// followPython looks at each Python on the PATH. A virtual one with sources in a moved folder gets a move
// of its own. Any other cannot be done without, so its sources' new places are returned, to go before them.
func (m *Mover) followPython(env []string, ownPython string) (sources []string) {
	var seen []string
	for _, dir := range filepath.SplitList(Get(env, "PATH")) {
		prefix := filepath.Clean(dir)
		if runtime.GOOS != "windows" || slices.Contains([]string{"scripts", "shims"}, strings.ToLower(filepath.Base(prefix))) {
			prefix = filepath.Dir(prefix)
		}
		if !filepath.IsAbs(prefix) || m.Path(dir) != dir || slices.Contains(seen, prefix) {
			continue
		}
		seen = append(seen, prefix)
		for _, source := range editableSources(prefix) {
			switch moved := m.Path(source); {
			case moved == source:
			case isVirtual(prefix):
				m.add(Move{prefix, ownPython})
			case !slices.Contains(sources, moved):
				sources = append(sources, moved)
			}
		}
	}
	return sources
}

// packageFolders are where a Python keeps its packages, from its prefix. The last of each is pyenv's.
func packageFolders() []string {
	if runtime.GOOS == "windows" {
		return []string{"Lib/site-packages", "site-packages", "versions/*/Lib/site-packages"}
	}
	return []string{"lib/python*/*-packages", "versions/*/lib/python*/site-packages"}
}

// editableSources is the folders from which the Python at prefix imports, besides its own.
func editableSources(prefix string) (sources []string) {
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

func sourcesIn(text string, isFinder bool) (sources []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); !isFinder && filepath.IsAbs(line) {
			sources = append(sources, line)
		} else if isFinder && strings.HasPrefix(line, "MAPPING") {
			// setuptools' table from each package to its folder
			for _, match := range regexp.MustCompile(`['"]: (?:'([^']+)'|"([^"]+)")`).FindAllStringSubmatch(line, -1) {
				sources = append(sources, filepath.Dir(strings.ReplaceAll(match[1]+match[2], `\\`, `\`)))
			}
		}
	}
	return sources
}
