package shell

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"multichat/engine/classify"
)

// A cause is why the commands after a task do not run.
type cause struct {
	what    string // empty if the task's own output has said it
	restart string // what the next shell has, and lacks
}

func (t *transcript) noteCause(c cause) {
	switch {
	case c.restart != "":
		t.note("%s, and %s", c.what, c.restart)
	case c.what != "":
		t.note("%s.", c.what)
	}
}

// A loss is what a shell would not get back, were it started from a state.
type loss struct {
	names    []string // of variables, and of functions with ()
	line     bool     // whatever the line that ended it had changed
	folder   bool
	exitTrap bool
	sourced  bool // sh's functions that came from a file
	modules  bool // and the rest that PowerShell cannot list
}

func (l loss) matters() bool { return len(l.names) > 0 || l.line || l.folder || l.sourced }

// without is the state before c, as all that is left of a shell that ended during c.
func (s state) without(syntax classify.Syntax, c command, code int) state {
	s.lost.names = slices.Concat(s.lost.names, classify.Assigned(syntax, c.text))
	s.code, s.lost.line = code, c.text != ""
	return s
}

func (s state) describeRestart(syntax classify.Syntax) string {
	const most = 30
	kept := "variables, functions and options"
	if syntax == classify.Cmd {
		kept = "variables"
	}
	text := "is restarted in " + s.dir + " with its " + kept + "."
	if s.lost.folder {
		text += " The folder that it was in is gone."
	}
	if s.lost.line {
		text += " What the last line itself changed is gone, a cd too."
	}
	if names := slices.Compact(slices.Sorted(slices.Values(s.lost.names))); len(names) > 0 {
		if len(names) > most {
			names = append(names[:most], fmt.Sprintf("and %d more", len(names)-most))
		}
		text += " These are gone, or back at an older value: " + strings.Join(names, ", ") + "."
	}
	if s.lost.sourced {
		text += " Functions that a sourced file defined are gone."
	}
	if s.lost.modules {
		text += " Imported modules, added types and Set-StrictMode are gone."
	}
	if s.lost.exitTrap {
		text += " Its EXIT trap is no longer set."
	}
	return text
}

// dropShell lets go of the session's shell, which has ended.
func (r *runner) dropShell(interrupted bool) cause {
	what := fmt.Sprintf("the shell ended with exit code %d", r.main.live.code)
	if interrupted {
		what = "the shell had to be ended to stop the command"
	}
	r.main.retire()
	return cause{what, r.main.state.describeRestart(r.Shell.Syntax)}
}

// dropIdleShell is dropShell for a shell that has ended since the last command.
func (r *runner) dropIdleShell() cause {
	d := r.main
	d.state = d.dialect.remains(command{}, d.state, d.live.code)
	return r.dropShell(false)
}

// holdBack refuses a task whose shell has ended since the last command, unless
// the task starts something new and the next shell will be just as that one was.
func (r *runner) holdBack(t task) (res result, held bool) {
	if !t.verb.takesCommand() || !r.main.died() {
		return result{}, false
	}
	res = exited(r.main.live.code)
	res.next, res.cause = halt, r.dropIdleShell()
	if !t.unchecked && !r.main.state.lost.matters() {
		r.out.noteCause(res.cause)
		return result{}, false
	}
	r.out.note("%s was not run.", list([]task{t}))
	return res, true
}

// restartShell replaces a shell that has ended.
func (r *runner) restartShell(ctx context.Context) error {
	if r.main.died() {
		r.out.noteCause(r.dropIdleShell())
	}
	return r.main.ready(ctx)
}
