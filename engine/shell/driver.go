package shell

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"multichat/engine/classify"
	"multichat/engine/fault"
	"multichat/engine/proc"
)

// A place is where a driver works, and who answers for what it starts.
type place struct {
	shell    Shell
	dir      string
	env      []string
	scratch  string
	group    proc.Group // empty; each shell leads a copy
	track    func(proc.Group) error
	forget   func(proc.Group)
	stop     func(find, bystanders proc.Finder) // gives processes their time, and reports a kill
	consoles *proc.Consoles
}

// A driver keeps one shell alive and runs commands in it, one at a time. A
// shell that ends is replaced by one in the same state.
type driver struct {
	place
	dialect  dialect
	script   *scriptFile
	output   *proc.Output
	stdin    *os.File
	live     *process
	state    state
	question question
}

func newDriver(at place, from state, out io.Writer) (*driver, error) {
	script := &scriptFile{path: filepath.Join(at.scratch, "command-"+strings.ToLower(rand.Text()[:8]))}
	if at.shell.Syntax == classify.Cmd {
		script.path += ".cmd"
	}
	output, err := proc.NewOutput(renamer{out, []byte(filepath.ToSlash(script.path) + ":"), []byte(at.shell.Name + ":")})
	from.dir = cmp.Or(from.dir, at.dir)
	return &driver{place: at, dialect: at.shell.dialect(script), script: script, output: output, state: from}, err
}

// died reports whether there was a shell, and there is none now.
func (d *driver) died() bool { return d.live != nil && !d.live.alive() }

// ready starts a shell unless one is alive.
func (d *driver) ready(ctx context.Context) error {
	if d.live != nil && d.live.alive() {
		return nil
	}
	d.retire()
	err := d.start(ctx)
	if err == nil || ctx.Err() != nil || fault.Is(err, shellUnfit) {
		return err
	}
	return fault.Failed("SHELL_FAILED", "cannot start %s: %w", d.shell.Path, err).
		Next("Check that it runs by itself, or pass --shell with another.")
}

// retire lets go of a dead shell. What it left running stays the session's.
func (d *driver) retire() {
	if d.live != nil {
		if members, err := d.live.group.Members(); err == nil && len(members) == 0 {
			d.forget(d.live.group)
		}
	}
	d.live = nil
	for !exists(d.state.dir) && d.state.dir != filepath.Dir(d.state.dir) {
		d.state.dir, d.state.lost.folder = filepath.Dir(d.state.dir), true
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// An outcome is how a command ended.
type outcome struct {
	code        int
	interrupted bool
	unanswered  bool // it was interrupted for errUnanswered
	shellEnded  bool
	cutShort    bool // these two are as in a state
	exitRan     bool
}

// run runs a command in a ready shell, from the moment since. Ending ctx aborts it.
func (d *driver) run(ctx context.Context, c command, since proc.Moment) (outcome, error) {
	requests, err := d.dialect.run(c, d.state)
	if err != nil {
		return outcome{}, fault.Failed("SHELL_FAILED", "cannot hand the command to %s: %w", d.shell.Name, err).
			Next("Check that the disk has room, then send the command again.")
	}
	var end outcome
	var report string
	ctx, stopWatching := d.watchConsole(ctx, since, c.questions)
	for i := 0; i < len(requests) && err == nil; i++ {
		if d.live.send(requests[i]); c.follow != nil {
			c.follow(d.live.requests)
		}
		report, err = d.live.await(ctx)
	}
	stopWatching()
	if end.interrupted = err != nil && !errors.Is(err, errShellEnded); end.interrupted {
		end.unanswered = errors.Is(context.Cause(ctx), errUnanswered)
		report, err = d.abort(since, errors.Is(context.Cause(ctx), errClosing))
	}
	d.output.Flush()
	if end.shellEnded = err != nil; end.shellEnded {
		d.state = d.dialect.remains(c, d.state, d.live.code)
	} else {
		d.state = d.dialect.after(c, d.state, d.dialect.parse(report))
		end.cutShort, end.exitRan = d.state.cutShort, d.state.exitRan
	}
	if end.interrupted {
		d.state.code = interruptedCode
	}
	end.code = d.state.code
	return end, nil
}

// ask returns the report of a request that runs nothing of the user's.
func (d *driver) ask(request string) string {
	if request == "" {
		return ""
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	d.live.send(request)
	report, err := d.live.await(ctx)
	if err != nil {
		d.live.kill() // a late report would be taken for a command's
	}
	return report
}

// variable reads one of a ready shell's variables.
func (d *driver) variable(name string) (string, bool) {
	if d.state.env != nil {
		return lookupEnv(d.state.env, name)
	}
	return strings.CutPrefix(d.ask(d.dialect.variable(name)), "=")
}

// snapshot is the state of a ready shell as a copy gets it. As in a subshell, that has no traps.
func (d *driver) snapshot() state {
	s := d.state
	s.script = d.ask(d.dialect.definitions()) + "\n" + s.script
	s.code, s.posix.flags, s.posix.traps = 0, "", ""
	return s
}

// close ends the shell, giving its exit traps until ctx ends. What it started lives on.
func (d *driver) close(ctx context.Context) {
	if d.live != nil {
		_ = d.live.requests.Close()
		if d.shell.Syntax == classify.Cmd { // it has no traps, and may wait for more input
			d.live.kill()
		}
		select {
		case <-d.live.ended:
		case <-ctx.Done():
		case <-time.After(exitPatience):
		}
		d.live.kill()
		d.output.Flush()
	}
	d.output.Close()
	d.script.remove()
}
