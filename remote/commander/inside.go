package commander

import (
	"context"
	"os"
	"slices"

	"multichat/engine/fault"
	"multichat/engine/proc"
)

// refuseInSession keeps a chat from switching remote access On for itself. It stops a
// chat that follows instructions, not one that sets out to hide.
func (s *Switch) refuseInSession(ctx context.Context) error {
	if !s.inSession(ctx) {
		return nil
	}
	return fault.Invalid("REMOTE_IN_SESSION", "remote access cannot be switched on from inside a session").
		Next("Only the user switches that On: run it in a terminal of your own, or use the dashboard.")
}

func (s *Switch) inSession(ctx context.Context) bool {
	const variable = "MULTICHAT_SESSION_ID"
	lineage, _ := proc.Lineage()
	if os.Getenv(variable) != "" || slices.ContainsFunc(lineage, func(p proc.Process) bool { return p.Getenv(variable) != "" }) {
		return true
	}
	views, _ := s.e.Sessions.Views(ctx)
	for _, view := range views {
		record, _ := s.e.Sessions.Read(view.ID)
		for _, p := range lineage {
			if p.PID == view.PID || slices.ContainsFunc(record.Groups, func(g proc.Group) bool { return g.Includes(p) }) {
				return true
			}
		}
	}
	return false
}
