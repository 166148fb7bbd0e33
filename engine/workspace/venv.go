package workspace

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"multichat/engine/state"
)

// withoutEnvironments drops the files of Python's environments, and names those. One is bound to its place: its
// scripts, its activation and its editable installs hold full paths, so a copy would run the user's code and not the session's.
func withoutEnvironments(top string, files []string) (rest, environments []string) {
	known := map[string]bool{".": false}
	var isInOne func(name string) bool
	isInOne = func(name string) bool {
		is, ok := known[name]
		if !ok {
			if is = isInOne(path.Dir(name)); !is && isEnvironment(filepath.Join(top, name)) {
				is, environments = true, append(environments, name)
			}
			known[name] = is
		}
		return is
	}
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !isInPackages(file) && isInOne(path.Dir(file)) }), environments
}

func isEnvironment(dir string) bool {
	return state.Exists(filepath.Join(dir, "pyvenv.cfg")) || isConda(dir) || filepath.Base(dir) == "__pypackages__"
}

func isConda(dir string) bool { return state.Exists(filepath.Join(dir, "conda-meta")) }

// leaveOut says why, and leaves the advice to whoever knows the project's setup.
func (p *Plan) leaveOut(environments []string) string {
	p.LeftOut = filepath.Join(p.Path, environments[0])
	return fmt.Sprintf("Left out the Python environment %s named by %s: a copy would import the code in your checkout, and not this session's.",
		firstFew(environments), includeFile)
}
