package room

import (
	"context"

	"multichat/engine/fault"
)

type withoutCommands struct{}

// WithoutCommands marks the requests of a client that may not run commands.
func WithoutCommands(ctx context.Context) context.Context {
	return context.WithValue(ctx, withoutCommands{}, true)
}

// NeedCommands refuses such a client. what is the thing that it asked for, as a gerund.
func NeedCommands(ctx context.Context, what string) error {
	if ctx.Value(withoutCommands{}) == nil {
		return nil
	}
	return fault.Invalid("COMMANDS_NOT_ALLOWED", "%s is not allowed to this client", what).
		Next("The user can do it, or start the server with --allow-commands.")
}
