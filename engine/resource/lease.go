package resource

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"time"

	"golang.org/x/term"

	"multichat/engine/fault"
	"multichat/engine/lease"
	"multichat/engine/plain"
	"multichat/engine/proc"
	"multichat/locks"
)

// RunnerCommand is the hidden command that must call Broker.Runner.
const RunnerCommand = "lease-runner"

// LeaseRequest is a lease, and how to wait for its resources.
type LeaseRequest struct {
	lease.Request
	Deadline time.Time
	Waiting  func(Wait) `json:"-"`
}

func (r LeaseRequest) resources() Request {
	return Request{Session: r.Session, Resources: r.Resources, Command: r.Command, Deadline: r.Deadline, Waiting: r.Waiting}
}

// Lease waits its turn for the resources like anyone else, and takes the lease
// while it holds them.
func (b *Broker) Lease(ctx context.Context, request LeaseRequest) (lease.Lease, error) {
	if err := b.leases.Check(request.Request); err != nil {
		return lease.Lease{}, err
	}
	request.ID, request.Resources = lease.NewID(), b.Names(ctx, request.Resources)
	wanted := request.resources()
	wanted.Command = "lease new --owner " + request.Owner
	hold, err := b.acquire(ctx, wanted, locks.Ticket{Token: locks.NewToken(), Wraps: true})
	if err != nil {
		return lease.Lease{}, err
	}
	defer hold.Release()
	return b.leases.Open(ctx, request.Request)
}

// An event is one thing that a runner reports to its wrapper, once it is up.
type event struct {
	Wait   *Wait  `json:",omitempty"`
	Stdout []byte `json:",omitempty"`
	Stderr []byte `json:",omitempty"`
	Exit   *int   `json:",omitempty"`
}

// RunLeased has a detached runner run cmd under a lease, relays its output to
// cmd's streams and returns its exit code. An interrupt stops the program.
// Whatever else ends this process leaves the program running.
func (b *Broker) RunLeased(request LeaseRequest, cmd *exec.Cmd) (int, error) {
	if err := b.leases.Check(request.Request); err != nil {
		return 0, err
	}
	if cmd.Err != nil {
		return 0, cmd.Err
	}
	request.ID, request.Command = lease.NewID(), clip(plain.Command(cmd.Args))
	request.Log = filepath.Join(b.sessions.Folder(request.Session), string(request.ID)+".log")
	interrupts := make(chan os.Signal, 1)
	listen(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	link, runner, err := b.startRunner(request, cmd)
	if err != nil {
		return 0, err
	}
	defer link.Close()
	done := make(chan struct{})
	defer close(done)
	go func() {
		select {
		case <-interrupts:
			_ = runner.AskToStop() // it may be ending already
		case <-done:
		}
	}()
	return relay(link, request, cmd)
}

func (b *Broker) startRunner(request LeaseRequest, cmd *exec.Cmd) (link *proc.Link, started proc.Identity, err error) {
	order, err := json.Marshal(request) // an argument, since the input is the program's
	if err != nil {
		return nil, started, err
	}
	runner := proc.Again(append([]string{RunnerCommand, "--", string(order)}, cmd.Args...)...)
	runner.Env = append(cmd.Environ(), b.sessions.Home.Env()...)
	// A file or pipe is handed over. A terminal stays ours, and what is typed is copied.
	if input, isFile := cmd.Stdin.(*os.File); isFile && !term.IsTerminal(int(input.Fd())) {
		runner.Stdin = input
	}
	if link, err = proc.Launch(context.Background(), runner, nil, &started); err == nil && link.Input != nil {
		proc.ReadInBackground()
		go func() { // until the input ends, or this process
			_, _ = io.Copy(link.Input, cmd.Stdin)
			link.Input.Close()
		}()
	}
	return link, started, err
}

func relay(link *proc.Link, request LeaseRequest, cmd *exec.Cmd) (int, error) {
	for {
		var e event
		// A reader that has gone is no reason to lose the exit code.
		switch err := link.Next(&e); {
		case errors.Is(err, proc.ErrNoReport):
			return 0, fault.Failed("LEASE_RUNNER_LOST", "the runner of %s ended without the program's exit code", request.ID).
				Next("The program may still be running. Once it has ended, run multichat lease close %s.", request.ID)
		case err != nil:
			return 0, err
		case e.Stdout != nil:
			_, _ = cmd.Stdout.Write(e.Stdout)
		case e.Stderr != nil:
			_, _ = cmd.Stderr.Write(e.Stderr)
		case e.Wait != nil:
			request.Waiting(*e.Wait)
		case e.Exit != nil:
			return *e.Exit, nil
		}
	}
}

func parseOrder(args []string) (request LeaseRequest, cmd *exec.Cmd, err error) {
	if len(args) < 2 || json.Unmarshal([]byte(args[0]), &request) != nil {
		return request, nil, fmt.Errorf("%s is started by lease run alone", RunnerCommand)
	}
	return request, proc.Command(args[1], args[2:]...), nil
}
