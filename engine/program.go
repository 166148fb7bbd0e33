package engine

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"multichat/engine/host"
	"multichat/engine/proc"
	"multichat/engine/shell"
	"multichat/engine/state"
)

// resolveShell gives a program its Path if it is a shell: the one named, or with no
// args the user's own. Any other is left for the session to find.
func resolveShell(args []string, shellName string) (host.Program, error) {
	switch {
	case len(args) > 0 && mayBeWSL(args[0]):
		found, err := shell.Find(args[0])
		return host.Program{Args: args, Path: found.Path}, err
	case len(args) > 0:
		return host.Program{Args: args}, nil
	}
	// On a terminal any shell will do, not only those that a chat can drive.
	if own, err := proc.Find("", os.Getenv("SHELL")); err == nil && shellName == "" && !mayBeWSL(filepath.Base(own)) {
		return host.Find([]string{own}, ".")
	}
	found, err := shell.Find(shellName)
	return host.Program{Args: []string{found.Path}, Path: found.Path}, err
}

// mayBeWSL reports whether the PATH could lead a name to WSL's bash, which is
// another machine: it has neither the session's variables nor its paths.
func mayBeWSL(name string) bool {
	return runtime.GOOS == "windows" && strings.TrimSuffix(strings.ToLower(name), ".exe") == "bash"
}

// findHosted refuses a program before a session is made for it, unless the project's own PATH may have it.
func (e *Engine) findHosted(args []string, dir string) (host.Program, error) {
	program, err := host.Find(args, dir)
	if program.Path == "" && host.IsName(args[0]) {
		if absolute, _ := filepath.Abs(state.TypedPath(dir)); e.Settings.Current().ProjectAt(absolute, "").Env.Has("PATH") {
			return program, nil
		}
	}
	return program, err
}

// terminalProgram is what a session's own terminal runs in dir.
func (e *Engine) terminalProgram(args []string, shellName, dir string) (host.Program, error) {
	program, err := resolveShell(args, shellName)
	if err == nil && program.Path == "" {
		return e.findHosted(program.Args, dir)
	}
	return program, err
}
