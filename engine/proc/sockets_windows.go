package proc

import (
	"encoding/binary"
	"os"
	"slices"
	"unsafe"

	"golang.org/x/sys/windows"
)

var getExtendedTCPTable = windows.NewLazySystemDLL("iphlpapi.dll").NewProc("GetExtendedTcpTable")

// rowLayout says where a family's row has its fields.
type rowLayout struct {
	family                                               uintptr
	size, ipSize                                         int
	state, localIP, localPort, remoteIP, remotePort, pid int
}

func listSockets(state socketState) (sockets []Socket, err error) {
	const listeners, connections = 3, 4 // TCP_TABLE_OWNER_PID_*
	const listen, established, finWait1, finWait2, closeWait = 2, 5, 6, 7, 8
	class, states := uintptr(listeners), []uint32{listen}
	if state == connected {
		class, states = connections, []uint32{established, finWait1, finWait2, closeWait}
	}
	for _, at := range []rowLayout{ // MIB_TCPROW_OWNER_PID and MIB_TCP6ROW_OWNER_PID
		{family: windows.AF_INET, size: 24, ipSize: 4, state: 0, localIP: 4, localPort: 8, remoteIP: 12, remotePort: 16, pid: 20},
		{family: windows.AF_INET6, size: 56, ipSize: 16, localIP: 0, localPort: 20, remoteIP: 24, remotePort: 44, state: 48, pid: 52},
	} {
		table, err := tcpTable(at.family, class)
		if err != nil && at.family == windows.AF_INET {
			return nil, err
		} else if err != nil {
			continue // IPv6 is off
		}
		for row := range slices.Chunk(table[4:][:at.size*int(binary.LittleEndian.Uint32(table))], at.size) {
			if slices.Contains(states, binary.LittleEndian.Uint32(row[at.state:])) {
				local := endpoint(row[at.localIP:][:at.ipSize], binary.BigEndian.Uint16(row[at.localPort:]))
				remote := endpoint(row[at.remoteIP:][:at.ipSize], binary.BigEndian.Uint16(row[at.remotePort:]))
				sockets = append(sockets, newSocket(state, local, remote, uint64(binary.LittleEndian.Uint32(row[at.pid:]))))
			}
		}
	}
	return sockets, nil
}

// tcpTable is a count, and then that many rows.
func tcpTable(family, class uintptr) ([]byte, error) {
	for size := uint32(8 << 10); ; size += size / 4 { // it may grow between two calls
		table := make([]byte, size)
		code, _, _ := getExtendedTCPTable.Call(uintptr(unsafe.Pointer(&table[0])), uintptr(unsafe.Pointer(&size)), 0, family, class, 0)
		switch windows.Errno(code) {
		case 0:
			return table, nil
		case windows.ERROR_INSUFFICIENT_BUFFER:
		default:
			return nil, os.NewSyscallError("GetExtendedTcpTable", windows.Errno(code))
		}
	}
}

// findHolders knows only the process that bound or connected each.
func findHolders(sockets []Socket, _ bool) (map[Socket][]Process, error) {
	all, err := list()
	holders := map[Socket][]Process{}
	for _, socket := range sockets {
		if i := slices.IndexFunc(all, func(p Process) bool { return uint64(p.PID) == socket.Handle }); i >= 0 {
			holders[socket] = []Process{all[i]}
		}
	}
	return holders, err
}
