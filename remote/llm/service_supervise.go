package llm

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"os/exec"
	"time"

	"multichat/engine/config"
	"multichat/engine/proc"
	"multichat/engine/session"
	"multichat/engine/state"
	"multichat/locks"
)

// Supervise runs a backend's server until it exits or ctx ends. It is the whole
// life of the detached process that Start makes.
func (b *Backends) Supervise(ctx context.Context, name string, starter io.Writer) (err error) {
	defer func() { proc.Report(starter, nil, err) }() // the starter reads only the first report
	backend, err := b.Find(name)
	if err != nil {
		return err
	}
	s := b.service(backend.Name)
	// Only a probe can be in the way, or the supervisor of a starter that was killed.
	soon, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	release, err := locks.Take(soon, s.aliveLock())
	if err != nil {
		return err
	}
	defer release()
	if err := errors.Join(state.Remove(s.logFile()), state.Remove(s.logFile()+".1")); err != nil {
		return err
	}
	log, err := session.OpenLog(s.logFile())
	if err != nil {
		return err
	}
	defer log.Close()
	output, theirs, err := os.Pipe()
	if err != nil {
		return err
	}
	r := run{Supervisor: proc.Self(), Group: proc.Marked("SERVICE" + rand.Text()), Started: time.Now()}
	if err := state.Write(s.recordFile(), r); err != nil {
		return err
	}
	cmd, err := launch(backend, &r.Group, theirs)
	_ = theirs.Close()
	if err != nil {
		r.Group, r.Problem, r.Ended = proc.Group{}, err.Error(), time.Now()
	}
	_ = state.Write(s.recordFile(), r) // the mark in the first record is enough to stop it by
	proc.Report(starter, nil, nil)     // the record is now about this run
	if err != nil {
		return nil
	}

	drained, ended := make(chan struct{}), make(chan int, 1)
	go func() {
		defer close(drained)
		key, _ := findKey(backend)
		copyWithout(log, output, server{backend, key}.secrets()...)
	}()
	go func() {
		if cmd.Wait() == nil {
			<-drained // a script may leave the server running behind it
		}
		ended <- proc.ExitCode(cmd.ProcessState)
	}()
	select {
	case code := <-ended:
		r.Exit = &code
	case <-ctx.Done():
	}
	if proc.Stop(r.Group.Members, stopGrace) == nil {
		r.Group = proc.Group{}
	}
	select {
	case <-drained:
	case <-time.After(2 * time.Second): // a daemon has kept the pipe
	}
	r.Ended = time.Now()
	return state.Write(s.recordFile(), r)
}

func launch(backend config.Backend, group *proc.Group, output *os.File) (*exec.Cmd, error) {
	words, err := backend.Start.Command()
	if err != nil {
		return nil, err
	}
	if len(words) == 0 {
		return nil, errors.New("it is empty")
	}
	if _, err := os.Stat(backend.Folder()); err != nil {
		return nil, err // the system would blame the program
	}
	cmd := proc.CommandIn(context.Background(), backend.Folder(), words[0], words[1:]...)
	cmd.Stdout, cmd.Stderr = output, output
	return cmd, group.StartIsolated(cmd)
}
