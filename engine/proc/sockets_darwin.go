package proc

import (
	"encoding/binary"
	"net/netip"
	"slices"

	"github.com/shirou/gopsutil/v4/net"
	"golang.org/x/sys/unix"
)

// listSockets reads the table that netstat does. After a header, each socket is
// a run of records that begin with their length and kind.
func listSockets(state socketState) (sockets []Socket, err error) {
	const (
		header                                          = 24 // struct xinpgen
		socketKind, addressKind                         = 0x1, 0x10
		remotePort, localPort, flags, remoteIP, localIP = 16, 18, 44, 48, 64 // in struct xinpcb_n
		options, status, lastPID                        = 20, 26, 68         // in struct xsocket_n
		isIPv4, isConnected                             = 0x1, 0x2
	)
	table, err := unix.SysctlRaw("net.inet.tcp.pcblist_n")
	var local, remote netip.AddrPort
	for at := header; at+header < len(table); {
		size, kind := int(binary.NativeEndian.Uint32(table[at:])), binary.NativeEndian.Uint32(table[at+4:])
		if size < 8 || at+size > len(table) {
			break
		}
		switch record := table[at : at+size]; {
		case kind == addressKind && size >= localIP+16:
			skip := 0
			if record[flags]&isIPv4 != 0 {
				skip = 12
			}
			local = endpoint(record[localIP+skip:localIP+16], binary.BigEndian.Uint16(record[localPort:]))
			remote = endpoint(record[remoteIP+skip:remoteIP+16], binary.BigEndian.Uint16(record[remotePort:]))
		case kind == socketKind && size >= lastPID+4:
			if state == listening && binary.NativeEndian.Uint32(record[options:])&unix.SO_ACCEPTCONN != 0 ||
				state == connected && binary.NativeEndian.Uint16(record[status:])&isConnected != 0 {
				sockets = append(sockets, newSocket(state, local, remote, uint64(binary.NativeEndian.Uint32(record[lastPID:]))))
			}
		}
		at += (size + 7) &^ 7
	}
	return sockets, err
}

// findHolders takes the process that last used each. If that has gone, as the
// parent of a daemon has, it asks lsof, which is slow.
func findHolders(sockets []Socket, _ bool) (map[Socket][]Process, error) {
	holders := map[Socket][]Process{}
	var inherited []Socket
	for _, socket := range sockets {
		if p, ok := lookup(int(socket.Handle)); ok {
			holders[socket] = []Process{p}
		} else {
			inherited = append(inherited, socket)
		}
	}
	if len(inherited) == 0 {
		return holders, nil
	}
	open, err := net.ConnectionsWithoutUids("tcp")
	for _, file := range open {
		i := slices.IndexFunc(inherited, func(s Socket) bool {
			return s.Port() == int(file.Laddr.Port) && uint32(s.Remote.Port()) == file.Raddr.Port
		})
		if p, ok := lookup(int(file.Pid)); ok && i >= 0 {
			holders[inherited[i]] = append(holders[inherited[i]], p)
		}
	}
	return holders, err
}
