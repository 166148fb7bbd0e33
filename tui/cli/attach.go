package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"multichat/engine/ops"
	"multichat/engine/proc"
	"multichat/engine/terminal"
)

func (a *app) attachCommand() *cobra.Command {
	var readOnly bool
	cmd := bind(a, "attach [SESSION]", "Connect to a session's terminal; Ctrl-] detaches", func(ctx context.Context, in ops.InSession) error {
		if in.Session == "" {
			return a.dashboard(ctx, a.home, nil)
		}
		ctx, cancel := proc.Stopping(ctx)
		defer cancel()
		viewer, err := a.home.Attach(ctx, in, readOnly, a.streams())
		if err == nil {
			err = viewer.Run()
		}
		if err != nil && !errors.Is(err, context.Canceled) {
			return err
		}
		return a.concludeViewing(viewer.Outcome(), 0, err)
	})
	cmd.Long = `Connect to a session's terminal. Ctrl-] detaches, and leaves it running.

A session that a chat drives is followed instead, read-only. With no SESSION
this opens the dashboard.`
	cmd.Example = `  multichat attach CHAT-2
  ssh -t desktop multichat attach 2 --read-only`
	cmd.Flags().BoolVar(&readOnly, "read-only", false, "watch without typing or resizing")
	return cmd
}

// concludeViewing says what became of the session. A signal only detaches.
func (a *app) concludeViewing(outcome terminal.Outcome, code int, interrupted error) error {
	a.remark(outcome.String())
	if outcome.AgentExit != nil {
		a.remark(fmt.Sprintf("Start it again with multichat resume %s, or end the session with multichat close %[1]s.", outcome.Slot))
	} else if !outcome.Ended {
		a.remark("Return with: multichat attach " + outcome.Slot.String())
	}
	if interrupted != nil {
		code = 1
	}
	return passOn(code, nil)
}
