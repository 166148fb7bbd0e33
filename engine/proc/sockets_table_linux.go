package proc

import (
	"encoding/binary"
	"net/netip"
	"os"
	"strconv"
	"strings"
)

// readSocketTables is for a kernel without sock_diag, and a sandbox that refuses it.
func readSocketTables(state socketState) (sockets []Socket, err error) {
	v4, err := os.ReadFile("/proc/net/tcp")
	v6, _ := os.ReadFile("/proc/net/tcp6") // missing where IPv6 is off
	for line := range strings.Lines(string(v4) + string(v6)) {
		const local, remote, kernelState, inode = 1, 2, 3, 9
		fields := strings.Fields(line)
		if len(fields) <= inode {
			continue
		}
		if bit, err := strconv.ParseUint(fields[kernelState], 16, 5); err == nil && state.kernelStates()&(1<<bit) != 0 {
			handle, _ := strconv.ParseUint(fields[inode], 10, 64)
			sockets = append(sockets, newSocket(state, parseEndpoint(fields[local]), parseEndpoint(fields[remote]), handle))
		}
	}
	return sockets, err
}

// parseEndpoint reads 0100007F:0BB8, whose address is printed as 32-bit words.
func parseEndpoint(text string) netip.AddrPort {
	words, digits, _ := strings.Cut(text, ":")
	var ip []byte
	for ; len(words) >= 8; words = words[8:] {
		word, _ := strconv.ParseUint(words[:8], 16, 32)
		ip = binary.NativeEndian.AppendUint32(ip, uint32(word))
	}
	port, _ := strconv.ParseUint(digits, 16, 16)
	return endpoint(ip, uint16(port))
}
