package shell

import (
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"multichat/engine/classify"
	"multichat/engine/session"
)

// A dialect is how one family of shells is driven. The shell reads requests
// from one private pipe and answers each with a report on another, between two
// tokens. Its output is never searched for anything.
type dialect interface {
	// launch prepares the process, and the request that brings it to from.
	launch(w wiring, from state) (cmd *exec.Cmd, request string, err error)
	// run is the requests for one command. The last one's report tells its end.
	run(c command, last state) (requests []string, err error)
	// parse reads the report of launch or run.
	parse(report string) state
	// after completes now, the state that c reported, with what a report cannot tell.
	after(c command, last, now state) state
	// remains is what can be had of a shell that has ended during c, or before any.
	remains(c command, last state, code int) state
	// variable is the request whose report is "=" and a variable's value, or
	// empty if it is not set. A dialect that reports env needs none.
	variable(name string) string
	// definitions is the request whose report is a script that sets what is too
	// dear to report after each command. A dialect that reports it all needs none.
	definitions() string
	// stop is how a running command is aborted.
	stop() stopping
}

// wiring is the shell's side of everything that connects it to its driver.
type wiring struct {
	requests, reports *os.File
	token             string
	env               []string
	stdin             *os.File // for PowerShell, which cannot redirect input
}

// A command is one complete command for a shell.
type command struct {
	text  string
	stdin string // the path of a named pipe; by default there is no input
	// follow, if set, is given the pipe of requests after this last one, as the command's input.
	follow func(io.WriteCloser)
	// questions is where the questions go that it asks on its console.
	questions questionRoute
	// verbatim is set if it is the session's own, and not as a user would type it.
	verbatim bool
	// lasting is set if another shell takes over should the command end this one.
	lasting  bool
	ofScript bool
	whole    bool // it is a whole script, and no line of one
}

// A state is what a shell reported last: enough to start another like it.
type state struct {
	code int
	dir  string
	// cutShort is set if the command stopped where a script would have ended,
	// in a shell that lives on. exitRan is set too if that was by exit.
	cutShort, exitRan bool

	path   string   // its PATH
	serial string   // the exported ANDROID_SERIAL
	env    []string // where it is reported as a list
	script string   // what else restores PowerShell
	posix  posixState
	lost   loss
}

type stopping int

const (
	byRestart stopping = iota
	bySignal
	byRequest
)

func (s Shell) dialect(script *scriptFile) dialect {
	switch s.Syntax {
	case classify.PowerShell:
		return powerShell{s}
	case classify.Cmd:
		return cmdShell{s, script}
	}
	return posixShell{s, script}
}

// environment adds to env what keeps programs from waiting for a person who is
// not there. A later entry wins over an earlier one.
func environment(sh Shell, env []string) []string {
	if when, _ := lookupEnv(env, "SSH_ASKPASS_REQUIRE"); when != "force" { // else a script answers
		env = append(without(env, "SSH_ASKPASS"), "SSH_ASKPASS_REQUIRE=never")
	}
	return systemEnv(sh, slices.Concat([]string{"PYTHONUNBUFFERED=1"}, session.ForProgram(env, sh.Path), []string{
		"GIT_EDITOR=true", "GIT_SEQUENCE_EDITOR=true", "GIT_PAGER=cat", "PAGER=cat",
		"GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never",
		"__SuppressAnsiEscapeSequences=1", // PowerShell 7 colours its errors even in a pipe
	}))
}

// lookupEnv ignores case, as Windows and PowerShell do.
func lookupEnv(env []string, name string) (string, bool) {
	for _, entry := range slices.Backward(env) {
		if key, value, _ := strings.Cut(entry, "="); strings.EqualFold(key, name) {
			return value, true
		}
	}
	return "", false
}

func without(env []string, name string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		key, _, _ := strings.Cut(entry, "=")
		return strings.EqualFold(key, name)
	})
}
