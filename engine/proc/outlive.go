package proc

import (
	"context"
	"time"
)

// ExecWindow outlasts the instant in which a process that is loading a new
// program shows no environment, and so no mark.
const ExecWindow = 50 * time.Millisecond

// Outlived reports whether a leader that has ended left any member behind. It is
// true in doubt, and quick when there is none.
func (g Group) Outlived() bool {
	if !g.mayHaveMembers() {
		return false
	}
	// By then a program started with & has loaded, and a console's host has gone.
	time.Sleep(ExecWindow)
	members, err := g.Members()
	return len(members) > 0 || err != nil
}

// AwaitNone returns once find finds nothing, or ctx ends. Listing processes is
// dear, so it watches one until that is gone.
func AwaitNone(ctx context.Context, find Finder) {
	tick := time.NewTicker(200 * time.Millisecond)
	defer tick.Stop()
	for {
		found, err := find()
		if err == nil && len(found) == 0 {
			return
		}
		for watching := true; watching; watching = err == nil && found[0].Alive() {
			select {
			case <-tick.C:
			case <-ctx.Done():
				return
			}
		}
	}
}
