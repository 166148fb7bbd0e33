package engine

import (
	"os"

	"multichat/engine/proc"
	"multichat/engine/room"
)

// detachRunner starts the process that runs a room's queues. It has the caller's
// environment, which is where a backend's keyEnv is looked up.
func (e *Engine) detachRunner(id room.ID) error {
	cmd := proc.AgainFor(e.Home, os.Environ(), "room", "run", string(id))
	if log, err := os.Create(e.Rooms.RunnerLog()); err == nil {
		defer log.Close()
		cmd.Stderr = log
	}
	return proc.Detach(cmd)
}
