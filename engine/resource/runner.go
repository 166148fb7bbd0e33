package resource

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"multichat/engine/lease"
	"multichat/engine/proc"
	"multichat/engine/session"
)

const (
	leaseVariable = "MULTICHAT_LEASE_ID"

	// maxHeartbeat keeps the time that is shown as left close to a long TTL.
	maxHeartbeat = time.Minute
	// lingerCheck is how often a runner looks for what its program left running.
	lingerCheck = time.Second
)

// Runner is the detached half of RunLeased. It takes the lease, keeps it alive
// while the program runs and closes it, whether or not anyone reads its events.
func (b *Broker) Runner(ctx context.Context, args []string, input io.Reader, events io.Writer) error {
	request, cmd, err := parseOrder(args)
	if err != nil {
		return err
	}
	var turn sync.Mutex
	report := func(value any, err error) {
		turn.Lock()
		defer turn.Unlock()
		proc.Report(events, value, err)
	}
	tell := func(e event) { report(e, nil) }
	report(proc.Self(), nil)
	request.Waiting, cmd.Stdin = func(wait Wait) { tell(event{Wait: &wait}) }, input
	switch code, err := b.runLeased(ctx, request, cmd, tell); {
	case err != nil && ctx.Err() != nil:
		tell(event{Exit: new(130)})
	case err != nil:
		report(nil, err)
	default:
		tell(event{Exit: &code})
	}
	return nil
}

func (b *Broker) runLeased(ctx context.Context, request LeaseRequest, cmd *exec.Cmd, tell func(event)) (int, error) {
	// The session is protected during the wait too. The resources are added once they are ours.
	bare := request.Request
	bare.Resources = nil
	taken, err := b.leases.Open(ctx, bare)
	if err != nil {
		return 0, err
	}
	closeLease := b.keepAlive(taken)
	defer closeLease()
	if cmd.Env, err = b.leasedEnv(taken); err != nil {
		return 0, err
	}
	log, err := session.OpenLog(request.Log)
	if err != nil {
		return 0, err
	}
	defer log.Close()
	stdout, err := proc.NewOutput(tap{log, func(data []byte) { tell(event{Stdout: data}) }})
	if err != nil {
		return 0, err
	}
	stderr, err := proc.NewOutput(tap{log, func(data []byte) { tell(event{Stderr: data}) }})
	if err != nil {
		return 0, err
	}
	cmd.Stdout, cmd.Stderr = stdout.File, stderr.File
	devices, err := b.OpenRelay(taken.Session, cmd.Env) // the session's own ends with the session
	if err != nil {
		fmt.Fprintln(stderr.File, "multichat: warning:", err)
	}
	defer devices.Close(ctx)
	cmd.Env = devices.Env(session.ForProgram(cmd.Env, cmd.Path))

	p, err := b.prepare(ctx, request.resources(), cmd, string(taken.ID))
	if err != nil {
		return 0, err
	}
	defer p.Release()
	defer closeLease() // first, so that a waiter who is woken by the release finds no claim
	defer devices.Stop()
	if err := b.leases.Claim(ctx, taken.ID, request.Resources); err != nil {
		return 0, err
	}
	if err := p.start(ctx, p.group.StartIsolated); err != nil {
		return 0, err
	}
	stop := sync.OnceFunc(func() {
		killed, _ := b.sessions.Stopper().Interrupt(p.group.Members) // a survivor keeps the lease
		reportKilled(stderr.File, killed)
	})
	defer context.AfterFunc(ctx, stop)()
	code := <-p.wait()
	if ctx.Err() != nil {
		stop()
	}
	stdout.Flush()
	stderr.Flush()
	if p.group.Outlived() {
		// The wrapper may return, but what runs on is still the executor.
		tell(event{Exit: &code})
		for p.group.Outlived() {
			time.Sleep(lingerCheck)
		}
	}
	return code, nil
}

// keepAlive renews a lease until the returned function closes it.
func (b *Broker) keepAlive(l lease.Lease) func() {
	ctx, cancel := context.WithCancel(context.Background())
	var beating sync.WaitGroup
	beating.Go(func() {
		for beat := time.Tick(min(l.TTL.Duration()/4, maxHeartbeat)); ; {
			select {
			case <-beat:
				_, _ = b.leases.Renew(ctx, string(l.ID), 0) // a lease that misses beats protects all the same
			case <-ctx.Done():
				return
			}
		}
	})
	return sync.OnceFunc(func() {
		cancel()
		beating.Wait()
		_ = os.Chdir(b.sessions.Home.Dir)                      // so as not to be in cleanup's way
		_ = b.leases.Close(context.Background(), string(l.ID)) // the user may have closed it
	})
}

// leasedEnv makes the program part of the lease's session, wherever it was started.
func (b *Broker) leasedEnv(l lease.Lease) ([]string, error) {
	env := os.Environ()
	if current, _ := b.sessions.Current(); current != l.Session {
		record, err := b.sessions.Read(l.Session)
		if err != nil {
			return nil, err
		}
		if env, err = b.sessions.Env(record); err != nil {
			return nil, err
		}
		env = slices.DeleteFunc(env, func(pair string) bool { return strings.HasPrefix(pair, "PWD=") })
	}
	return append(env, leaseVariable+"="+string(l.ID)), nil
}

// A tap passes one of a program's streams to its log, and to the wrapper.
type tap struct {
	log   io.Writer
	relay func([]byte)
}

func (t tap) Write(data []byte) (int, error) {
	if len(data) > 0 {
		_, _ = t.log.Write(data) // a full disk must not stop the program
		t.relay(data)
	}
	return len(data), nil
}
