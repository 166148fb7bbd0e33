package session

import (
	"context"
	"slices"

	"multichat/engine/config"
	"multichat/engine/fault"
	"multichat/engine/state"
	"multichat/locks"
)

// reserve claims a port for each wish, all or none, for the session that holds c. They stay
// claimed for as long as its slot is, unless keep fails. Call listed as for allocate.
func (s *Store) reserve(ctx context.Context, c claim, wishes []NamedPort, keep func([]NamedPort, locks.Release) error) (listed func(), err error) {
	var ports []NamedPort
	claimed := func() {}
	if listed = func() {}; s.Sharing.BorrowPort == nil {
		ports, claimed, err = s.choosePorts(ctx, wishes)
	} else {
		ports, listed, err = s.borrowPorts(ctx, c.id, wishes)
	}
	if err != nil {
		return listed, err
	}
	defer claimed()
	var paths []string
	var held []locks.Release
	release := func() { releaseAll(held) }
	for _, p := range ports {
		var one locks.Release
		paths = append(paths, s.portClaimPath(claim{c.slot, p.Port, c.id}))
		if one, err = locks.Take(ctx, paths[len(paths)-1]); err != nil {
			break
		}
		held = append(held, one)
	}
	if err == nil {
		err = keep(ports, release)
	}
	if err != nil {
		release()
		for _, path := range paths {
			_ = state.Remove(path) // else it goes with the slot
		}
	}
	return listed, err
}

func releaseAll(held []locks.Release) {
	for _, release := range held {
		release()
	}
}

// choosePorts gives each wish its own number if that is free, and otherwise the
// lowest that is. Nobody else chooses until claimed is called.
func (s *Store) choosePorts(ctx context.Context, wishes []NamedPort) (ports []NamedPort, claimed locks.Release, err error) {
	if claimed, err = s.lockAllocation(ctx); err != nil {
		return nil, nil, err
	}
	settings, err := s.Settings.Load()
	var taken []claim
	if err == nil {
		taken, err = s.takenPorts()
	}
	if err == nil {
		var awaited []claim
		if slices.ContainsFunc(wishes, func(p NamedPort) bool { return p.Port != 0 }) {
			awaited = s.awaited()
		}
		ports, err = grantWishes(settings, wishes, taken, awaited)
	}
	if err != nil {
		claimed()
	}
	return ports, claimed, err
}

func grantWishes(settings config.Settings, wishes []NamedPort, taken, awaited []claim) (_ []NamedPort, err error) {
	ports := slices.Clone(wishes)
	for i, p := range ports {
		if isOnOffer(settings, p.Port, taken) {
			taken = append(taken, claim{port: p.Port})
		} else {
			ports[i].Port = 0
		}
	}
	for i, p := range ports {
		if p.Port != 0 {
			continue
		}
		if ports[i].Port, err = sparingPort(settings, taken, awaited); err != nil {
			if p.Name != "" {
				err = fault.Busy("NO_FREE_PORT", "no port is left for %s: %w", p.Name.Variable(), err).Next(freePortHint)
			}
			return nil, err
		}
		taken = append(taken, claim{port: ports[i].Port})
	}
	return ports, nil
}

// borrowPorts is choosePorts for a guest, whose lender chooses.
func (s *Store) borrowPorts(ctx context.Context, id ID, wishes []NamedPort) (_ []NamedPort, listed func(), _ error) {
	ports := slices.Clone(wishes)
	var loans []locks.Release
	listed = func() { releaseAll(loans) }
	for i := range ports {
		port, loan, err := s.Sharing.BorrowPort(ctx, id)
		if err != nil {
			return nil, listed, err
		}
		ports[i].Port, loans = port, append(loans, loan)
	}
	return ports, listed, nil
}
