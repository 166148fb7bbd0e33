package proc

import (
	"net"
	"os"
	"slices"
	"testing"
)

// connection gives a listener on address, and both ends of a connection to it.
func connection(t *testing.T, address string) (listener net.Listener, client, server net.Conn) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		t.Skip("this machine has no such address:", err)
	}
	t.Cleanup(func() { listener.Close() })
	if client, err = net.Dial("tcp", listener.Addr().String()); err == nil {
		t.Cleanup(func() { client.Close() })
		server, err = listener.Accept()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.Close() })
	return listener, client, server
}

func at(address net.Addr, sockets []Socket) []Socket {
	return slices.DeleteFunc(sockets, func(s Socket) bool { return s.Local.String() != address.String() })
}

func isOnlyThisProcess(found []Process) bool {
	return len(found) == 1 && found[0].PID == os.Getpid() && found[0].Name != ""
}

func TestSocketsAreListedWithTheirHolders(t *testing.T) {
	for _, address := range []string{"127.0.0.1:0", "[::1]:0"} {
		t.Run(address, func(t *testing.T) {
			listener, client, server := connection(t, address)
			all, err := Listening()
			found := at(listener.Addr(), all)
			if len(found) != 1 || found[0].Remote.IsValid() {
				t.Fatalf("listening on %s: %v, %v", listener.Addr(), found, err)
			}
			if holders, err := Holders(found); !isOnlyThisProcess(holders[found[0]]) {
				t.Errorf("its holders are %v, %v", holders, err)
			}
			all, err = Connected()
			if found := at(listener.Addr(), all); len(found) != 1 || found[0].Remote.String() != client.LocalAddr().String() {
				t.Errorf("connected from %s: %v, %v", client.LocalAddr(), found, err)
			}
			if peer, err := Peer(server); !isOnlyThisProcess(peer) {
				t.Errorf("the peer is %v, %v", peer, err)
			}
			client.Close()
			if peer, err := Peer(server); len(peer) > 0 || err != nil {
				t.Errorf("the peer that has closed is %v, %v", peer, err)
			}
			listener.Close()
			if all, err = Listening(); len(at(listener.Addr(), all)) > 0 || err != nil {
				t.Errorf("a closed listener is listed, or: %v", err)
			}
		})
	}
}
