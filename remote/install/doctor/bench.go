package doctor

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"multichat/engine/proc"
	"multichat/engine/shell"
	"multichat/engine/state"
	"multichat/gitops"
)

// A bench is where one trial works: a folder in the scratch home, and the
// processes that it has started there.
type bench struct {
	*scratch
	check    Words
	shell    shell.Shell // the default one
	patience time.Duration
	findings []Finding

	ctx    context.Context // a step's, while one runs
	stuck  bool            // a step ran out of time, so the next would be out of step
	folder string
	own    proc.Group
	probes []proc.Identity
}

// shows runs one step, and reports it only if it fails. mend says what will not
// work then, and what to do.
func (b *bench) shows(claim, mend literal, step func() error) bool {
	if b.stuck {
		b.untried(claim)
		return false
	}
	whole := b.ctx
	ctx, cancel := patiently(whole, b.patience)
	defer cancel()
	b.ctx = ctx
	err := step()
	if b.ctx = whole; err == nil {
		return true
	}
	if b.stuck = ctx.Err() != nil; b.stuck {
		mend += " On a very slow machine, pass a longer --timeout."
	}
	b.findings = append(b.findings, Finding{b.check, Failed, say("could not show that %v: %v", claim, explain(err)), say(mend)})
	return false
}

// untried adds to the last failure what it has kept from being tried.
func (b *bench) untried(claim literal) {
	last := &b.findings[len(b.findings)-1]
	last.Detail = say("%v. Not tried: that %v", last.Detail, claim)
}

func (b *bench) ok(format literal, values ...any) {
	b.findings = append(b.findings, Finding{Check: b.check, Level: OK, Detail: say(format, values...)})
}

func (b *bench) note(detail Words, mend literal) {
	b.findings = append(b.findings, Finding{b.check, Note, detail, say(mend)})
}

// clear ends whatever the trial has left running.
func (b *bench) clear() {
	for _, probe := range b.probes {
		_ = probe.Kill() // one that a shell has let escape may have lost its mark
	}
	_ = proc.Stop(b.own.Members, 0) // the scratch home's end reports what is left
}

func (b *bench) path(parts ...string) string {
	return filepath.Join(append([]string{b.folder}, parts...)...)
}

// write makes a file with its folders.
func write(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o600)
}

// holds fails unless the file at path has exactly text.
func holds(path, text string, otherwise literal) error {
	found, _ := os.ReadFile(path)
	return expect(string(found) == text, otherwise)
}

// repository makes the trial's project.
func (b *bench) repository() (string, error) {
	project := b.path("project")
	if err := write(filepath.Join(project, ".gitignore"), ".env\nnode_modules\n"); err != nil {
		return "", err
	}
	err := gitops.At(project).WithEnv(b.gitEnv...).WithEnv(b.processes.Mark).Seed(b.ctx)
	return project, cmp.Or(context.Cause(b.ctx), err)
}

// until waits for done. awaited names it, for when it never comes or the
// process p, if there is one, ends first.
func (b *bench) until(awaited literal, p *process, done func() bool) error {
	for pause := 2 * time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		ended := p != nil && p.hasEnded()
		switch {
		case done():
			return nil
		case ended:
			return flawed("multichat exited with %v before %v%v", p.code, awaited, quote(p.complaint.String()))
		case b.ctx.Err() != nil:
			return flawed("%v passed without %v", lasting(b.patience), awaited)
		}
		time.Sleep(pause)
	}
}

// awaitProbe waits for a probe to say who it is.
func (b *bench) awaitProbe(file string, p *process) (probe proc.Identity, err error) {
	if err = b.until("the start of a program", p, func() bool { return state.Read(file, &probe) == nil }); err == nil {
		b.probes = append(b.probes, probe)
	}
	return probe, err
}
