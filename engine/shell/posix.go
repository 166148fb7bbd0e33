package shell

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"multichat/engine/classify"
	"multichat/engine/proc"
)

//go:embed posix.sh
var posixFunctions string

//go:embed posix.zsh
var zshFunctions string

// posixShell drives bash, zsh and sh. Each command is sourced from a file at
// the top level, so that whatever it declares lasts.
type posixShell struct {
	Shell
	script *scriptFile
}

// A shell reads a pipe one byte at a time, so the requests are kept short. The
// report has a line of its own, since an error may discard the rest of one.
const (
	// Tracing is off between commands, or it would show the requests.
	posixEnd = `{ __mc_last=$? __mc_flags=$-; set +xv; eval "$__mc_report"; } >/dev/null 2>&1` + "\n"
	// A command that ends in "false && x" must not fail the "." under set -e.
	// One that does not get this far has been cut short.
	posixTrailer = "\n{ __mc_code=$?%s; } 2>/dev/null\n"
)

func (p posixShell) launch(w wiring, from state) (*exec.Cmd, string, error) {
	var args []string
	switch p.Name {
	case "bash":
		args = []string{"--noprofile", "--norc"}
	case "zsh":
		args = []string{"-f"}
	}
	path := p.Path
	if isGitBash(p.Syntax) {
		path, w.env = unwrapGitBash(path, w.env)
	}
	cmd := proc.Command(path, args...)
	cmd.Args[0] = p.Name // by which it names itself in its errors
	cmd.Stdin, cmd.Stderr, cmd.Env = w.requests, w.reports, w.env

	var request strings.Builder
	half := len(w.token) / 2
	request.WriteString(strings.NewReplacer("@HEAD@", w.token[:half], "@TAIL@", w.token[half:], "@FD@", p.descriptor()).Replace(posixFunctions))
	if p.Syntax == classify.Zsh {
		request.WriteString(zshFunctions)
	}
	if startingFolder(from.dir) != from.dir {
		fmt.Fprintf(&request, "cd %s\n", singleQuoted(from.dir))
	}
	if from.posix.flavour != "" {
		request.WriteString(from.posix.restoration(w.env))
	}
	fmt.Fprintf(&request, "__mc_file=%s\n%s", singleQuoted(filepath.ToSlash(p.script.path)), posixEnd)
	return cmd, request.String(), nil
}

// descriptor is where reports leave. Scripts take theirs from 3 to 9, and only bash can name a higher one.
func (p posixShell) descriptor() string {
	if p.Name == "bash" {
		return "87"
	}
	return "8"
}

func (p posixShell) run(c command, last state) ([]string, error) {
	text, before := p.adapt(c, last.posix)
	for _, flag := range "vx" {
		if strings.ContainsRune(last.posix.flags, flag) {
			text = fmt.Sprintf("set -%c; %s", flag, text)
		}
	}
	_ = os.Remove(p.script.exitStatePath()) // a trap that EXIT shares with a signal may have left one
	stdin := "/dev/null"
	if c.stdin != "" {
		stdin = singleQuoted(c.stdin)
	}
	end := "\n" + posixEnd
	if c.follow != nil { // it first gives up the pipe, so that no line of input can be taken for a request
		before, stdin, end = "exec 7<&0 </dev/null; "+before, "&7 7<&-", `; exit "${__mc_code:-$?}"`+"\n"
	}
	source := fmt.Sprintf(`. "$__mc_file" <%s %s>&-`, stdin, p.descriptor())
	begin := fmt.Sprintf("__mc_begin %d && :;", last.code&0xff) + last.posix.replayPipeline(c.text, last.code)
	var request, pipes string
	switch {
	case p.Syntax == classify.Zsh:
		request = fmt.Sprintf("{ %s %s } always { { TRY_BLOCK_ERROR=0 TRY_BLOCK_INTERRUPT=0 } 2>/dev/null }", begin, source)
	case p.Name == "bash", last.posix.isOldBash(): // under "command", an exec there makes the redirections last
		request = begin + source
	default: // without "command", a syntax error ends sh
		request = begin + "command " + source
	}
	if name := last.posix.flavour.pipeStatus(); name != "" {
		pipes = ` __mc_pipes=("${` + name + `[@]}")`
	}
	return []string{before + request + end}, p.script.write(strings.TrimSuffix(text, "\n") + fmt.Sprintf(posixTrailer, pipes))
}

func (posixShell) variable(name string) string {
	if !syntax.ValidName(name) {
		return ""
	}
	return fmt.Sprintf(`__mc_say __mc_value "${%s+=}${%[1]s-}"`+"\n", name)
}

func (posixShell) definitions() string { return "" }

func (posixShell) stop() stopping {
	if proc.CanInterrupt {
		return bySignal
	}
	return byRestart
}

func singleQuoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
