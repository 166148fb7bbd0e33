package session

import (
	"context"
	"os"

	"multichat/engine/config"
	"multichat/engine/state"
	"multichat/locks"
)

// InTemporary is the Temporary that this process runs in, if it runs in one.
func (s *Store) InTemporary() (ID, bool) {
	id, ok := ParseID(os.Getenv(IDVariable))
	return id, ok && s.keepsTemporary(id)
}

func (s *Store) keepsTemporary(id ID) bool {
	held, _ := locks.Held(s.temporaryPath(id, ".lock"))
	return held
}

// AddTemporaryPort is AddPort for a setup or a check that asks there, as it would in a session.
// Only the owner writes the record, so these ports have a file of their own.
func (s *Store) AddTemporaryPort(ctx context.Context, id ID, name config.PortName) (NamedPort, error) {
	if err := checkPortName(name); err != nil {
		return NamedPort{}, err
	}
	unlock, err := s.Home.Lock(ctx, "temporary-ports")
	if err != nil {
		return NamedPort{}, err
	}
	defer unlock()
	var record Record
	if err := state.Read(s.temporaryPath(id, ".json"), &record); err != nil {
		return NamedPort{}, err
	}
	record = s.withAskedPorts(record)
	return s.addPort(ctx, claim{slot: record.Slot, id: id}, record, name, func(add func(*Record), release locks.Release) error {
		release() // it counts for as long as the workspace's own lock is held
		add(&record)
		return state.Publish(s.temporaryPath(id, ".ports"), record.Ports)
	})
}

func (s *Store) withAskedPorts(record Record) Record {
	var all []NamedPort
	if state.Read(s.temporaryPath(record.ID, ".ports"), &all) == nil {
		record.Ports = all
	}
	return record
}
