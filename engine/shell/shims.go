package shell

import (
	"context"
	"os"
	"strings"

	"multichat/engine/classify"
	"multichat/engine/plain"
	"multichat/engine/proc"
)

// keepShimsFirst mends a ready shell's PATH after a command such as
// "export PATH=$ANDROID_HOME/platform-tools:$PATH", or every script from then on
// would reach the real adb with no lock.
func (r *runner) keepShimsFirst(ctx context.Context) error {
	d := r.main
	if d.state.path == r.shimmedPath {
		return nil
	}
	dir, err := r.owner.ShimsFor(d.searchPath())
	if err != nil {
		r.out.note("warning: device tools that a script calls will take no lock: %v", err)
	} else if err := r.putFirst(ctx, dir); err != nil {
		return err
	}
	r.shimmedPath = d.state.path
	return nil
}

// putFirst puts a folder, if there is one, at the front of a ready shell's PATH.
func (r *runner) putFirst(ctx context.Context, dir string) error {
	if dir == "" {
		return nil
	}
	return r.runOwn(ctx, prependToPath(r.Shell.Syntax, dir))
}

// runOwn runs a command of the session's own in a ready shell, and leaves no trace of it.
func (r *runner) runOwn(ctx context.Context, text string) error {
	d, last := r.main, r.main.state
	d.state.posix.flags = "" // or set -x would show it
	_, err := d.run(context.WithoutCancel(ctx), command{text: text, verbatim: true}, proc.Now())
	d.state.code, d.state.posix.pipes, d.state.posix.flags = last.code, last.posix.pipes, last.posix.flags
	if err != nil {
		return err
	}
	return d.ready(ctx)
}

func prependToPath(syntax classify.Syntax, dir string) string {
	if isGitBash(syntax) {
		return `PATH="$(builtin cd ` + singleQuoted(dir) + ` && builtin pwd):$PATH"` + "\n"
	}
	dir += string(os.PathListSeparator)
	switch syntax {
	case classify.PowerShell:
		return "$env:PATH = " + plain.QuotePowerShell(dir) + " + $env:PATH\n"
	case classify.Cmd:
		return `set "PATH=` + strings.ReplaceAll(dir, "%", "%%") + `%PATH%"` + "\n"
	}
	return "PATH=" + singleQuoted(dir) + `"$PATH"` + "\n"
}
