package proc

import (
	"net"
	"net/netip"
	"slices"
)

// Socket is one of this machine's TCP sockets. An IPv4 address is given as such,
// also where the socket is of IPv6.
type Socket struct {
	Local  netip.AddrPort
	Remote netip.AddrPort // zero while it listens
	// Handle leads to whoever has it open: an inode on Linux, and elsewhere a PID.
	Handle uint64
}

// Port is the local one.
func (s Socket) Port() int { return int(s.Local.Port()) }

type socketState int

const (
	listening socketState = iota
	connected
)

// Listening lists the sockets that accept connections. It touches none of them,
// and is cheap enough to poll.
func Listening() ([]Socket, error) { return listSockets(listening) }

// Connected lists the ends of connections that can still send or receive.
func Connected() ([]Socket, error) { return listSockets(connected) }

func newSocket(state socketState, local, remote netip.AddrPort, handle uint64) Socket {
	socket := Socket{Local: unmapped(local), Handle: handle}
	if state == connected {
		socket.Remote = unmapped(remote)
	}
	return socket
}

func unmapped(address netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(address.Addr().Unmap().WithZone(""), address.Port())
}

func endpoint(ip []byte, port uint16) netip.AddrPort {
	address, _ := netip.AddrFromSlice(ip)
	return netip.AddrPortFrom(address, port)
}

// Holders finds the processes that have each socket open. Another user's may be
// missing. It goes through all processes, so ask once for many sockets.
func Holders(sockets []Socket) (map[Socket][]Process, error) {
	if len(sockets) == 0 {
		return nil, nil
	}
	return findHolders(sockets, false)
}

// Peer finds a process at the other end of a connection within this machine.
// There is none once that end is closed, or if it is another user's.
func Peer(conn net.Conn) ([]Process, error) {
	here, isTCP := conn.LocalAddr().(*net.TCPAddr)
	there, _ := conn.RemoteAddr().(*net.TCPAddr)
	if !isTCP {
		return nil, nil
	}
	local, remote := unmapped(there.AddrPort()), unmapped(here.AddrPort())
	sockets, err := Connected()
	i := slices.IndexFunc(sockets, func(s Socket) bool { return s.Local == local && s.Remote == remote })
	if i < 0 {
		return nil, err
	}
	holders, err := findHolders(sockets[i:i+1], true)
	return holders[sockets[i]], err
}

// Listeners lists the processes with the group's mark that listen on one of
// ports. It finds a server that left the group by making itself a daemon.
func (g Group) Listeners(ports ...int) ([]Process, error) {
	sockets, err := Listening()
	if err != nil {
		return nil, err
	}
	holders, err := Holders(slices.DeleteFunc(sockets, func(s Socket) bool { return !slices.Contains(ports, s.Port()) }))
	var roots []Process
	for _, processes := range holders {
		roots = append(roots, slices.DeleteFunc(processes, func(p Process) bool { return !p.carries(g.Mark) })...)
	}
	if len(roots) == 0 {
		return nil, err
	}
	all, err := list()
	return withDescendants(roots, all), err
}
