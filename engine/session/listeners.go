package session

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"multichat/engine/proc"
	"multichat/engine/state"
)

// A listener is a socket on a reserved port, and who has it open.
type listener struct {
	Port    int           `json:"port"`
	Handle  uint64        `json:"handle"`
	Process proc.Identity `json:"process,omitzero"` // zero if it cannot be seen
	Program string        `json:"program,omitempty"`
	Session ID            `json:"session,omitempty"` // of any home
	Found   time.Time     `json:"found"`
}

// stillHolds reports whether it is not worth looking again, given whose the port is.
func (l listener) stillHolds(owner ID) bool {
	if l.Process.PID == 0 {
		return time.Since(l.Found).Abs() < time.Minute
	}
	return l.Session != "" && l.Session == owner || l.Process.Alive()
}

// listeners tells who listens on the reserved ports. Finding a socket's process
// goes through all processes, so each is looked for once, and noted for every later look.
func (s *Store) listeners(sockets []proc.Socket, reserved map[int]portClaim) (found []listener) {
	sockets = slices.DeleteFunc(sockets, func(socket proc.Socket) bool { return reserved[socket.Port()].id == "" })
	if len(sockets) == 0 {
		return nil
	}
	path := s.Home.Path("listeners.json")
	var noted []listener
	_ = state.Read(path, &noted) // it only saves time
	var unknown []proc.Socket
	for _, socket := range sockets {
		i := slices.IndexFunc(noted, func(l listener) bool { return l.Port == socket.Port() && l.Handle == socket.Handle })
		if i >= 0 && noted[i].stillHolds(reserved[socket.Port()].id) {
			found = append(found, noted[i])
		} else {
			unknown = append(unknown, socket)
		}
	}
	if len(unknown) > 0 {
		found = append(found, identify(unknown)...)
		_ = state.Publish(path, found)
	}
	slices.SortFunc(found, func(a, b listener) int { return cmp.Or(a.Port-b.Port, a.Process.PID-b.Process.PID) })
	return found
}

func identify(sockets []proc.Socket) (found []listener) {
	holders, _ := proc.Holders(sockets) // then they are listed as unseen
	// A server may have closed its socket since, and is no unseen listener.
	if len(holders) < len(sockets) {
		if still, err := proc.Listening(); err == nil {
			sockets = slices.DeleteFunc(sockets, func(socket proc.Socket) bool { return !slices.Contains(still, socket) })
		}
	}
	inherited := proc.Inherited(IDVariable)
	for _, socket := range sockets {
		l := listener{Port: socket.Port(), Handle: socket.Handle, Found: time.Now()}
		if processes := holders[socket]; len(processes) > 0 {
			oldest := slices.MinFunc(processes, func(a, b proc.Process) int { return cmp.Compare(a.Start, b.Start) })
			l.Process, l.Program = oldest.Identity, oldest.Program()
			if id, ok := ParseID(inherited(oldest)); ok {
				l.Session = id
			}
		}
		found = append(found, l)
	}
	return found
}

// WatchPorts calls changed whenever a server has started or stopped on a reserved
// port, until ctx ends. No system tells of that, so it polls.
func (s *Store) WatchPorts(ctx context.Context, pause time.Duration, changed func()) {
	var before map[proc.Socket]bool
	for {
		sockets, _ := proc.Listening() // the status has none then either
		now := map[proc.Socket]bool{}
		for _, socket := range sockets {
			now[socket] = true
		}
		if !maps.Equal(before, now) && slices.ContainsFunc(s.portClaims(), func(c portClaim) bool { return differAt(c.port, before, now) }) {
			changed()
		}
		before = now
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
	}
}

func differAt(port int, before, now map[proc.Socket]bool) bool {
	for _, sockets := range []map[proc.Socket]bool{before, now} {
		for socket := range sockets {
			if socket.Port() == port && before[socket] != now[socket] {
				return true
			}
		}
	}
	return false
}
