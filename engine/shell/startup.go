package shell

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"multichat/engine/classify"
	"multichat/engine/environ"
	"multichat/engine/host"
	"multichat/engine/proc"
	"multichat/engine/session"
)

// A session's shell reads no start-up file, so a tool that the user has in every terminal may be missing.
// startupPaths finds that out, by running the user's shells once a program has not been found.
type startupPaths struct {
	asked   bool
	folders []startupFolder
}

type startupFolder struct{ dir, file string }

// saysNotFound goes by words too, since PowerShell has no exit code for it, and make and a pipe hide that.
func saysNotFound(code int, output string) bool {
	return code == 127 || slices.ContainsFunc([]string{"command not found", "Error 127", "is not recognized as", "CommandNotFoundException"},
		func(words string) bool { return strings.Contains(output, words) })
}

// hint explains output that saysNotFound, if it names a program that only a start-up file puts on the PATH.
func (s *startupPaths) hint(ctx context.Context, owner *host.Host, shell Shell, path, output string) []string {
	if !s.asked {
		s.folders = askShells(ctx, owner, shell)
		s.asked = ctx.Err() == nil
	}
	names := strings.FieldsFunc(output, func(r rune) bool { return strings.ContainsRune(" \t\r\n:'\"`‘’", r) })
	for _, name := range slices.Backward(names) {
		for _, folder := range s.folders {
			if _, err := proc.Find("", filepath.Join(folder.dir, name)); err != nil || !host.IsName(name) {
				continue
			}
			inCheckout := strings.HasPrefix(folder.dir, owner.Record().Workspace.Origin+string(os.PathSeparator))
			if _, isThere := session.RealToolOn(path, name); isThere || inCheckout {
				continue
			}
			rest := cmp.Or(environ.Get(owner.Project().Env.Pairs(), "PATH"), "${PATH}")
			return []string{
				fmt.Sprintf("%s is in %s, which only your %s puts on the PATH. A session reads no start-up file. To mend that here, run: %s",
					name, folder.dir, folder.file, strings.TrimSpace(prependToPath(shell.Syntax, folder.dir))),
				"To mend it for every new session: " + owner.SetCommand("--env", "PATH="+folder.dir+string(os.PathListSeparator)+rest),
			}
		}
	}
	return nil
}

const pathFollows = "multichat-path-follows"

// askShells starts the session's shell as a terminal would, and the user's own as a login would.
func askShells(ctx context.Context, owner *host.Host, shell Shell) (folders []startupFolder) {
	env := owner.Env()
	known := filepath.SplitList(environ.Get(env, "PATH"))
	ask := func(file, program string, args ...string) {
		for _, dir := range pathOf(ctx, owner, program, args) {
			if filepath.IsAbs(dir) && !slices.Contains(known, dir) {
				known, folders = append(known, dir), append(folders, startupFolder{dir, file})
			}
		}
	}
	show := "echo; echo " + pathFollows + "; printenv PATH"
	switch {
	case shell.Syntax == classify.Cmd:
	case shell.Syntax == classify.PowerShell:
		ask("PowerShell profile", shell.Path, "-NoLogo", "-NonInteractive", "-Command", "'"+pathFollows+"'; $env:PATH")
	case isGitBash(shell.Syntax):
		ask(".bashrc", shell.Path, "-i", "-c", "echo; echo "+pathFollows+`; cygpath -wp "$PATH"`)
	case shell.Name != "sh":
		ask("."+shell.Name+"rc", shell.Path, "-i", "-c", show)
	}
	if login := environ.Get(env, "SHELL"); filepath.IsAbs(login) && os.PathSeparator == '/' {
		ask(filepath.Base(login)+" profile", login, "-l", "-i", "-c", show)
	}
	return folders
}

// pathOf gives a shell no terminal and no input, and kills it if its start-up files take long.
func pathOf(ctx context.Context, owner *host.Host, program string, args []string) []string {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	var out bytes.Buffer
	group := owner.NewGroup()
	cmd := proc.Command(program, args...)
	cmd.Dir, _ = os.UserHomeDir() // where no hook adds a project's folders
	cmd.Env, cmd.Stdout, cmd.WaitDelay = owner.Env(), &out, 100*time.Millisecond
	if group.StartIsolated(cmd) != nil {
		return nil
	}
	defer context.AfterFunc(ctx, func() { _ = proc.Stop(group.Members, 0) })()
	_ = cmd.Wait() // what it printed counts
	_, after, _ := strings.Cut(out.String(), pathFollows)
	line, _, _ := strings.Cut(strings.TrimSpace(after), "\n")
	return filepath.SplitList(strings.TrimSpace(line))
}
