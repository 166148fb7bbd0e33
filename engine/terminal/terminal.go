// Package terminal runs a program on a pseudo-terminal and lets viewers come
// and go. The session's host keeps the screen, and serves it on its socket.
package terminal

import (
	"fmt"

	"multichat/engine/session"
	"multichat/engine/terminal/screen"
)

// Size is a terminal's, in cells. The zero size is 80 by 24.
type Size = screen.Size

// Outcome is how a viewing ended.
type Outcome struct {
	Slot  session.Slot `json:"slot"`
	ID    session.ID   `json:"id"`
	Ended bool         `json:"ended"` // the session did; otherwise it runs on
	End   session.End  `json:"end"`
	// AgentExit is the exit code of an agent whose session outlives it.
	AgentExit *int `json:"agentExit,omitempty"`
}

// stoppedCode is the exit code of a session that was stopped, of either kind.
const stoppedCode = 130

// ExitCode is the program's, or 0 while it runs on.
func (o Outcome) ExitCode() int {
	switch {
	case o.AgentExit != nil:
		return *o.AgentExit
	case !o.Ended:
		return 0
	case o.End.ExitCode != nil:
		return *o.End.ExitCode
	}
	return stoppedCode
}

func (o Outcome) String() string {
	if o.Ended {
		return fmt.Sprintf("%s has ended: %s.", o.Slot, o.End)
	}
	if o.AgentExit != nil {
		return fmt.Sprintf("The agent of %s has exited with code %d. Its session stays.", o.Slot, *o.AgentExit)
	}
	return fmt.Sprintf("Detached from %s, which keeps running.", o.Slot)
}
