package restricted

import (
	"slices"
	"time"

	"multichat/engine/proc"
	"multichat/engine/session"
)

// endSessions stops all of the account but its sessions' programs, which are then
// stopped in good order, and gives those patience at most. A sweep must follow.
func endSessions(s site, grace, patience time.Duration) {
	all := func() ([]proc.Process, error) { return processesOf(s.ID) }
	_ = proc.Stop(proc.Except(all, session.IsSessions), grace) // the sweep reports
	for end := time.Now().Add(patience); time.Now().Before(end); time.Sleep(50 * time.Millisecond) {
		if left, _ := all(); !slices.ContainsFunc(left, session.IsSessions) {
			return
		}
	}
}
