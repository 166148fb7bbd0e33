package session

import (
	"context"
	"slices"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/locks"
)

// AddPort gives a live session the port of that name, which is a new one unless it has one.
func (o *Owner) AddPort(ctx context.Context, name config.PortName) (NamedPort, error) {
	o.addingPort.Lock()
	defer o.addingPort.Unlock()
	return o.store.addPort(ctx, o.claim, o.Record(), name, func(add func(*Record), release locks.Release) error {
		o.AtEnd(release)
		return o.amend(add)
	})
}

// AddPort is the same for a session that a lease keeps. If the session has an
// owner and no such port yet, that owner must be asked.
func (s *Store) AddPort(ctx context.Context, id ID, name config.PortName) (_ NamedPort, askOwner bool, _ error) {
	if err := checkPortName(name); err != nil {
		return NamedPort{}, false, err
	}
	// A teardown command may ask for a port that it has, while its session's Lock is held.
	c, claimed, err := s.claimOf(id)
	if err != nil {
		return NamedPort{}, false, err
	}
	owned := claimed && s.isOwned(c)
	record, _ := s.Read(id) // what is wrong with it shows further on
	switch port, has := findPort(record.Ports, name); {
	case has && claimed && (record.Phase != Finished || !owned): // else a new owner has yet to write its own
		return port, false, nil
	case owned:
		return NamedPort{}, true, nil
	case !claimed || s.Leases(id) == LeaseNone:
		return NamedPort{}, false, HasFinished(id)
	}
	return s.addLeasedPort(ctx, c, name)
}

func checkPortName(name config.PortName) error {
	if err := name.Check(); err != nil {
		return fault.Invalid("PORT_NAME_INVALID", "%w", err).Next("For example, multichat port api reserves a port for PORT_API.")
	}
	return nil
}

func (s *Store) addLeasedPort(ctx context.Context, c claim, name config.PortName) (_ NamedPort, askOwner bool, _ error) {
	unlock, err := s.Lock(ctx, c.id)
	if err != nil {
		return NamedPort{}, false, err
	}
	defer unlock()
	if presence, err := s.Presence(c.id); err != nil || presence.Slot != c.slot || presence.Owned {
		return NamedPort{}, true, err // which reports an end too
	}
	record, err := s.Read(c.id)
	if err != nil {
		return NamedPort{}, false, err
	}
	port, err := s.addPort(ctx, c, record, name, func(add func(*Record), release locks.Release) error {
		release() // the slot keeps it
		return s.amend(record, add)
	})
	return port, false, err
}

func (s *Store) addPort(ctx context.Context, c claim, record Record, name config.PortName, save func(add func(*Record), release locks.Release) error) (NamedPort, error) {
	port, has := findPort(record.Ports, name)
	switch {
	case has:
		return port, nil
	case len(record.Ports) >= config.MaxPorts:
		return port, TooManyPorts(c.slot)
	}
	listed, err := s.reserve(ctx, c, []NamedPort{{Name: name, Asked: true}}, func(ports []NamedPort, release locks.Release) error {
		port = ports[0]
		return save(func(r *Record) { r.Ports = append(slices.Clip(r.Ports), port) }, release)
	})
	listed()
	return port, err
}

// TooManyPorts refuses a session that has all that it may.
func TooManyPorts(slot Slot) error {
	return fault.Invalid("TOO_MANY_PORTS", "%s already has %d further ports, which is the most", slot, config.MaxPorts).
		Next("Use one of those again: multichat status names them.")
}
