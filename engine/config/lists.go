package config

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/shell"
)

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

func (s *Settings) checkAgents() error {
	for i, agent := range s.Agents {
		if agent.Name == "" || len(agent.Command) == 0 {
			return fmt.Errorf("agent %d needs both a name and a command", i+1)
		}
	}
	return nil
}
