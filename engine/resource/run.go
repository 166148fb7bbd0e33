package resource

import (
	"cmp"
	"context"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"

	"golang.org/x/term"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/proc"
)

// A program is a command and all that it starts, under one hold.
type program struct {
	*Wrap
	cmd   *exec.Cmd
	track func(proc.Group) error
}

// Run holds the resources for as long as cmd runs, and returns its exit code.
// ctx ends only the wait: after that this process passes its signals on.
func (b *Broker) Run(ctx context.Context, request Request, cmd *exec.Cmd) (int, error) {
	p, err := b.prepare(ctx, request, cmd, "")
	if err != nil {
		return 0, err
	}
	signals := make(chan os.Signal, 4)
	listen(signals, os.Interrupt, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	defer p.Release()
	restore := saveTerminal(cmd.Stdin)
	if err := p.start(ctx, p.group.Start); err != nil {
		return 0, err
	}
	for ended := p.wait(); ; {
		select {
		case code := <-ended:
			if code != 0 {
				restore()
			}
			return code, nil
		case s := <-signals:
			p.pass(s, b.sessions.Stopper())
		}
	}
}

// saveTerminal does what a shell does for a program that is killed while its terminal is raw.
// The shell cannot tell, since this process ends in the usual way.
func saveTerminal(input io.Reader) (restore func()) {
	file, ok := input.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || !proc.InForeground() {
		return func() {}
	}
	before, err := term.GetState(int(file.Fd()))
	return func() {
		if err == nil && proc.InForeground() {
			_ = term.Restore(int(file.Fd()), before) // it fails when the terminal is gone
		}
	}
}

// RunApart is Run for a program with no terminal, which lasts until all that it
// has started has ended. Ending ctx calls stop with those processes.
func (b *Broker) RunApart(ctx context.Context, request Request, cmd *exec.Cmd, stop func(proc.Finder)) (int, error) {
	p, err := b.prepare(ctx, request, cmd, "")
	if err != nil {
		return 0, err
	}
	defer p.Release()
	if err := p.start(ctx, p.group.StartIsolated); err != nil {
		return 0, err
	}
	stopAll := sync.OnceFunc(func() { stop(p.group.Members) })
	defer context.AfterFunc(ctx, stopAll)()
	code := <-p.wait()
	if p.group.Outlived() {
		proc.AwaitNone(ctx, p.group.Members)
	}
	if ctx.Err() != nil {
		stopAll()
	}
	return code, nil
}

// listen leaves alone what was set to be ignored, as by nohup or a script's &.
func listen(to chan<- os.Signal, signals ...os.Signal) {
	for _, s := range signals {
		if !signal.Ignored(s) {
			signal.Notify(to, s)
		}
	}
}

func (b *Broker) prepare(ctx context.Context, request Request, cmd *exec.Cmd, claim string) (*program, error) {
	if cmd.Err != nil {
		return nil, cmd.Err
	}
	request.Program, request.Command = filepath.Base(cmd.Args[0]), cmp.Or(request.Command, plain.Command(cmd.Args))
	wrap, err := b.wrap(ctx, request, claim)
	if err != nil {
		return nil, err
	}
	cmd.Env = append(cmd.Environ(), wrap.Env()...)
	return &program{wrap, cmd, request.Track}, nil
}

func (p *program) start(ctx context.Context, launch func(*exec.Cmd) error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if p.track == nil {
		p.track = func(proc.Group) error { return nil }
	}
	if err := p.track(proc.Group{Mark: p.group.Mark}); err != nil {
		return err
	}
	if err := launch(p.cmd); err != nil {
		return fault.Failed("PROGRAM_FAILED", "cannot start %s: %w", p.cmd.Args[0], err).Next("Check that it runs by itself.")
	}
	p.Led(p.group)
	err := p.track(p.group)
	if err != nil {
		_ = proc.Stop(p.group.Members, 0) // it has only just begun
		<-p.wait()
	}
	return err
}

func (p *program) wait() <-chan int {
	ended := make(chan int, 1)
	go func() {
		_ = p.cmd.Wait() // the exit code says it all
		ended <- proc.ExitCode(p.cmd.ProcessState)
	}()
	return ended
}

// pass hands a signal on. What an interrupt means is the program's affair: a
// debugger or adb shell lives through many.
func (p *program) pass(s os.Signal, stopper proc.Stopper) {
	switch {
	case s == syscall.SIGTERM || s == syscall.SIGHUP:
		killed, _ := stopper.Stop(p.group.Members) // a survivor keeps the resources
		reportKilled(os.Stderr, killed)
	case !proc.InForeground(): // else the terminal has sent it to the program too
		members, _ := p.group.Members()
		for _, member := range members {
			_ = member.Interrupt()
		}
	}
}
