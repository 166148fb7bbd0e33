package environ

import (
	"path/filepath"
	"slices"
	"strings"

	"multichat/engine/state"
)

// Missing is what the starter's variables led to, and the workspace does not have.
type Missing struct {
	// Python is the starter's virtual environment, and OwnPython where the session's is expected.
	Python, OwnPython string
	// Variables lead to other such things.
	Variables []Moved
}

// Moved is a variable, and a path that it has since its move.
type Moved struct{ Name, Path string }

// Still is what has not been made since, and the names of those variables.
func (m Missing) Still() (python string, names []string) {
	if m.Python != "" && !state.Exists(m.OwnPython) {
		python = m.Python
	}
	for _, variable := range m.Variables {
		if !state.Exists(variable.Path) && !slices.Contains(names, variable.Name) {
			names = append(names, variable.Name)
		}
	}
	return python, names
}

// Adopt applies the moves to every variable. An active virtual environment that imports code from
// a moved folder is moved too, to ownPython, wherever it lies. It may write Python modules in aliases.
func (m *Mover) Adopt(inherited []string, ownPython, aliases string) (env []string, missing Missing, _ error) {
	shared, sources := m.followPython(inherited, ownPython)
	for _, pair := range inherited {
		name, value, _ := strings.Cut(pair, "=")
		if name == "" { // Windows keeps each drive's folder in such a one
			env = append(env, pair)
			continue
		}
		moved := m.Value(value)
		if moved != value && m.note(&missing, name, value) {
			continue // installers take a virtual environment's variable at its word
		}
		env = append(env, name+"="+moved)
	}
	if slices.Contains(shared, filepath.Clean(Get(env, "CONDA_PREFIX"))) { // or Poetry would point it at the workspace
		env = Without(env, condaMarks...)
	}
	folders, err := pythonPath(sources, aliases)
	if len(folders) > 0 {
		env = With(env, "PYTHONPATH", strings.Join(append(filepath.SplitList(Get(env, "PYTHONPATH")), folders...), listSeparator))
	}
	return env, missing, err
}

// note enters what a variable has lost by its move, and reports whether all of it is a virtual environment.
func (m *Mover) note(missing *Missing, name, value string) (isPython bool) {
	for _, path := range filepath.SplitList(value) {
		moved := m.Path(path)
		switch {
		case moved == path || m.stat(path) == nil || state.Exists(moved):
		case isVirtual(path):
			missing.Python, missing.OwnPython, isPython = path, moved, path == value
		case isVirtual(filepath.Dir(path)):
			missing.Python, missing.OwnPython = filepath.Dir(path), filepath.Dir(moved)
		case !slices.Contains([]string{"_", "PWD", "OLDPWD"}, name):
			missing.Variables = append(missing.Variables, Moved{name, moved})
		}
	}
	return isPython
}
