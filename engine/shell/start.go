package shell

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"

	"multichat/engine/classify"
	"multichat/engine/fault"
	"multichat/engine/proc"
	paths "multichat/engine/state"
)

// start starts a shell in the driver's state.
func (d *driver) start(ctx context.Context) error {
	w := wiring{token: rand.Text(), env: environment(d.shell, d.env), stdin: d.stdin}
	var requests, reports *os.File
	var requestsErr, reportsErr error
	w.requests, requests, requestsErr = os.Pipe()
	reports, w.reports, reportsErr = os.Pipe()
	defer w.requests.Close()
	defer w.reports.Close()
	group := d.group
	cmd, request, err := d.dialect.launch(w, d.state)
	if err = errors.Join(err, requestsErr, reportsErr); err == nil {
		cmd.Dir, cmd.Stdout = startingFolder(d.state.dir), d.output.File
		cmd.Env = append(cmd.Env, "PWD="+cmd.Dir, proc.DrivenMark())
		if cmd.Stderr == nil {
			cmd.Stderr = d.output.File
		}
		err = group.StartIsolated(cmd)
	}
	if err != nil {
		_, _ = requests.Close(), reports.Close()
		return err
	}
	live := watch(cmd, group, requests, reports, w.token)
	if err = d.track(group); err == nil {
		live.send(request)
		var report string
		if report, err = live.await(ctx); err == nil {
			err = d.adopt(live, d.dialect.parse(report))
		}
		if err == nil {
			return nil
		}
	}
	live.kill()
	d.output.Flush()
	switch {
	case !errors.Is(err, errShellEnded):
		return err
	case d.shell.Syntax == classify.PowerShell && live.code == constrainedCode:
		return fault.Failed(shellUnfit, "%s is in Constrained Language Mode, set by an application control policy, in which a session cannot drive it", d.shell.Path).
			Next("Pass --shell cmd or --shell bash, or use it on a terminal: multichat session -- %s", d.shell.Name)
	}
	_ = w.reports.Close()
	if said := live.complaint(); said != "" {
		return fmt.Errorf("it ended at once, with exit code %d: %s", live.code, said)
	}
	return fmt.Errorf("it ended at once, with exit code %d", live.code)
}

// shellUnfit is a shell that runs, but not in a way that a session can use.
const shellUnfit fault.Code = "SHELL_UNFIT"

// adopt takes on a shell that has given its first report.
func (d *driver) adopt(live *process, first state) error {
	live.group.Settle()
	last := d.state
	// cmd leaves a network folder for C:\Windows, where every command would then run.
	if runtime.GOOS == "windows" && !strings.EqualFold(first.dir, last.dir) && !paths.Same(first.dir, last.dir) {
		return fault.Failed(shellUnfit, "%s cannot work in %s, and went to %s instead", d.shell.Name, last.dir, first.dir).
			Next("Pass --shell with another shell. cmd needs a drive letter for a network folder.")
	}
	if isGitBash(d.shell.Syntax) { // the other shells do this themselves
		_ = d.consoles.UseUTF8(live.group.Leader) // it works without, but for the text of some native programs
	}
	d.live, d.state = live, d.dialect.after(command{}, last, first)
	d.state.code, d.state.posix.flags = last.code, last.posix.flags
	return nil
}
