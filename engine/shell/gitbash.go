package shell

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"multichat/engine/classify"
	"multichat/engine/session"
)

// toolchains are the folders in which Git for Windows and MSYS2 keep native programs.
var toolchains = []string{"clangarm64", "mingw64", "ucrt64", "mingw32"}

// isGitBash reports a shell that lives in MSYS2's imitation of Unix, with paths of its own.
func isGitBash(syntax classify.Syntax) bool {
	return runtime.GOOS == "windows" && (syntax == classify.POSIX || syntax == classify.Zsh)
}

// unwrapGitBash does the work of Git's bin\bash.exe, which only prepares the
// environment and starts usr\bin\bash.exe. To end it would not end the shell.
func unwrapGitBash(path string, env []string) (string, []string) {
	root := filepath.Dir(filepath.Dir(path))
	if strings.EqualFold(filepath.Base(root), "usr") {
		root = filepath.Dir(root)
	}
	tools := []string{filepath.Join(root, "usr", "bin")}
	shell := filepath.Join(tools[0], filepath.Base(path))
	if !exists(shell) {
		return path, env
	}
	if at := slices.IndexFunc(toolchains, func(name string) bool { return exists(filepath.Join(root, name, "bin", "git.exe")) }); at >= 0 {
		tools = slices.Insert(tools, 0, filepath.Join(root, toolchains[at], "bin"))
		env = slices.Concat([]string{"MSYSTEM=" + strings.ToUpper(toolchains[at])}, env)
	}
	list, _ := lookupEnv(env, "PATH")
	dirs, at := strings.Split(list, ";"), 0
	if session.IsLinkFolder(dirs[0]) { // the shims stay first
		at = 1
	}
	return shell, append(without(env, "PATH"), "PATH="+strings.Join(slices.Insert(dirs, at, tools...), ";"))
}

// searchPath is a ready shell's PATH, as its system spells it. Git Bash has to fork
// for it, which is slow there, so it is not for every command.
func (d *driver) searchPath() string {
	if !isGitBash(d.shell.Syntax) {
		return d.state.path
	}
	return strings.ReplaceAll(filepath.FromSlash(d.ask("__mc_say __mc_path\n")), "\n", string(os.PathListSeparator))
}
