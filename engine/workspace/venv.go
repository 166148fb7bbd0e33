package workspace

import (
	"fmt"
	"path"
	"path/filepath"
	"runtime"
	"slices"

	"multichat/engine/plain"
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

func (p *Plan) environmentNote(environments []string) string {
	return fmt.Sprintf("Left out the Python environment %s named by %s: a copy would import the code in your checkout, and not this session's. "+
		"To have each new session make its own: %s", firstFew(environments), includeFile,
		plain.Typed("multichat", "project", "set", filepath.ToSlash(p.Origin), "--setup", p.environmentCommand(environments[0])))
}

// environmentCommand makes an environment like the user's, from the folder in which a setup runs.
func (p *Plan) environmentCommand(environment string) string {
	has := func(name string) bool { return state.Exists(filepath.Join(p.Dir(), name)) }
	place, _ := filepath.Rel(p.Dir(), filepath.Join(p.Path, environment))
	place = filepath.ToSlash(place)
	switch {
	case has("pixi.lock"):
		return "pixi install"
	case isConda(filepath.Join(p.location.Top, environment)):
		return "conda env create --file environment.yml --prefix ./" + place
	case has("uv.lock"):
		return "uv sync"
	case has("poetry.lock"):
		return "poetry install"
	case has("pdm.lock"):
		return "pdm install"
	}
	python, own, install := "python3", place+"/bin/python", "-e ."
	if runtime.GOOS == "windows" {
		python, own = "python", "./"+place+"/Scripts/python"
	}
	if !has("pyproject.toml") && !has("setup.py") {
		install = "-r requirements.txt"
	}
	return fmt.Sprintf("%s -m venv %s && %s -m pip install %s", python, place, own, install)
}
