package host

import (
	"os"
	"os/exec"
	"path/filepath"

	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/engine/session"
	"multichat/engine/state"
)

// Program is what a session runs on its terminal, or beside its own work.
type Program struct {
	Args []string
	// Path is where Args[0] was found before the session was made.
	Path string
}

// Find looks a program up: a name on the PATH, or a path from the project's folder.
func Find(args []string, project string) (Program, error) {
	name := args[0]
	if name == "multichat" { // which a session has on its PATH, though the user may not
		path, err := os.Executable()
		return Program{args, path}, err
	}
	dir := state.TypedPath(project)
	path, err := proc.Find(dir, name)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err == nil {
		err = proc.Command(path, args[1:]...).Err
	}
	return Program{args, path}, err
}

func isRelative(name string) bool { return !filepath.IsAbs(name) && filepath.Base(name) != name }

func (p Program) String() string { return plain.Command(p.Args) }

// Command prefers the workspace's copy of a project's script, and a tool's shim.
func (p Program) Command(owner *session.Owner, env []string) *exec.Cmd {
	path := p.Path
	if name := p.Args[0]; !filepath.IsAbs(name) {
		dir := owner.Dir()
		if !isRelative(name) {
			dir = session.LinkFolder(env)
		}
		if nearer, err := proc.Find("", filepath.Join(dir, name)); err == nil {
			path = nearer
		}
	}
	cmd := proc.Command(path, p.Args[1:]...)
	cmd.Args[0], cmd.Dir, cmd.Env = p.Args[0], owner.Dir(), session.ForProgram(env, path)
	return cmd
}
