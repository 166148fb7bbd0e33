package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"multichat/engine/state"
)

// Project is what the user wants for the sessions of one project.
type Project struct {
	Path     string     `json:"path"`
	Setup    string     `json:"setup,omitempty"`
	Teardown string     `json:"teardown,omitempty"`
	Check    string     `json:"check,omitempty"`
	Env      Variables  `json:"env,omitempty"`
	Ports    []PortName `json:"ports,omitempty"`
	// Remote is false where a remote chat's file tools must not reach the folder. Left out, they may.
	Remote *bool `json:"remote,omitempty"`
}

// Folder is the project's path with a leading ~ spelled out.
func (p Project) Folder() string { return filepath.Clean(state.TypedPath(p.Path)) }

// Validate refuses an entry that no session could start with.
func (p Project) Validate() error {
	return cmp.Or(p.checkPath(), checkPorts(p.Ports), p.Env.check(p.Ports))
}

func (p Project) checkPath() error {
	switch {
	case strings.ContainsFunc(p.Path, unicode.IsControl): // as "C:\new\tools" has
		return fmt.Errorf(`%q has a control character: write a path's \ as \\ or /`, p.Path)
	case !filepath.IsAbs(p.Folder()):
		return fmt.Errorf("%q is not an absolute path", p.Path)
	}
	return nil
}

// ProjectAt returns the entry for dir, or for the nearest folder above it that
// is no higher than top. It is empty if there is none.
func (s Settings) ProjectAt(dir, top string) Project {
	for ; len(dir) >= len(top); dir = filepath.Dir(dir) {
		here, _ := os.Stat(dir)
		for _, project := range s.Projects {
			if there, err := os.Stat(project.Folder()); err == nil && os.SameFile(here, there) {
				return project
			}
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return Project{}
}

func (s *Settings) checkProjects() error {
	for i, project := range s.Projects {
		s.Projects[i].Ports = SplitPorts(project.Ports)
		if err := s.Projects[i].Validate(); err != nil {
			return fmt.Errorf("project %d: %w", i+1, err)
		}
	}
	return nil
}
