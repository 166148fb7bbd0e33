package cli

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"multichat/engine/lease"
	"multichat/engine/ops"
	"multichat/engine/plain"
	"multichat/engine/session"
)

func (a *app) leaseCommand() *cobra.Command {
	var run *cobra.Command
	run = bind(a, "run --owner NAME [flags] -- PROGRAM [ARGS...]", "Run a program under a lease, so that it survives the session", func(ctx context.Context, in ops.LeaseRequest) error {
		return wrapped(a.home.RunLeased(ctx, in, run.Flags().Args(), a.streams()))
	})
	run.Long = `Run a program under a lease, with a heartbeat, and exit with its code.

The program runs on if the session ends or this command is killed. Ctrl-C stops it.`
	run.ValidArgsFunction, run.Args = nil, func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New("give the program after --")
		}
		return nil
	}
	run.Flags().SetInterspersed(false) // what follows the program is the program's
	return parent("lease", "Keep a session for an executor that outlives its shell", run,
		offer(a, ops.NewLease, "new --owner NAME", "Take a lease and print its ID", func(l lease.Lease) { a.say("%s", l.ID) }),
		// A slip in the settings must not let a lease go stale.
		a.unchecked(offer(a, ops.RenewLease, "renew ID", "Send a lease's heartbeat", func(l lease.Lease) {
			a.say("%s is %s for another %s.", l.ID, l.State, l.TTL.Duration())
		})),
		offer(a, ops.CloseLease, "close ID", "End a lease, whatever its state", func(l lease.Lease) { a.say("Closed %s.", l.ID) }),
		offer(a, ops.ListLeases, "list", "Show the leases", a.printLeases))
}

func (a *app) printLeases(leases []lease.Lease) {
	if len(leases) == 0 {
		a.say("No lease is open.")
		return
	}
	rows := [][]string{{"LEASE", "OWNER", "SESSION", "STATE", "LEFT", "RESOURCES", "COMMAND"}}
	for _, l := range leases {
		of, left := cmp.Or(string(l.Session), "?"), "-"
		if l.Slot != 0 {
			of = l.Slot.String()
		}
		if l.State == session.LeaseActive {
			left = plain.Duration(time.Until(l.Expires))
		}
		rows = append(rows, []string{
			string(l.ID), cmp.Or(l.Owner, "?"), of, string(l.State), left, cmp.Or(plain.Join(l.Resources), "-"), l.Command,
		})
	}
	a.table(rows)
	for _, l := range leases {
		if l.State != session.LeaseActive {
			a.say("%s", plain.Line(l.Trouble()))
		}
	}
}
