package session

import (
	"net/netip"
	"slices"

	"multichat/engine/config"
	"multichat/engine/fault"
)

const freePortHint = "Stop a server or a session, in any home of yours, or change portRangeStart or portRangeCount with multichat config set."

func freePort(settings config.Settings, taken []claim) (int, error) {
	first, last := settings.PortRangeStart, min(settings.PortRangeStart+settings.PortRangeCount-1, 65535)
	for port := first; port <= last; port++ {
		if isOnOffer(settings, port, taken) {
			return port, nil
		}
	}
	return 0, fault.Busy("NO_FREE_PORT", "every port from %d to %d is in use", first, last).
		Next(freePortHint)
}

// sparingPort is freePort, and takes one that is awaited only if there is no other.
func sparingPort(settings config.Settings, taken, awaited []claim) (int, error) {
	port, err := freePort(settings, slices.Concat(taken, awaited))
	if err != nil && len(awaited) > 0 {
		return freePort(settings, taken)
	}
	return port, err
}

func isOnOffer(settings config.Settings, port int, taken []claim) bool {
	inRange := port >= settings.PortRangeStart && port < settings.PortRangeStart+settings.PortRangeCount
	return inRange && !slices.ContainsFunc(taken, func(c claim) bool { return c.port == port }) && portIsFree(port)
}

// CountFreePorts counts the ports of the range that nothing listens on, up to one for each slot.
func CountFreePorts(settings config.Settings) int {
	var found []claim
	for len(found) < settings.MaxSlots {
		port, err := freePort(settings, found)
		if err != nil {
			break
		}
		found = append(found, claim{port: port})
	}
	return len(found)
}

func (r Record) portsAreFree() bool {
	return !slices.ContainsFunc(r.PortNumbers(), func(port int) bool { return !portIsFree(port) })
}

// portIsFree binds and never listens, so no firewall asks the user about it.
// Some systems let a wildcard and a loopback address share a port: try each.
func portIsFree(port int) bool {
	addresses := []netip.Addr{netip.IPv4Unspecified(), netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Unspecified(), netip.IPv6Loopback()}
	return !slices.ContainsFunc(addresses, func(address netip.Addr) bool { return bindRefused(address, port) })
}
