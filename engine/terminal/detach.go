package terminal

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"

	"multichat/engine/fault"
	"multichat/engine/proc"
	"multichat/engine/session"
)

// Started is a session that has been left to run.
type Started struct {
	session.Facts
	// Notes are sentences about the start that the user should read.
	Notes []string `json:"notes"`
}

type startReport struct {
	Started Started       `json:"started"`
	Failure *fault.Packed `json:"failure,omitempty"`
}

// Launch detaches a host, which must call Launched, gives it order, and waits
// to hear how its start went. If ctx or this process ends first, the host takes
// back what it has made.
func Launch(ctx context.Context, host *exec.Cmd, order any) (Started, error) {
	hostIn, orders, err := os.Pipe()
	if err != nil {
		return Started{}, err
	}
	defer orders.Close()
	reports, hostOut, err := os.Pipe()
	if err != nil {
		return Started{}, errors.Join(err, hostIn.Close())
	}
	defer reports.Close()
	host.Stdin, host.Stdout = hostIn, hostOut
	if err := errors.Join(proc.Detach(host), hostIn.Close(), hostOut.Close()); err != nil {
		return Started{}, err
	}
	_ = json.NewEncoder(orders).Encode(order) // a host that is gone sends no report
	defer context.AfterFunc(ctx, func() { _ = orders.Close() })()
	var report startReport
	err = json.NewDecoder(reports).Decode(&report)
	switch {
	case ctx.Err() != nil && (err != nil || report.Failure != nil):
		return Started{}, ctx.Err()
	case err != nil:
		return Started{}, fault.Failed("TERMINAL_FAILED", "the session's process ended before it had started").Next("Try again.")
	}
	return report.Started, report.Failure.Err()
}

// Launched is Launch's other half. It reads the order into order and calls
// host, which calls started once the session may be left to itself.
func Launched(ctx context.Context, in io.Reader, out io.Writer, order any, host func(ctx context.Context, started func(*session.Owner)) error) error {
	if err := json.NewDecoder(in).Decode(order); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var settled sync.Once // by the report, or by the launcher's going
	go func() {
		_, _ = io.Copy(io.Discard, in)
		settled.Do(cancel)
	}()
	tell := func(report startReport) {
		settled.Do(func() { _ = json.NewEncoder(out).Encode(report) })
	}
	err := host(ctx, func(owner *session.Owner) {
		record, notes := owner.Record(), append([]string{}, owner.Notes()...)
		if record.Kind == session.KindTerminal && record.SetupExit != 0 {
			notes = append(notes, fmt.Sprintf("The project's %s, so the program waits. To retry or start it anyway: multichat attach %s", record.SetupFailure(), record.Slot))
		}
		tell(startReport{Started: Started{record.Facts(), notes}})
	})
	tell(startReport{Failure: fault.Pack(cmp.Or(err, context.Canceled))})
	return err
}
