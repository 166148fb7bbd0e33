package commander

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"multichat/engine/fault"
	"multichat/engine/plain"
	"multichat/engine/proc"
)

const (
	firstBackOff = time.Second
	maxBackOff   = time.Minute
)

// backOff is the wait before a restart. A run that lasted starts the count anew.
func backOff(previous, ranFor time.Duration) time.Duration {
	if ranFor >= maxBackOff {
		previous = 0
	}
	return min(max(2*previous, firstBackOff), maxBackOff)
}

// A cutOff is the cause with which the supervisor's context ends.
type cutOff struct {
	reason Reason
	detail string
}

func (c cutOff) Error() string { return c.detail }

type supervisor struct {
	*Switch
	as  Account
	cut context.CancelCauseFunc // turns the switch Off

	mu       sync.Mutex
	record   record
	warnings [3]string
}

// What a warning is about.
const (
	aboutLock = iota
	aboutSettings
	aboutHardening
)

// Supervise is the process that On starts. It says on out that it has begun. A
// line on hold lets it run on, and an end of input before that turns it Off.
func (s *Switch) Supervise(ctx context.Context, hold io.Reader, out io.Writer) error {
	v, release, err := s.begin(ctx)
	proc.Report(out, nil, err)
	if err != nil {
		return err
	}
	defer release()
	ctx, cut := context.WithCancelCause(ctx)
	defer cut(nil)
	v.cut = cut
	go func() {
		if n, _ := hold.Read(make([]byte, 1)); n == 0 {
			cut(cutOff{DashboardClosed, "the dashboard that switched it on was closed"})
		}
	}()
	var watchers sync.WaitGroup
	changed := make(chan struct{}, 1)
	watchers.Go(func() { v.watchLock(ctx) })
	watchers.Go(func() { v.watchSettings(ctx, changed) })
	watchers.Go(func() { v.watchRecord(ctx) })
	v.keepRunning(ctx, changed)
	watchers.Wait()

	why, ok := errors.AsType[cutOff](context.Cause(ctx))
	if !ok {
		why = cutOff{SwitchedOff, switchedOffDetail}
	}
	v.record.turnOff(why.reason, why.detail)
	s.tidy(context.WithoutCancel(ctx), v.as, &v.record)
	return s.save(v.record)
}

func (s *Switch) begin(ctx context.Context) (*supervisor, func(), error) {
	account, err := s.active()
	if err := errors.Join(s.refuseInSession(ctx), err); err != nil {
		return nil, nil, err
	}
	probesPass, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	release, err := s.take(probesPass, s.lockPath())
	if err != nil {
		return nil, nil, fault.Busy("REMOTE_ALREADY_ON", "another supervisor runs: %w", err).Next("See multichat remote status.")
	}
	v := &supervisor{Switch: s, as: account, record: record{Supervisor: proc.Self(), Status: Status{
		On: true, State: Connecting, Detail: startingDetail, Since: time.Now(), Account: account.Name(), PID: os.Getpid(),
		Version: s.e.Settings.Current().RemoteVersion,
	}}}
	if err := s.save(v.record); err != nil {
		release()
		return nil, nil, err
	}
	return v, release, nil
}

const startingDetail = "starting Desktop Commander"

// update changes the record and publishes it.
func (v *supervisor) update(change func(*record)) {
	v.mu.Lock()
	defer v.mu.Unlock()
	change(&v.record)
	v.record.Warnings = v.warnings[:]
	_ = v.save(v.record) // a full disk must not keep it from going Off
}

func (v *supervisor) warn(about int, warning string) {
	v.mu.Lock()
	same := v.warnings[about] == warning
	v.mu.Unlock()
	if !same {
		v.update(func(*record) { v.warnings[about] = warning })
	}
}

func (v *supervisor) show(state State, detail string, signIn *SignIn) {
	v.update(func(r *record) { r.State, r.Detail, r.SignIn = state, detail, signIn })
}

func (v *supervisor) keepRunning(ctx context.Context, changed <-chan struct{}) {
	for wait := time.Duration(0); ctx.Err() == nil; {
		began := time.Now()
		err := v.runOnce(ctx, changed)
		if ctx.Err() != nil {
			return
		}
		wait = backOff(wait, time.Since(began))
		v.update(func(r *record) {
			r.State, r.SignIn, r.Restarts = Connecting, nil, r.Restarts+1
			r.Detail = fmt.Sprintf("%s; restarting in %s", plain.Clip(err.Error(), 400), plain.Duration(wait))
		})
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
}
