// Package remote opens a home with the parts that cross the machine's edge, and
// defines their operations that every face offers.
package remote

import (
	"context"

	"multichat/engine"
	"multichat/engine/ops"
	"multichat/remote/commander"
	"multichat/remote/install"
	"multichat/remote/install/doctor"
	"multichat/remote/llm"
	"multichat/remote/restricted"
	"multichat/remote/update"
)

// Home is an open home, with those parts. Like ops.Home, it keeps the engine out of reach.
type Home struct {
	*ops.Home
	Backends   *llm.Backends
	Access     *commander.Switch
	Restricted *restricted.Remote

	e *engine.Engine
}

// Open opens the home in dir, or the usual one if dir is empty. defaults is the
// shipped config.json. The settings are not read yet, so that a command can mend them.
func Open(dir string, defaults []byte) (*Home, error) {
	e, err := engine.Open(dir, defaults)
	if err != nil {
		return nil, err
	}
	restricted.Share(e)
	h := &Home{Home: ops.New(e), Backends: llm.New(e.Settings), Restricted: restricted.New(e), e: e}
	h.Access, e.Rooms.Backends = commander.New(e, h.Restricted.Accounts), h.Backends
	return h, nil
}

// Dir is the home's folder.
func (h *Home) Dir() string { return h.e.Home.Dir }

// Updater looks for releases, and installs them.
func (h *Home) Updater() *update.Updater { return update.New(h.e.Home, h.e.Settings) }

// AddLaunchers puts the dashboard on the user's desktop.
func (h *Home) AddLaunchers() ([]install.Entry, error) { return install.Add(h.e.Home) }

// Examine has a doctor check this home.
func (h *Home) Examine(ctx context.Context, d *doctor.Doctor) doctor.Report {
	return d.Examine(ctx, h.e, h.Backends)
}

// ProbeLock is the second process of the doctor's check that locks exclude.
func (h *Home) ProbeLock() (free bool, err error) {
	_, free, err = h.e.Home.TryLock(doctor.ProbeLock)
	return free, err
}
