// Package shell runs a session's commands in one persistent real shell, and
// speaks the reply protocol to the chat or person who sends them.
//
// From the outside in: a screen (pipe or terminal) carries text; the
// conversation decides what runs and when to reply; the runner does one task at
// a time, with its resources; the driver keeps a shell alive, and a dialect
// knows how to talk to it. A session that tools drive has a toolServer in
// place of the screen and the conversation.
package shell

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"multichat/engine/classify"
	"multichat/engine/fault"
	"multichat/engine/proc"
)

// Shell is an installed shell that a session can drive.
type Shell struct {
	Name   string
	Path   string
	Syntax classify.Syntax
}

// Names lists the shells, as --shell spells them.
func Names() []string { return []string{"bash", "zsh", "sh", "pwsh", "powershell", "cmd"} }

// Syntax is how the named shell reads a line. It need not be installed.
func Syntax(name string) (classify.Syntax, error) {
	switch baseName(name) {
	case "bash", "sh", "dash":
		return classify.POSIX, nil
	case "zsh":
		return classify.Zsh, nil
	case "pwsh", "powershell":
		return classify.PowerShell, nil
	case "cmd":
		return classify.Cmd, nil
	}
	return "", fault.Invalid("SHELL_UNKNOWN", "%q is not a shell that a session can drive", name).
		Next("Pass --shell with one of %s, or with the path of one.", strings.Join(Names(), ", "))
}

// Find looks a shell up by name or path. With no name it is the user's own if
// that is one of Names, or else the system's usual one.
func Find(name string) (Shell, error) {
	if name != "" {
		return find(name)
	}
	if own, err := find(os.Getenv("SHELL")); err == nil {
		return own, nil
	}
	var err error
	for _, usual := range usualShells() {
		var found Shell
		if found, err = find(usual); err == nil {
			return found, nil
		}
	}
	return Shell{}, err
}

func find(name string) (Shell, error) {
	syntax, err := Syntax(name)
	if err != nil {
		return Shell{}, err
	}
	var path string
	if filepath.Base(name) == name {
		path, err = locate(baseName(name))
	} else {
		path, err = proc.Find("", name)
	}
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if fault.Is(err, "PROGRAM_NOT_FOUND") {
		err = errors.New("there is no such program")
	}
	if err != nil {
		return Shell{}, fault.Invalid("SHELL_NOT_FOUND", "cannot find the shell %s: %w", name, err).
			Next("Install it, or pass --shell with its path or with another shell.")
	}
	if isGitBash(syntax) && isWSL(path) {
		return Shell{}, fault.Invalid("SHELL_IS_WSL", "%s enters WSL, where a session can neither see nor stop what runs", path).
			Next("Pass --shell bash for that of Git for Windows, or run MultiChat's Linux build inside WSL.")
	}
	return Shell{Name: baseName(name), Path: path, Syntax: syntax}, nil
}

func baseName(path string) string {
	name := strings.ToLower(filepath.Base(path))
	if extension := filepath.Ext(name); extension == ".exe" || extension == ".cmd" || extension == ".bat" {
		return strings.TrimSuffix(name, extension)
	}
	return name
}
