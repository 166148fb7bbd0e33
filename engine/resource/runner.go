package resource

import (
	"bytes"
	"context"
	"crypto/rand"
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
	cmd.Env = session.ForProgram(cmd.Env, cmd.Path)
	log, err := session.OpenLog(request.Log)
	if err != nil {
		return 0, err
	}
	defer log.Close()
	stdout, err := newTap(log, func(data []byte) { tell(event{Stdout: data}) })
	if err != nil {
		return 0, err
	}
	stderr, err := newTap(log, func(data []byte) { tell(event{Stderr: data}) })
	if err != nil {
		return 0, err
	}
	cmd.Stdout, cmd.Stderr = stdout.pipe, stderr.pipe

	p, err := b.prepare(ctx, request.resources(), cmd, string(taken.ID))
	if err != nil {
		return 0, err
	}
	defer p.release()
	defer closeLease() // first, so that a waiter who is woken by the release finds no claim
	if err := b.leases.Claim(ctx, taken.ID, request.Resources); err != nil {
		return 0, err
	}
	if err := p.start(ctx, p.group.StartIsolated); err != nil {
		return 0, err
	}
	stop := sync.OnceFunc(func() {
		killed, _ := b.sessions.Stopper().Interrupt(p.group.Members) // a survivor keeps the lease
		reportKilled(stderr.pipe, killed)
	})
	defer context.AfterFunc(ctx, stop)()
	code := <-p.wait()
	if ctx.Err() != nil {
		stop()
	}
	stdout.flush()
	stderr.flush()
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

// A tap reads one of a program's streams into its log, and to the wrapper.
type tap struct {
	pipe    *os.File
	mark    []byte
	flushed chan struct{}
}

func newTap(log io.Writer, relay func([]byte)) (*tap, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	t := &tap{pipe: writer, mark: []byte(rand.Text()), flushed: make(chan struct{}, 1)}
	go func() { // for as long as the runner lives
		defer close(t.flushed)
		// More than a pipe can hold, so that a read never ends inside the mark.
		buffer := make([]byte, 2<<20)
		for {
			n, err := reader.Read(buffer)
			if err != nil {
				return
			}
			before, after, marked := bytes.Cut(buffer[:n], t.mark)
			if data := slices.Concat(before, after); len(data) > 0 {
				_, _ = log.Write(data) // a full disk must not stop the program
				relay(data)
			}
			if marked {
				t.flushed <- struct{}{}
			}
		}
	}()
	return t, nil
}

// flush returns once all that was written so far has been passed on. The end of
// the pipe cannot tell that, since a daemon may keep it open.
func (t *tap) flush() {
	if _, err := t.pipe.Write(t.mark); err == nil {
		<-t.flushed
	}
}
