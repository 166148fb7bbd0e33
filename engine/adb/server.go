package adb

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"time"
)

// askWait bounds a question to the server, or to a device.
const askWait = 5 * time.Second

// Server is where an adb server listens, as adb spells that: tcp:5037, tcp:HOST:PORT or localfilesystem:PATH.
type Server string

// ErrNoServer is a server that cannot be reached.
var ErrNoServer = errors.New("cannot reach adb's server")

func (s Server) address() (network, address string, ok bool) {
	switch kind, rest, _ := strings.Cut(string(s), ":"); kind {
	case "tcp":
		if !strings.Contains(rest, ":") {
			rest = ":" + rest
		}
		host, port, err := net.SplitHostPort(rest)
		if host == "" || host == "localhost" {
			host = loopback
		}
		number, portErr := strconv.ParseUint(port, 10, 16)
		return "tcp", net.JoinHostPort(host, port), err == nil && portErr == nil && number > 0
	case "localfilesystem":
		return "unix", rest, true
	case "localabstract":
		return "unix", "@" + rest, true
	}
	return "", "", false
}

// Known reports whether this package can reach such an address.
func (s Server) Known() bool {
	_, _, ok := s.address()
	return ok
}

// loopbackPort is the port of a server that every user of this machine can reach, and otherwise 0.
func (s Server) loopbackPort() int {
	_, address, _ := s.address()
	if at, err := netip.ParseAddrPort(address); err == nil && at.Addr().IsLoopback() {
		return int(at.Port())
	}
	return 0
}

// startable reports whether adb starts such a server when none runs. It takes
// every host but "localhost" for another machine, even 127.0.0.1.
func (s Server) startable() bool {
	rest, isTCP := strings.CutPrefix(string(s), "tcp:")
	return !isTCP || !strings.Contains(rest, ":") || strings.HasPrefix(rest, "localhost:")
}

func (s Server) dial(ctx context.Context) (net.Conn, error) {
	network, address, _ := s.address()
	conn, err := (&net.Dialer{Timeout: askWait}).DialContext(ctx, network, address)
	if err != nil {
		return nil, fmt.Errorf("%w at %s: %w", ErrNoServer, s, err)
	}
	return conn, nil
}

// converse makes requests in turn on one connection, and reads what follows the last.
func (s Server) converse(ctx context.Context, read func(net.Conn) (string, error), requests ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, askWait)
	defer cancel()
	conn, err := s.dial(ctx)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	for _, request := range requests {
		if err := call(conn, request); err != nil {
			return "", err
		}
	}
	return read(conn)
}

// ask makes a request that is answered with one frame.
func (s Server) ask(ctx context.Context, request string) (string, error) {
	return s.converse(ctx, func(conn net.Conn) (string, error) { return readFrame(conn) }, request)
}

// Devices is what a running server lists. It starts none.
func (s Server) Devices(ctx context.Context) ([]Device, error) {
	list, err := s.ask(ctx, "host:devices-l")
	return ParseDevices(list), err
}
