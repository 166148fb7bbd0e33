package config

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/shell"

	"multichat/engine/state"
)

// Project is what the user wants run in each worktree of one project.
type Project struct {
	Path     string `json:"path"`
	Setup    string `json:"setup,omitempty"`
	Teardown string `json:"teardown,omitempty"`
}

// Agent is a terminal program that the dashboard offers to start.
type Agent struct {
	Name    string  `json:"name"`
	Command Command `json:"command"`
	// Resume continues its conversation, in place of what its profile would run.
	Resume Command `json:"resume,omitempty"`
	// Keep is the variables that it signs in with, which it gets though a backend names them too.
	Keep []string `json:"keep,omitempty"`
}

// Command is a program and its arguments. The file may spell it as a list of
// words, or as one line.
type Command []string

// UnmarshalJSON accepts both spellings.
func (c *Command) UnmarshalJSON(data []byte) error {
	var line string
	if json.Unmarshal(data, &line) != nil {
		return json.Unmarshal(data, (*[]string)(c))
	}
	words, err := ParseCommand(line)
	*c = words
	return err
}

// ParseCommand splits a line into words, which quotes hold together.
func ParseCommand(line string) (Command, error) {
	if filepath.Separator == '\\' {
		// There a backslash is part of a path and escapes nothing.
		line = strings.ReplaceAll(line, `\`, "\uE000")
	}
	words, err := shell.Fields(line, os.Getenv)
	for i := range words {
		words[i] = strings.ReplaceAll(words[i], "\uE000", `\`)
	}
	return words, err
}

// Folder is the project's path with a leading ~ spelled out.
func (p Project) Folder() string { return filepath.Clean(state.TypedPath(p.Path)) }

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
		if err := project.checkPath(); err != nil {
			return fmt.Errorf("project %d: %w", i+1, err)
		}
	}
	return nil
}

func (s *Settings) checkAgents() error {
	for i, agent := range s.Agents {
		if agent.Name == "" || len(agent.Command) == 0 {
			return fmt.Errorf("agent %d needs both a name and a command", i+1)
		}
	}
	return nil
}
