package pane

import (
	"path/filepath"
	"slices"

	"multichat/tui/kit"
)

// Projects are the folders worth offering: this one, and those in use or in the settings.
func (c *Context) Projects() []kit.Choice {
	paths := []string{c.Folder}
	for _, v := range c.Sessions() {
		paths = append(paths, v.Project)
	}
	for _, project := range c.Settings().Projects {
		paths = append(paths, project.Folder())
	}
	var choices []kit.Choice
	for _, path := range paths {
		if choice := (kit.Choice{Name: filepath.Base(path), Value: path}); path != "" && !slices.Contains(choices, choice) {
			choices = append(choices, choice)
		}
	}
	return choices
}
