package host

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"multichat/engine/environ"
	"multichat/engine/fault"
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

// Command is the program as a session runs it.
func (p Program) Command(owner *session.Owner, env []string) *exec.Cmd {
	path, err := p.placeIn(owner.Dir(), env)
	cmd := proc.Command(path, p.Args[1:]...)
	cmd.Args[0], cmd.Dir, cmd.Env = p.Args[0], owner.Dir(), session.ForProgram(env, path)
	cmd.Err = cmp.Or(err, cmd.Err)
	return cmd
}

// placeIn prefers the workspace's copy of a project's script, and a tool's shim.
func (p Program) placeIn(dir string, env []string) (string, error) {
	name := p.Args[0]
	if filepath.IsAbs(name) {
		return p.Path, nil
	}
	if !isRelative(name) {
		dir = session.LinkFolder(env)
	}
	if nearer, err := proc.Find("", filepath.Join(dir, name)); err == nil {
		return nearer, nil
	}
	if !isRelative(name) {
		return p.PastShims(env)
	}
	if _, isVirtual := environ.InVirtual(p.Path); isVirtual {
		return "", onlyTheUsers(name, p.Path)
	}
	return p.Path, nil
}

// PastShims looks a name up again on the session's PATH, which does not lead into the user's checkout.
func (p Program) PastShims(env []string) (string, error) {
	name := p.Args[0]
	starters, err := proc.Find("", name)
	if p.Path != "" && p.Path != starters { // a shell, which was found by other means
		return p.Path, nil
	}
	if own, found := session.RealToolOn(environ.Get(env, "PATH"), name); found {
		return own, nil
	}
	if errors.Is(err, exec.ErrNotFound) && !strings.Contains(name, " ") {
		err = fault.From(err).Next("A session has the PATH of whoever started it, and reads no start-up file such as .bashrc. " +
			"Give the program's full path, or add its folder to PATH with multichat project set --env.")
	}
	return "", cmp.Or(err, onlyTheUsers(name, starters))
}

func onlyTheUsers(name, path string) error {
	return fault.Invalid("PROGRAM_NOT_FOUND", "cannot run %q: the workspace has none, and %s belongs to your own checkout", name, path).
		Next("Have each workspace install its own: multichat project set --setup COMMAND. To run yours all the same, give its full path.")
}

// IsName reports whether a program is to be looked up on a PATH.
func IsName(program string) bool { return program != "" && filepath.Base(program) == program }
