package config

// Variables are what a project's sessions get in their environment, by name.
type Variables map[string]string

func (v Variables) check() error { return nil }
