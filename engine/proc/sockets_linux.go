package proc

import (
	"encoding/binary"
	"os"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// kernelStates has a bit for each of the kernel's TCP states that counts.
func (s socketState) kernelStates() uint32 {
	if s == listening {
		return 1 << unix.BPF_TCP_LISTEN
	}
	return 1<<unix.BPF_TCP_ESTABLISHED | 1<<unix.BPF_TCP_FIN_WAIT1 | 1<<unix.BPF_TCP_FIN_WAIT2 | 1<<unix.BPF_TCP_CLOSE_WAIT
}

func listSockets(state socketState) ([]Socket, error) {
	if sockets, err := askKernel(state); err == nil {
		return sockets, nil
	}
	return readSocketTables(state)
}

// askKernel uses sock_diag(7), which for listening sockets does not go through the connections.
func askKernel(state socketState) (sockets []Socket, err error) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	if _, err := unix.Write(fd, diagRequest(state)); err != nil {
		return nil, err
	}
	buffer := make([]byte, 8<<10) // the kernel fits its answers to any size from this one up
	for {
		n, err := unix.Read(fd, buffer)
		if err != nil {
			return nil, err
		}
		messages, err := syscall.ParseNetlinkMessage(buffer[:n])
		if err != nil {
			return nil, err
		}
		for _, message := range messages {
			switch kind, data := message.Header.Type, message.Data; {
			case kind == unix.NLMSG_DONE && (len(data) < 4 || binary.NativeEndian.Uint32(data) == 0):
				return sockets, nil
			case kind == unix.NLMSG_DONE || kind == unix.NLMSG_ERROR || len(data) < diagAnswerSize:
				return nil, unix.EPROTO
			default:
				sockets = append(sockets, fromDiag(state, data))
			}
		}
	}
}

// diagRequest is a struct inet_diag_req, the form that asks for both families at once.
func diagRequest(state socketState) []byte {
	const getTCPSockets, size, statesAt = 18, 60, 52
	request := make([]byte, unix.SizeofNlMsghdr+size)
	binary.NativeEndian.PutUint32(request, uint32(len(request)))
	binary.NativeEndian.PutUint16(request[4:], getTCPSockets)
	binary.NativeEndian.PutUint16(request[6:], unix.NLM_F_REQUEST|unix.NLM_F_DUMP)
	binary.NativeEndian.PutUint32(request[unix.SizeofNlMsghdr+statesAt:], state.kernelStates())
	return request
}

const diagAnswerSize = 72

// fromDiag reads a struct inet_diag_msg.
func fromDiag(state socketState, data []byte) Socket {
	const localPort, remotePort, localIP, remoteIP, inode = 4, 6, 8, 24, 68
	size := 16
	if data[0] == unix.AF_INET {
		size = 4
	}
	local := endpoint(data[localIP:][:size], binary.BigEndian.Uint16(data[localPort:]))
	remote := endpoint(data[remoteIP:][:size], binary.BigEndian.Uint16(data[remotePort:]))
	return newSocket(state, local, remote, uint64(binary.NativeEndian.Uint32(data[inode:])))
}

// findHolders stops at the first if one will do. The highest number is usually the youngest process, such as a client.
func findHolders(sockets []Socket, oneWillDo bool) (map[Socket][]Process, error) {
	wanted := map[string]Socket{}
	for _, socket := range sockets {
		wanted["socket:["+strconv.FormatUint(socket.Handle, 10)+"]"] = socket
	}
	folder, err := os.Open("/proc")
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	names, err := folder.Readdirnames(0) // which the kernel gives by rising number
	holders := map[Socket][]Process{}
	for _, name := range slices.Backward(names) {
		pid, err := strconv.Atoi(name)
		if oneWillDo && len(holders) > 0 {
			break
		} else if err != nil {
			continue
		}
		for socket := range socketsOf(pid, wanted) {
			if p, ok := lookup(pid); ok {
				holders[socket] = slices.Insert(holders[socket], 0, p)
			}
		}
	}
	return holders, err
}

// socketsOf is those of wanted, by the text of their links, that a process has open.
func socketsOf(pid int, wanted map[string]Socket) map[Socket]bool {
	folder, err := os.Open("/proc/" + strconv.Itoa(pid) + "/fd")
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(0)
	fd, link, found := int(folder.Fd()), make([]byte, 32), map[Socket]bool{}
	for _, name := range names {
		if n, err := unix.Readlinkat(fd, name, link); err == nil {
			if socket, ok := wanted[string(link[:n])]; ok {
				found[socket] = true
			}
		}
	}
	return found
}
