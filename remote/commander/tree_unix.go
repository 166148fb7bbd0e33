//go:build unix

package commander

import (
	"time"

	"multichat/engine/proc"
	"multichat/engine/session"
)

// dieTogether has nothing to ask of the system here: the supervisor and the
// guard each stop the tree when the other dies.
func dieTogether() error { return nil }

// stopTree spares the sessions' programs, which their owners or successors stop in good order.
func stopTree(tree Tree, grace time.Duration) error {
	return proc.Stop(proc.Except(tree.members, session.IsSessions), grace)
}
