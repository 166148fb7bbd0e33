package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"multichat/engine"
	"multichat/engine/resource"
)

// holdCommand is lock for work that is no program, such as a PowerShell script
// block: it prints a line once it has the resources, and keeps them until its input ends.
func (a *app) holdCommand() *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use:    "hold RESOURCE...",
		Hidden: true,
		Args:   cobra.MinimumNArgs(1),
		RunE: a.run(func(ctx context.Context, e *engine.Engine, args []string) (err error) {
			request := resource.Request{Command: "Invoke-WithChatResource", Program: "Invoke-WithChatResource", Lasting: true, Waiting: a.announceWaits()}
			if request.Resources, err = resourceNames(args); err != nil {
				return err
			}
			if request.Session, err = e.Sessions.Identify(name); err != nil {
				return err
			}
			ctx, done := context.WithCancel(ctx)
			defer done()
			go func() {
				_, _ = io.Copy(io.Discard, a.in)
				done()
			}()
			hold, err := e.Broker.Acquire(ctx, request)
			if err != nil {
				return err
			}
			defer hold.Release()
			a.say("held")
			<-ctx.Done()
			return nil
		}),
	}
	a.sessionFlag(cmd, &name)
	return cmd
}
