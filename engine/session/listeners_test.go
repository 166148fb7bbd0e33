package session

import (
	"context"
	"net"
	"testing"
	"time"

	"multichat/engine/proc"
)

func TestAnotherAddressOfAPortMayBeAnothers(t *testing.T) {
	own := listener{Port: 3000, Process: proc.Identity{PID: 7}, Program: "vite", Session: "a"}
	intruder := listener{Port: 3000, Process: proc.Identity{PID: 8}, Program: "next", Session: "b"}
	for _, order := range [][]listener{{own, intruder, intruder}, {intruder, own}} {
		views := []View{{Facts: Facts{ID: "a"}, Ports: []PortView{{Port: 3000}}}, {Facts: Facts{ID: "b"}}, {Facts: Facts{ID: "c"}}}
		for _, l := range order {
			noteListener(views, l, "a", func(id ID) string { return string(id) })
		}
		warned := [3]int{len(views[0].Warnings), len(views[1].Warnings), len(views[2].Warnings)}
		if got := views[0].Ports[0]; !got.Listening || got.UsedBy != "next (PID 8) of b" || warned != [3]int{1, 1, 0} {
			t.Errorf("the port is %+v, and the warnings are %v", got, warned)
		}
	}
}

func TestAProcessThatCannotBeSeenIsNamedOnlyOnTheUsersOwnRow(t *testing.T) {
	for account, want := range map[string]string{"": "another account's process", "guest": ""} {
		views := []View{{Facts: Facts{ID: "a", Account: account}, Ports: []PortView{{Port: 3000, Listening: account != ""}}}}
		noteListener(views, listener{Port: 3000}, "a", nil)
		if got := views[0].Ports[0]; !got.Listening || got.UsedBy != want || len(views[0].Warnings) > 0 {
			t.Errorf("for %q the row is %+v", account, views[0])
		}
	}
}

func TestAServersStartAndEndAreTold(t *testing.T) {
	server, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	s := &Store{}
	s.Home.Claims = t.TempDir()
	if err := mark(s.portClaimPath(claim{1, server.Addr().(*net.TCPAddr).Port, "session-0123456789ab"})); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	told := 0
	s.WatchPorts(ctx, time.Millisecond, func() {
		if told++; told == 2 {
			cancel()
		}
		server.Close()
	})
	if told != 2 {
		t.Errorf("it told %d times", told)
	}
}
